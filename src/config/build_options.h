// Reads the options that a configuration gives to crytic-compile and to solc.
#pragma once

#include "config/reader.h"

// Relative paths start from the configuration's folder, or else from the working one.
void build_options_read_crytic(Config *config, CompilerOptions *options, Strings words);
void build_options_read_solc(Config *config, CompilerOptions *options, const char *line);

void build_options_free(CompilerOptions *options);

// Reads them once the project is built, for their warnings. A remapping that would have built other sources is noted as
// unsupported: the build may have followed another configuration. Under forge, crytic-compile ignores it too.
void build_options_check(Config *config, void (*read)(Config *config, CompilerOptions *options));
