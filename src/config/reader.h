// Reads typed values from a fuzzer's configuration, and keeps count of the keys that nothing read.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "config/rules.h"

// A key is a path such as "fuzzing.timeout". One that is absent or null leaves its result as it was. The first bad
// value fills the error and sets `failed`; reading may go on.
typedef struct Config {
    Arena *arena; // gets all results
    const Project *project;
    const char *path; // as shown to the user
    const json_t *document;
    Error *error;
    bool failed;
    bool ignores_case; // of keys
    Map read;          // hashes of keys
    Text warnings;     // a line each
    VECTOR(Deployment) deployments;
    VECTOR(const char *) unsupported;
} Config;

void config_free(Config *config);

void config_fail(Config *config, const char *format, ...) PRINTF_LIKE(2);
void config_reject(Config *config, const char *key, const char *expected);

// A natural number, in decimal, hexadecimal or with an exponent. `key` names the value in an error.
Word config_as_word(Config *config, const char *key, const json_t *value);
Address config_as_address(Config *config, const char *key, const json_t *value);

void config_word(Config *config, const char *key, Word *word);
void config_address(Config *config, const char *key, Address *address);
void config_u64(Config *config, const char *key, uint64_t *number);
void config_u32(Config *config, const char *key, uint32_t *number);
bool config_flag(Config *config, const char *key, bool otherwise);
const char *config_string(Config *config, const char *key); // null for an empty one too
void config_strings(Config *config, const char *key, Strings *strings);
const json_t *config_list(Config *config, const char *key);
const json_t *config_table(Config *config, const char *key);

void config_senders(Config *config, const char *key, Rules *rules);
void config_depth(Config *config, const char *key, Rules *rules);

// Adds a contract at a fixed address, unless it is a library that assay links and deploys anyway.
void config_place(Config *config, Deployment deployment);

// Gives the rules the deployments, and funds their senders and deployer.
void config_finish_set_up(Config *config, Rules *rules);

// Notes a setting that could change a verdict, and that assay cannot follow. No run under it passes.
void config_unsupported(Config *config, const char *what);

// Warns of each key that was not read and is not among the harmless ones. One that ends in * stands for a prefix.
void config_report_unknown(Config *config, Strings harmless);
