// Addresses, bytes and numbers as expressions in a test. One that holds a secret reads it from the environment.
#pragma once

#include "report/foundry/draft.h"

// The address's name, which is declared if it is new.
const char *literal_address(TestDraft *draft, Address address);

// The same for one that the caller assigns. Its value is not in the test's text, so it has a name even if it is a
// secret.
const char *literal_variable(TestDraft *draft, Address address);

const char *literal_hex(TestDraft *draft, Bytes bytes);
const char *literal_number(TestDraft *draft, Word number);
const char *literal_ether(TestDraft *draft, Word wei);
