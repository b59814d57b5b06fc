// A compiled contract. Everything here belongs to its Project, and never changes once that is loaded.
#pragma once

#include "abi/interface.h"
#include "project/source_map.h"

typedef enum ContractKind { CONTRACT_CONCRETE, CONTRACT_ABSTRACT, CONTRACT_INTERFACE, CONTRACT_LIBRARY } ContractKind;

// The account that creates linked libraries, as in Foundry.
#define LIBRARY_DEPLOYER ((Address)ADDRESS(0x1F95D37F, 0x27EA0dEA9C252FC0, 0x9D5A6eaA97647353))

typedef struct Contract Contract;

typedef struct Contracts {
    const Contract *const *items;
    size_t count;
} Contracts;

// Bytes of runtime code that are only known at deployment: an immutable, or a library's own address.
typedef struct CodeRange {
    uint32_t offset, size;
} CodeRange;

struct Contract {
    const char *name;
    const char *unique_name; // by which project_find() gives it: with its path if another has that name
    const char *source_name; // of the file that defines it; "" if unknown
    const Source *source;    // null without source
    ContractKind kind;
    Contracts parents;    // that it names as its bases, as far as they were built
    const Contract *heir; // one of the target's own that is deployed in its place; may be null
    bool is_test_code;    // a test, or a helper of tests
    bool is_vyper;
    bool is_others; // a deployed contract that is not the user's to mend
    size_t index;   // in the project's list
    Abi abi;

    Bytes creation; // linked; empty unless it can be deployed
    Bytes runtime;  // linked; empty where only creation code was given
    struct {
        const CodeRange *items;
        size_t count;
    } variable_ranges;
    SourceMap creation_map, runtime_map;

    Contracts libraries;     // all that its code links to, directly or not, each after those that it needs
    Address library_address; // for a library: where the code that uses it expects it; zero if none does
    uint64_t library_nonce;  // with which LIBRARY_DEPLOYER creates it at that address, unless a configuration gave that

    const char *compiler_version; // "0.8.28"; "" if unknown
    LazyJson *storage_layout;     // solc's "storageLayout", or null
};

// True for an heir of forge-std's Test or of ds-test.
static inline bool contract_is_test(const Contract *contract) {
    return abi_find_signature(contract->abi.functions, "IS_TEST()");
}

// Its node in the source's AST, or null.
const json_t *contract_definition(const Contract *contract);

// True if deployed code is this contract's runtime code, apart from its variable ranges and Vyper's immutables.
bool contract_matches(const Contract *contract, Bytes deployed);

// True for a test that assay wrote, which inherits the suite that it is about.
static inline bool contract_is_written_test(const Contract *contract) {
    return abi_find_signature(contract->abi.functions, "IS_ASSAY_FINDING()");
}

// The function that sets the contract up after it is created, or null.
const AbiFunction *contract_initialiser(const Contract *contract);

// True for code that stands in for the real thing in tests.
static inline bool contract_is_mock(const Contract *contract) {
    return contract->is_test_code || string_starts_with(contract->name, "Mock") ||
           string_ends_with(contract->name, "Mock");
}

// True if it, or an ancestor, is the user's own code and no mock.
bool contract_has_own_code(const Contract *contract);

// True if the base is among its ancestors.
bool contract_inherits(const Contract *heir, const Contract *base);

// True if its code holds the other's, to create it with.
bool contract_creates(const Contract *creator, const Contract *created);

// Of its file, from the project's root.
static inline const char *contract_path(const Contract *contract) {
    return contract->source ? contract->source->path : contract->source_name;
}
