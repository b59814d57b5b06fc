// A command of the program. To add one, write a file that defines it, and list it in cli.c.
#pragma once

#include "campaign/campaign.h"
#include "cli/flags.h"

typedef struct Invocation {
    Strings words; // after the command's name
    char *key;     // $ASSAY_LLM_KEY, which no longer is in the environment
    Arena *arena;
} Invocation;

typedef struct CliCommand {
    const char *name, *operands, *summary;
    const char *details; // for its own help
    Flags flags;

    // An error is about how it was used.
    ExitStatus (*run)(const Invocation *invocation, Error *error);
} CliCommand;

extern const CliCommand fuzz_command, blocked_command, mutate_command, harness_command, run_command, test_command,
    report_command, replay_command, accept_command, inspect_command, completion_command, manual_command;

// Defined in cli.c, above the commands, and declared here because two of them describe all the others.
extern const struct CliCommands {
    const CliCommand *const *items;
    size_t count;
} COMMANDS;

#define ASSAY_PURPOSE "assay finds the transaction sequences that break a smart contract, shrinks them and proves them."

// Parses the words of a command that takes one operand, and gives that.
MUST_USE const char *command_parse(const CliCommand *command, void *options, const Invocation *invocation,
                                   Error *error);
