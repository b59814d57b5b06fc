// One call as a person writes it: "alice: Vault.deposit{value: 1 ether}(5)". An error quotes safe text.
#pragma once

#include "sandbox/read/formula.h"

// Sets its function, target, sender, value, gas, data and recipes. Without a sender it is alice's, or in a suite the
// first sender's, and the target may be left out if only one has the function.
MUST_USE bool call_text_read(Formulas *formulas, Call *call, const char *text, Error *error);

MUST_USE bool call_text_number(Word *number, const char *text, Error *error);
MUST_USE bool call_text_address(const Sandbox *sandbox, Address *address, const char *text, Error *error);

// Of the project's function with this name or signature.
MUST_USE bool call_text_selector(const Subject *subject, uint32_t *selector, const char *name, Error *error);

// Gives what follows the quoted text that starts here, or the end if it is not closed.
const char *call_text_skip_quoted(const char *text);
