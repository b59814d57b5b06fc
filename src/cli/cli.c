#include "cli/cli.h"

#include <signal.h>
#include <stdio.h>

#include "base/log.h"
#include "base/process.h"
#include "cli/command.h"

static const CliCommand *const ALL[] = {&fuzz_command,   &blocked_command, &mutate_command,     &harness_command,
                                        &run_command,    &test_command,    &report_command,     &replay_command,
                                        &accept_command, &inspect_command, &completion_command, &manual_command};
const struct CliCommands COMMANDS = {ALL, COUNT_OF(ALL)};

static void print_command_help(const CliCommand *command) {
    printf("assay %s%s%s%s: %s\n%s", command->name, *command->operands ? " " : "", command->operands,
           command->flags.count ? " [options]" : "", command->summary, command->flags.count ? "\n" : "");
    flags_print_help(command->flags);
    printf("\n%s\n", command->details);
}

static void print_help(void) {
    puts(ASSAY_PURPOSE);
    for (size_t i = 0; i < COMMANDS.count; i++) {
        puts("");
        print_command_help(COMMANDS.items[i]);
    }
    puts("\nassay --version, assay --help");
}

static bool asks_for_help(Strings words) {
    return strings_contain(words, "--help") || strings_contain(words, "-h");
}

// For a command line that is wrong in some other way. The parser reads on past what it does not know.
static bool asks_for_json(Strings words, Arena *arena) {
    static const Flag flag = {"format", "STYLE", .read = flag_text};
    const char *format = "";
    Strings operands;
    Error others = {0};
    bool is_alone UNUSED = flags_parse((Flags){&flag, 1}, &format, words, arena, &operands, &others);
    error_free(&others);
    return string_equal(format, "json");
}

static ExitStatus dispatch(Strings words, Arena *arena, Error *error) {
    const char *name = words.count ? words.items[0] : "";
    for (size_t i = 0; i < COMMANDS.count; i++) {
        if (!string_equal(name, COMMANDS.items[i]->name)) continue;
        if (!asks_for_help(words))
            return COMMANDS.items[i]->run(
                &(Invocation){{words.items + 1, words.count - 1}, process_take_secret(arena, "ASSAY_LLM_KEY"), arena},
                error);
        print_command_help(COMMANDS.items[i]);
        return EXIT_CLEAN;
    }
    if (string_equal(name, "--version"))
        puts("assay " ASSAY_VERSION);
    else if (asks_for_help(words) || string_equal(name, "help"))
        print_help();
    else if (words.count)
        error_format(error, "unknown %s %.*s", name[0] == '-' ? "flag" : "command", (int)strcspn(name, "=:"), name);
    else
        error_format(error, "no command given: try `assay fuzz Contract.sol`");
    return error->text.length ? EXIT_ERROR : EXIT_CLEAN;
}

ExitStatus cli_main(int argc, char **argv) {
    // A reader that has gone, such as `head`, must not cost the run its results.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Arena arena = {0};
    Error error = {0};
    Strings words = {(const char *const *)argv + 1, (size_t)argc - 1};
    ExitStatus status = dispatch(words, &arena, &error);
    if (error.text.length) {
        text_add(&error.text, "\nSee `assay --help`.");
        format_print_error(asks_for_json(words, &arena), &error);
    }
    if (format_output_is_lost()) {
        log_error("cannot write all of the standard output");
        status = EXIT_ERROR;
    }
    error_free(&error);
    arena_free(&arena);
    return status;
}
