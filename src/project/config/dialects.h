// What each fuzzer's configuration means.
#pragma once

#include "project/config/config.h"

// Each reads the whole of a configuration, with `harness` as the suite's own contract. Without one, the only harnesses
// among the fixtures are those that the configuration names.
void echidna_read(Config *config, Settings *settings, const char *harness);
void medusa_read(Config *config, Settings *settings, const char *harness);

// Makes only what one of Echidna's test modes checks a failure. False if there is no such mode.
MUST_USE bool echidna_set_mode(Settings *settings, const char *mode);

#define ECHIDNA_MODES "property, assertion, optimization, overflow or exploration"
