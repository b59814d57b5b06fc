// assay completion: a script for the user's shell, made from the commands' own tables.
#include <stdio.h>

#include "base/vector.h"
#include "cli/command.h"
#include "search/components.h"

// What a value can be, by its placeholder: files, folders, some words, or anything at all.
typedef struct ValueHint {
    bool is_file, is_folder;
    const char *words;
} ValueHint;

static ValueHint choice_for(const char *placeholder, Arena *arena) {
    static const char *const lists[][2] = {
        {"SEVERITY", "info low medium high never"},
        {"MODE", "property assertion optimization overflow exploration"},
        {"FORMAT", "table json dot"},
        {"STYLE", "text json junit"},
        {"GRAPH", "flow calls"},
        {"SHELL", "bash zsh fish"},
    };
    Text words = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (string_equal(placeholder, lists[i][0])) text_add(&words, lists[i][1]);
    for (Kind kind = 0; string_equal(placeholder, "KINDS") && kind < BUG_KIND_COUNT; kind++)
        text_printf(&words, "%s %s", kind ? "" : "all", kind_name(kind));
    for (Component part = 0; string_equal(placeholder, "PARTS") && part < COMPONENT_COUNT; part++)
        text_printf(&words, "%s %s", part ? "" : "all", component_name(part));
    bool is_file =
        strings_contain((Strings){(const char *const[]){"FILE", "FILE...", "PATH", "TARGET"}, 4}, placeholder);
    return (ValueHint){is_file, string_equal(placeholder, "DIR"), text_finish(&words, arena)};
}

// Between single quotes, for any of the shells.
static const char *quotable(const char *help, Arena *arena) {
    Text text = {0};
    for (const char *at = help; *at; at++) text_printf(&text, *at == '\'' ? "'\\''" : "%c", *at);
    return text_finish(&text, arena);
}

static void print_bash_choice(ValueHint choice) {
    if (choice.is_file || choice.is_folder)
        printf("compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -%c -- \"$word\")",
               choice.is_file ? 'f' : 'd');
    else
        printf("mapfile -t COMPREPLY < <(compgen -P \"${word%%\"${word##*,}\"}\" -W '%s' -- \"${word##*,}\")",
               choice.words);
    puts(" ;;");
}

static void print_bash(Arena *arena) {
    puts("_assay() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
         "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    [[ $word == = ]] && word=\n"
         "    case \"$COMP_CWORD ${COMP_WORDS[1]} $before $word\" in");
    Text words = {0};
    FOR_EACH (command, &COMMANDS) text_printf(&words, "%s ", (*command)->name);
    printf("    \"1 \"*) ");
    print_bash_choice((ValueHint){.words = arena_printf(arena, "%s--help --version", text_finish(&words, arena))});
    FOR_EACH (item, &COMMANDS) {
        const CliCommand *command = *item;
        FOR_EACH (flag, &command->flags) {
            text_printf(&words, "--%s ", flag->name);
            if (!flag->placeholder) continue;
            printf("    *\" %s --%s \"*) ", command->name, flag->name);
            print_bash_choice(choice_for(flag->placeholder, arena));
        }
        printf("    *\" %s $before -\"*) ", command->name);
        print_bash_choice((ValueHint){.words = arena_printf(arena, "%s--help", text_finish(&words, arena))});
        printf("    *\" %s \"*) ", command->name);
        print_bash_choice(choice_for(command->operands, arena));
    }
    puts("    esac\n}\ncomplete -F _assay assay");
}

static void print_zsh_choice(const char *placeholder, Arena *arena) {
    ValueHint choice = choice_for(placeholder, arena);
    printf(":%s:%s'", placeholder,
           choice.is_file     ? "_files"
           : choice.is_folder ? "_files -/"
           : *choice.words    ? arena_printf(arena, "(%s)", choice.words)
                              : " ");
}

static void print_zsh(Arena *arena) {
    printf("#compdef assay\n\nif ((CURRENT == 2)); then\n    local -a commands=(\n");
    FOR_EACH (command, &COMMANDS) printf("        '%s:%s'\n", (*command)->name, quotable((*command)->summary, arena));
    printf("    )\n    _describe command commands\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n");
    FOR_EACH (command, &COMMANDS) {
        printf("%s) _arguments --help", (*command)->name);
        FOR_EACH (flag, &(*command)->flags) {
            printf(" \\\n    '--%s%s[%s]", flag->name, flag->placeholder ? "=" : "", quotable(flag->help, arena));
            if (flag->placeholder)
                print_zsh_choice(flag->placeholder, arena);
            else
                printf("'");
        }
        if (*(*command)->operands) {
            printf(" \\\n    '%s", strchr((*command)->operands, '.') ? "*" : "1");
            print_zsh_choice((*command)->operands, arena);
        }
        puts(" ;;");
    }
    puts("esac");
}

static void print_fish_choice(const char *placeholder, Arena *arena) {
    ValueHint choice = choice_for(placeholder, arena);
    if (choice.is_file) printf(" -F");
    if (choice.is_folder) printf(" -a '(__fish_complete_directories)'");
    if (*choice.words) printf(" -a '%s'", choice.words);
}

static void print_fish(Arena *arena) {
    puts("complete -c assay -f");
    FOR_EACH (command, &COMMANDS) {
        const char *name = (*command)->name;
        printf("complete -c assay -n __fish_use_subcommand -a %s -d '%s'\n", name,
               quotable((*command)->summary, arena));
        const char *start = arena_printf(arena, "complete -c assay -n '__fish_seen_subcommand_from %s'", name);
        printf("%s", start);
        print_fish_choice((*command)->operands, arena);
        FOR_EACH (flag, &(*command)->flags) {
            printf("\n%s -l %s -d '%s'%s", start, flag->name, quotable(flag->help, arena),
                   flag->placeholder ? " -r" : "");
            if (flag->placeholder) print_fish_choice(flag->placeholder, arena);
        }
        puts("");
    }
}

static ExitStatus run(const Invocation *invocation, Error *error) {
    const char *shell = command_parse(&completion_command, NULL, invocation, error);
    if (!shell) return EXIT_ERROR;
    if (string_equal(shell, "bash"))
        print_bash(invocation->arena);
    else if (string_equal(shell, "zsh"))
        print_zsh(invocation->arena);
    else if (string_equal(shell, "fish"))
        print_fish(invocation->arena);
    else
        error_format(error, "%s is not bash, zsh or fish", shell);
    return error->text.length ? EXIT_ERROR : EXIT_CLEAN;
}

const CliCommand completion_command = {
    .name = "completion",
    .operands = "SHELL",
    .summary = "print a script that completes assay's commands and flags",
    .details = "SHELL is bash, zsh or fish. Installing assay puts the scripts in place.",
    .run = run,
};
