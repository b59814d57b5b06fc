// What the flow analysis knows of one word, and how instructions and merging paths change that.
#pragma once

#include "analysis/flow/graph.h"
#include "base/map.h"

// "It" is the word that the fact carries.
typedef enum FactKind {
    FACT_UNKNOWN,
    FACT_CONSTANT,
    FACT_LABEL,          // a constant that looks like a jump target
    FACT_OFFSET,         // it, plus something
    FACT_HASHED,         // a place in the mapping or array at its slot
    FACT_ANY_HASH,       // a hash, plus something
    FACT_STORED,         // the contents of its slot, shifted right
    FACT_STORED_ADDRESS, // the same, masked
    FACT_SELF,
    FACT_CALLDATA_HEAD, // the first word
    FACT_SELECTOR,
    FACT_MATCH,    // not zero exactly if it is the selector
    FACT_MISMATCH, // the reverse
    // Vyper's dispatcher jumps through a table in the code, of two bytes for each bucket of selectors. The word has
    // their number in its first limb, and the table's offset in its second.
    FACT_BUCKET,       // the selector's bucket, shifted left, plus that offset
    FACT_BUCKET_START, // what the table has for it
    FACT_HEADED,       // a word whose first four bytes are it
} FactKind;

typedef struct Fact {
    uint8_t kind;
    uint8_t shift;
    uint32_t word; // a handle from FactTable; for a label, the pc of its PUSH
} Fact;

// The words that facts carry, each kept once. Zeroed but for `code`, it is ready for use.
typedef struct FactTable {
    const Code *code;
    VECTOR(Word) words;
    Map handles;
    Map small_slots; // by the top limb of their hashes
} FactTable;

#define UNKNOWN_FACT ((Fact){.kind = FACT_UNKNOWN})

static inline bool fact_is_constant(Fact fact) {
    return fact.kind == FACT_CONSTANT || fact.kind == FACT_LABEL;
}

static inline bool fact_equal(Fact a, Fact b) {
    return a.kind == b.kind && a.shift == b.shift && a.word == b.word;
}

Fact fact_of(FactTable *facts, FactKind kind, Word word);
Word fact_word(const FactTable *facts, Fact fact);

// The constant, or UINT64_MAX if it is larger or not known.
uint64_t fact_number(const FactTable *facts, Fact fact);

// What holds of both.
Fact fact_join(FactTable *facts, Fact a, Fact b);

// The result of EXP or a pure instruction. `in` has the top of the stack first.
Fact fact_compute(FactTable *facts, uint8_t opcode, const Fact *in);

// The hash of data that ends in this word, as Solidity places mappings and dynamic arrays.
Fact fact_hash(FactTable *facts, Fact last);

// Reads the fact as a storage key.
SlotKind fact_slot(FactTable *facts, Fact key, Word *slot);

// True, giving them, if it has four known bytes at the front and none after.
bool fact_leading_selector(const FactTable *facts, Fact fact, uint32_t *selector);

void fact_table_free(FactTable *facts);
