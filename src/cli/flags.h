// Command-line flags, read from a table that also gives their help.
#pragma once

#include "base/error.h"

typedef struct Flag Flag;
struct Flag {
    const char *name;        // without its dashes
    const char *placeholder; // for its value; null if it takes none
    const char *help;
    bool (*read)(void *field, const char *value, Error *error);
    size_t offset; // of the field, in the command's options
};

typedef struct Flags {
    const Flag *items;
    size_t count;
} Flags;

// Readers, for a `const char *`, a bool, a positive double, a uint64_t, and a positive uint64_t.
bool flag_text(void *field, const char *value, Error *error);
bool flag_switch(void *field, const char *value, Error *error);
bool flag_seconds(void *field, const char *value, Error *error);
bool flag_number(void *field, const char *value, Error *error);
bool flag_count(void *field, const char *value, Error *error);
// For a number of threads, as a uint64_t.
bool flag_jobs(void *field, const char *value, Error *error);

// For a reader: adds to a set of bits those that a list such as "a,b" names. "all" names every one.
bool flags_read_set(bool *set, const char *list, const char *(*name_at)(unsigned index), unsigned count, Error *error);

// Fills the options from the words after the command, and gives those that are not flags.
// Both "--name value" and "--name=value" work, and "--" ends the flags.
// The error is the first one. The flags after it are still read, so that a run that fails knows its --out.
MUST_USE bool flags_parse(Flags flags, void *options, Strings words, Arena *arena, Strings *operands, Error *error);

void flags_print_help(Flags flags);
