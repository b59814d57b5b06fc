// assay manual: the manual page, made from the commands' own tables.
#include <stdio.h>

#include "base/vector.h"
#include "cli/command.h"

extern const char embedded_manual_txt[];

// As running text of roff, in which each line of the original is a paragraph.
static void print_roff(const char *text) {
    printf("\\&");
    for (const char *at = text; *at; at++)
        printf(*at == '-' ? "\\-" : *at == '\n' ? "\n.PP\n\\&" : *at == '~' ? "\\(ti" : "%c", *at);
    puts("");
}

static void print_command(const CliCommand *command) {
    printf(".SS \"assay %s %s\"\n", command->name, command->operands);
    print_roff(command->summary);
    puts(".PP");
    print_roff(command->details);
    FOR_EACH (flag, &command->flags) {
        printf(".TP\n\\fB\\-\\-");
        for (const char *at = flag->name; *at; at++) printf(*at == '-' ? "\\-" : "%c", *at);
        printf("\\fR \\fI%s\\fR\n", flag->placeholder ? flag->placeholder : "");
        print_roff(flag->help);
    }
}

static ExitStatus run(const Invocation *invocation, Error *error) {
    if (invocation->words.count) {
        error_format(error, "manual takes no arguments");
        return EXIT_ERROR;
    }
    puts(".TH ASSAY 1 \"\" \"assay " ASSAY_VERSION "\" \"User Commands\"\n"
         ".SH NAME\nassay \\- a smart-contract fuzzer\n"
         ".SH SYNOPSIS\n.B assay\n.I command\n.RI [ options ]\n"
         ".SH DESCRIPTION\n" ASSAY_PURPOSE "\n"
         "It works in a local sandbox, and never signs or sends a transaction to a network.\n"
         ".SH COMMANDS");
    FOR_EACH (command, &COMMANDS) print_command(*command);
    fputs(embedded_manual_txt, stdout);
    return EXIT_CLEAN;
}

const CliCommand manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "print the manual page",
    .details = "To read it without installing it: assay manual | man -l -",
    .run = run,
};
