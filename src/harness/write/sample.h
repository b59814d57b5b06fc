// An example of a call, taken apart so that one argument at a time can be tried with another value.
#pragma once

#include "harness/write/examples.h"

typedef struct Sample {
    Runner *runner;
    Arena *arena; // for the calls that are tried; the runner must be restarted before it is freed
    Example example;
    bool is_at_start; // it needs no call before it, but for approvals
    AbiValue arguments, paid;
    VECTOR(AbiValue *) leaves; // the scalars and byte strings in order, and then `paid`
    AbiValue *tied;            // a leaf that is always what is paid; may be null
} Sample;

typedef struct Samples {
    Sample *items; // of one shape, so that their leaves correspond
    size_t count;
} Samples;

// What it holds goes into `lasting`, apart from `leaves`, which the caller frees. False if the call does not decode.
MUST_USE bool sample_open(Sample *sample, Arena *lasting, Example example);

// True if the call succeeds with this leaf changed.
bool sample_works_with(Sample *sample, size_t leaf, Word word);
bool sample_works_with_bytes(Sample *sample, size_t leaf, Bytes bytes);

// That of the ether which a call carries.
extern const AbiType PAID_TYPE;

// A copy in which the items of each list have its name, and the compiler's name for their own type.
const AbiType *type_with_named_items(Arena *arena, const AbiType *type);
