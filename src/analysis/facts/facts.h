// What static analysis says of each function of a contract. Reads, writes, calls and complexity come from the syntax
// tree where there is one, through internal calls and modifiers, and otherwise from the bytecode.
#pragma once

#include "analysis/facts/dangers.h"
#include "analysis/facts/routine.h"
#include "project/project.h"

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
    Dangers dangers;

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

// Where the function starts in the graph: null if the dispatcher lacks it. Fallback and receive share one.
const FlowEntry *facts_entry(const Facts *facts, const AbiFunction *function);
