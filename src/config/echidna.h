// Echidna's rules, from its configuration.
#pragma once

#include "config/reader.h"

#define ECHIDNA_MODES "property, assertion, foundry, optimization, overflow or exploration"

// The request's mode overrides the file's. Without a harness, the rules deploy none.
void echidna_read(Config *config, Rules *rules, const Contract *harness);

void echidna_read_build(Config *config, CompilerOptions *options);
