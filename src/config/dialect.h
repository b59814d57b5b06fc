// The tools whose suites are described by a configuration file. Each fills in `Rules`, in a file of its own.
#pragma once

#include "config/reader.h"

typedef struct Dialect {
    const char *word;   // that its files' names may have
    const char *ending; // of those names
    json_t *(*parse)(const char *path, Error *error);
    void (*read)(Config *config, Rules *rules, const Contract *harness); // the harness may be null
    void (*read_build)(Config *config, CompilerOptions *options);        // before there is a project
    bool names_harness;                                                  // in its configuration
    bool takes_mode;                                                     // from --mode
} Dialect;

// The one whose word the file's name has, among those with its ending; else the first of those. Without a path, or with
// another ending, it is Echidna.
const Dialect *dialect_of_file(const char *path);

bool dialect_has_word(const char *word);
