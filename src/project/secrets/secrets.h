// The values that a suite has read from the environment and that may be secrets. The suite gets the real ones, so its
// verdicts stay right. Whatever leaves the run goes through here: text is masked, and data that must run again is split
// into plain bytes and references to variables. Any thread may use it, and while it is empty nothing costs anything.
#pragma once

#include "project/secrets/values.h"

typedef struct Secrets Secrets;

Secrets *secrets_new(void);
void secrets_free(Secrets *secrets);

// Tells of a variable that is being read. It is kept unless its value is plainly harmless.
void secrets_note(Secrets *secrets, const char *variable, const char *value);

// Replaces each secret in the text, from this offset on, with "$NAME", "$NAME + 1" or "[from $NAME]". It finds one in
// any spelling that assay prints, and also a long enough piece of one.
void secrets_mask(const Secrets *secrets, Text *text, size_t from);
const char *secrets_masked(Arena *arena, const Secrets *secrets, const char *text);

bool secrets_exist(const Secrets *secrets);

// True if the word holds a secret, or a long enough piece of one.
bool secrets_are_in(const Secrets *secrets, Word word);

// Some bytes of a longer string.
typedef struct SecretPiece {
    Bytes bytes;
    const Secret *secret; // that they are taken from; null if they are plain
    size_t from;          // the offset in its bytes
    int32_t plus;         // is added to a whole number
} SecretPiece;

typedef struct SecretPieces {
    SecretPiece *items;
    size_t count;
} SecretPieces;

// The data in order, as pieces of which the plain ones hold no secret. None if it holds none at all.
SecretPieces secrets_split(Arena *arena, const Secrets *secrets, Bytes data);
