// Expressions by which a test reads a secret from its own environment, so that its text holds none.
#pragma once

#include "report/foundry/draft.h"

// Each is null if the value holds no secret. The first is of type `bytes memory`.
const char *secret_read_bytes(TestDraft *draft, Bytes bytes);

// `type` is that of a scalar, and the word is as the ABI encodes it.
const char *secret_read_word(TestDraft *draft, Word word, const char *type);
