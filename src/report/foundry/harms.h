// The heart of a test: the attack, and the assertion that its harm does not come about.
#pragma once

#include "report/foundry/draft.h"

// How many of the sequence's calls belong in setUp().
size_t harms_set_up_count(const TestDraft *draft);

// Writes the function with this heading, such as "run() public", and those that it calls.
void harms_write(TestDraft *draft, const char *heading);
