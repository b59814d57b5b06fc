// The values that a suite has read from the environment and that may be secrets. The suite gets the real ones, so its
// verdicts stay right. Whatever leaves the run goes through here: text is masked, and data that must run again is split
// into plain bytes and references to variables. Any thread may use it, and while it is empty nothing costs anything.
#pragma once

#include "base/text.h"
#include "evm/word.h"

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

// The bytes that a variable can become in the EVM. All but the first are of one *part* of its value: a run of letters
// and digits, such as a key in a list.
typedef enum SecretForm {
    FORM_TEXT,    // the value as it is
    FORM_BYTES,   // hexadecimal digits, decoded
    FORM_NUMBER,  // as a word
    FORM_DECIMAL, // that number as vm.toString() spells a uint256
    FORM_HEX,     // and a bytes32
    FORM_COUNT,
} SecretForm;

typedef struct Secret {
    const char *variable;
    SecretForm form;
    uint32_t part;
    const char *value;
    Bytes spelling; // of the part, within the value
    Bytes bytes;
} Secret;

// Fills in the rest from the first four fields. False if the value has no such part, or that has no such form.
MUST_USE bool secret_resolve(Arena *arena, Secret *secret);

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
