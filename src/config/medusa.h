// Medusa's rules, from its configuration.
#pragma once

#include "config/reader.h"

// A harness that is not among the file's targetContracts replaces them. It may be null.
void medusa_read(Config *config, Rules *rules, const Contract *harness);

void medusa_read_build(Config *config, CompilerOptions *options);
