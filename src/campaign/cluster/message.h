// What the members of a cluster tell each other: a line of JSON each. docs/reference/formats.md describes the fields.
#pragma once

#include "search/tally.h"
#include "subject/kind.h"

enum { MESSAGE_SIZE_LIMIT = 1 << 20 };

// In the order that every member has them.
typedef struct Subjects {
    Subject *const *items;
    size_t count;
} Subjects;

typedef enum MessageType { MESSAGE_HEAD, MESSAGE_SEQUENCE, MESSAGE_FINDING, MESSAGE_TALLY } MessageType;

typedef struct ClusterMessage {
    MessageType type;
    size_t subject;    // its index; a head has none
    Sequence sequence; // of a sequence or a finding
    struct {
        uint64_t code;              // the identity of what the cluster tests
        uint64_t nonce;             // tells one founding of a stream from the next
        bool is_from_first_release; // read from its format, and never printed
    } head;
    struct {
        Kind kind;
        const Function *function;
        uint32_t pc;
    } finding;
    struct {
        uint64_t member, milliseconds;
        const Tally *counts; // by function id; only their calls and reverts
    } tally;                 // all that one member has done on the subject so far
} ClusterMessage;

typedef enum Reading { READ_WHOLE, READ_DAMAGED, READ_NEWER } Reading;

// Takes any bytes at all, and touches only its arguments. What it gives is well formed, and need not be true.
// Unless it is whole, the error says why in safe text.
MUST_USE Reading message_parse(Arena *arena, ClusterMessage *message, Bytes bytes, Subjects subjects, Error *error);

// Equal messages give equal bytes.
Bytes message_print(Arena *arena, const ClusterMessage *message, Subjects subjects);
