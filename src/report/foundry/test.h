// A finding as a Foundry test that fails while the bug is there, and needs no library.
#pragma once

#include "proof/finding.h"

// The sandbox is one of the finding's subject, in any state.
void foundry_test_print(Text *file, const Finding *finding, Sandbox *sandbox);
