// One value of the environment: the forms that it can take, and whether it may be a secret. No rule can know that, so a
// doubtful one counts.
#pragma once

#include "base/text.h"
#include "evm/word.h"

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

// False for what is short, a path, or made only of flags, ordinary numbers and addresses.
bool value_may_be_secret(const char *variable, const char *value);

// The same for one part of a value that may be a secret, in a form other than its text.
bool part_may_be_secret(const Secret *secret);

// Moves to the value's next part, or from an empty one to the first. False after the last.
bool value_next_part(const char *value, Bytes *part);

// True if half of it is the padding of numbers, as bytes or as digits. Such a piece says nothing of where it is from.
bool is_mostly_padding(Bytes bytes);

// True if the name has a word such as KEY or PASSWORD.
bool name_suggests_secret(const char *variable);
