// What static analysis says of each function of a contract. Reads, writes, calls and complexity come from the syntax
// tree where there is one, through internal calls and modifiers, and otherwise from the bytecode.
#pragma once

#include "analysis/flow/flow.h"
#include "project/project.h"

typedef enum DangerKind {
    DANGER_PAYMENT, // a call or creation that may carry ether, or a token's transfer
    DANGER_CALL,    // any other call that may change state
    DANGER_DELEGATECALL,
    DANGER_SELFDESTRUCT,
    DANGER_ASSERTION, // each of the user's, where it branches off to fail
    DANGER_ORIGIN,
    DANGER_BLOCK_VALUE,
    DANGER_KIND_COUNT,
} DangerKind;

typedef struct Danger {
    DangerKind kind;
    uint32_t pc;    // it has been reached if this instruction has run
    Strings guards; // the variables that are read on the ways to it, found by walking back through the graph
} Danger;

// A function, modifier or getter in the source: a node of the call graph.
typedef struct Routine {
    const char *name; // "Contract.name", or the bare name of a free function
    Span span;        // its whole definition
    bool is_modifier;
} Routine;

// Indices into the routines.
typedef struct CallEdge {
    uint32_t caller, callee;
} CallEdge;

// Variables go by name: "balances", or without a layout, "slot 3".
typedef struct FunctionFacts {
    const AbiFunction *abi;
    Strings reads, writes;
    Strings internal_calls; // "Contract.name" of each function and modifier that it reaches; empty without source
    struct {
        const uint32_t *items;
        size_t count;
    } external_selectors;
    unsigned complexity; // cyclomatic, with all that it reaches internally
    struct {
        const Danger *items;
        size_t count;
    } dangers; // by pc

    bool reads_unnamed, writes_unnamed; // it also touches storage at a place that only a run can tell
    bool uses_bytecode;                 // some or all of the sets come from there
    const Routine *definition;          // null without source
    struct {
        const Routine *const *items;
        size_t count;
    } reached; // as `internal_calls`, the nearest first
} FunctionFacts;

typedef struct Facts {
    const Contract *contract;
    Flow *flow;
    bool is_from_source;
    struct {
        const FunctionFacts *items;
        size_t count;
    } functions; // as the ABI's
    struct {
        const Routine *items;
        size_t count;
    } routines; // all that the functions reach, with their own definitions
    struct {
        const CallEdge *items;
        size_t count;
    } calls;
    Arena arena;
} Facts;

// The code is the contract's as it was deployed, and must outlast the result.
Facts *facts_new(const Project *project, const Contract *contract, const Code *code);
void facts_free(Facts *facts);

const char *danger_name(DangerKind kind);

// Where the function starts in the graph: null if the dispatcher lacks it. Fallback and receive share one.
const FlowEntry *facts_entry(const Facts *facts, const AbiFunction *function);
