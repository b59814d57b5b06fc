// What a project's own configuration asks of a fuzzer.
#pragma once

#include "chain/chains.h"
#include "evm/fork.h"

// Whose conventions a suite follows.
typedef enum Dialect { DIALECT_NONE, DIALECT_FOUNDRY, DIALECT_ECHIDNA, DIALECT_MEDUSA } Dialect;

// A contract that is put in place before a suite's sequences begin.
typedef struct Fixture {
    const char *contract; // as project_find() takes it; null where only `creation` is given
    Bytes creation;
    Address address; // zero for wherever the deployer's next creation goes
    Word value;
    const json_t *arguments; // Medusa's constructorArgs for it, by parameter name; may be null
    bool is_harness;         // its functions are targets and properties
} Fixture;

typedef struct Addresses {
    const Address *items;
    size_t count;
} Addresses;

// A bit for a Panic's code: each that Solidity uses has its own.
static inline uint64_t panic_bit(uint32_t code) {
    return code <= 0x51 && code % 16 < 8 ? 1ull << (code / 16 * 8 + code % 16) : 0;
}

// What it points to lasts as long as the arena that it was read into.
typedef struct Settings {
    Dialect dialect;
    Fork fork;
    ChainRequest chain; // whose state the suite starts from; the URL may be one of Foundry's aliases
    uint64_t chain_id, block_number, timestamp;
    uint64_t gas_limit; // of one call

    Address deployer;
    Word suite_balance; // what a Foundry suite's contract starts with

    uint32_t depth;   // calls in one sequence
    uint64_t runs;    // sequences that the suite's own tool would try; 0 if it has no limit
    uint32_t timeout; // seconds; 0 if not set
    uint32_t max_time_delay, max_block_delay;
    bool sends_value; // to payable functions
    Word max_value;   // 0 if there is no limit

    // What counts as failure.
    Strings property_prefixes, optimisation_prefixes;
    bool checks_properties, optimises;
    uint64_t failing_panics; // by panic_bit(); with that of 0x01, INVALID and the dialect's other signs of an assertion
    bool fail_on_revert;     // a target that reverts fails the suite

    // Foundry.
    bool expects_own_reverts; // expectRevert is also met by a revert of the test itself
    uint64_t fuzz_runs;       // of each test with arguments

    // Echidna and Medusa.
    struct {
        const Fixture *items;
        size_t count;
    } fixtures; // in order; the suite's own contract is among them
    Addresses senders;
    Address property_sender;
    Word sender_balance;
    bool targets_all_contracts; // and not only the harnesses
    bool targets_readers;       // view and pure functions
    Strings function_filter;    // "Contract.name(types)"
    bool filter_excludes;       // else only those listed are targets
    const char *corpus;         // the folder where the suite's own tool keeps its sequences; may be null
} Settings;

// A dialect's defaults, before any configuration is read. They have no fixtures.
Settings settings_default(Dialect dialect);
