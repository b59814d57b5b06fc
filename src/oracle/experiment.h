// Running variants of a trial's sequence, to see what its outcome depends on. The first one ends the trace and replaces
// the Vm's record, so an oracle reads what it needs from those beforehand.
#pragma once

#include "oracle/oracle.h"

// True if the attacker is ahead, in the state that a sequence has left.
typedef bool HasGained(Sandbox *sandbox);

// A copy whose calls can be changed, with room for this many more.
Sequence experiment_variant(const Trial *trial, size_t extra);
// The same without one call, which is not the last. The time that it waited still passes.
Sequence experiment_without(const Trial *trial, size_t index);

// Runs the variant, always at least from this call on. True if all of those calls succeed.
bool experiment_run(Trial *trial, Sequence variant, size_t from);

// Runs the first so many calls of the variant, and gives what the last of them pays the attacker.
Word experiment_last_receipt(Trial *trial, Sequence sequence, size_t count);

// The least ether with which the call at this index does just the same. Nothing takes note of the rest that it sends.
Word experiment_needed_value(Trial *trial, size_t index);

// Equal for equal states of storage and balances, among those reached from the state before this call.
uint64_t experiment_state_hash(const Trial *trial, size_t from);

// The same, but also equal if entries of mappings and arrays have only changed places, as ids do with the order of
// calls.
uint64_t experiment_contents_hash(const Trial *trial, size_t from);

// True for the key of a contract's own variable, and false for a hash, which leads to an entry of a mapping or array.
static inline bool slot_is_variable(Word key) {
    return word_bit_length(key) <= 64;
}
