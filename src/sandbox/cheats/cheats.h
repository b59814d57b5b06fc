// The cheatcodes that test suites call at a fixed address. See cheat.h for how one is written.
#pragma once

#include "sandbox/sandbox.h"

void cheats_init(Cheats *cheats);
void cheats_free(Cheats *cheats);

// These surround every transaction that may call a cheatcode. The second may write to the state and the sequence state.
void cheats_begin_transaction(Sandbox *sandbox);
void cheats_end_transaction(Sandbox *sandbox, const Result *result);

// Carries out the cheatcode that the frame calls.
Status cheats_answer(Sandbox *sandbox, Frame *frame);

// True if a prank is in force. Only some tools let one outlast its transaction.
bool cheats_has_prank(const Sandbox *sandbox);

// The cheatcode with this selector, or null. One that assay lacks has no outputs.
const AbiFunction *cheats_function(Sandbox *sandbox, uint32_t selector);
