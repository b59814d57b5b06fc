// What a run may do, and what counts as failure. Foundry, Echidna, Medusa and the audit of code without a harness each
// fill one in, in a file of their own. Nothing else asks whose rules they are.
//
// sandbox/rule_check.h says whether a sequence obeys them.
#pragma once

#include "config/actors.h"
#include "evm/block.h"
#include "evm/fork.h"
#include "project/project.h"

// What a function of a harness is for.
typedef enum Role {
    ROLE_TARGET,
    ROLE_TEST,      // a target that must not fail
    ROLE_PROPERTY,  // is checked between calls
    ROLE_OBJECTIVE, // an int256 to make as large as possible
    ROLE_RESERVED,  // is neither called nor checked, as setUp is not
    ROLE_DISABLED,  // a check that the settings turn off
    ROLE_MISSHAPEN, // is named like a check, but cannot be run as one
} Role;

static inline bool role_is_check(Role role) {
    return role == ROLE_PROPERTY || role == ROLE_OBJECTIVE || role == ROLE_TEST;
}

// A contract that is put in place before a suite's sequences begin.
typedef struct Deployment {
    const char *contract; // as project_find() takes it; null where only `creation` is given
    Bytes creation;
    Address address;         // zero for wherever the deployer's next creation goes
    Word value;              // sent to its constructor
    Word balance;            // that it has before that
    const json_t *arguments; // by parameter name; may be null
    bool takes_zeros;        // as its arguments
    bool is_target;
    bool is_harness; // its properties are checked, and its assertions
    bool has_set_up; // setUp() is called, if it is there
    bool is_script;  // and then run()
} Deployment;

// Where the ether that a call carries comes from.
typedef enum Payment {
    PAYMENT_BY_SENDER,
    PAYMENT_BY_ANYONE, // a sender that the set-up did not fund gets what it needs
    PAYMENT_FREE,      // it comes from nowhere
} Payment;

// How a wait in seconds and a wait in blocks go together.
typedef enum Pacing {
    PACING_FREE,
    PACING_TOGETHER,       // both or neither
    PACING_SECOND_A_BLOCK, // both or neither, and no more blocks than seconds
} Pacing;

// Where a revert's text must say "assertion failed" to be taken for one.
typedef enum PhrasePlace { PHRASE_NEVER, PHRASE_FIRST, PHRASE_ANYWHERE } PhrasePlace;

// What a failed vm.assert does.
typedef enum AssertEffect {
    ASSERT_SAYS_MESSAGE, // reverts with the user's message, or else "assertion failed"
    ASSERT_SAYS_FAILED,  // reverts with "assertion failed", and then any message
    ASSERT_PANICS,
    ASSERT_SETS_FLAG,
} AssertEffect;

typedef struct CheatRules {
    bool are_off;
    bool end_with_set_up; // from then on, a call of one reverts
    bool are_confined;    // from then on, a transaction's own target may prank, sign and wait, and that is all
    AssertEffect assert_effect;
    bool have_own_error;      // they fail with CheatcodeError(string), not Error(string)
    bool outlast_reverts;     // some of what they do stays though the call fails, as under forge
    bool pranks_persist;      // from one transaction to the next, and one cannot replace another that is unused
    bool pranker_pays;        // the ether of a pranked call
    bool expects_own_reverts; // expectRevert is also met by a revert of the test itself
    bool cost_no_gas;         // not even that of the call
    bool isolates_calls;      // each call that a transaction's own frame makes is as a transaction of its own
    bool always_uses_factory; // for a test's CREATE2, as a broadcast does
    const char *permissions;  // fs_permissions as JSON, where they are not the project's; else null
    Word seed;                // of random values
} CheatRules;

// A bit for a Panic's code: each that Solidity uses has its own.
#define PANIC_BIT(code) ((code) <= 0x51 && (code) % 16 < 8 ? 1ull << ((code) / 16 * 8 + (code) % 16) : 0)
enum { PANIC_ASSERT = 0x01, PANIC_OVERFLOW = 0x11 };

typedef struct Rules Rules;

// What it points to lasts as long as the project, and the arena that it was read into.
struct Rules {
    const char *tool;    // whose they are, for people and for stored findings; null for an audit
    const char *file;    // the harness's configuration, as shown to the user; may be null
    Strings unsupported; // a sentence for each setting that could change a verdict, and that assay cannot follow

    // The chain.
    Fork fork;
    ChainRequest chain;      // whose state to start from; the URL may be one of Foundry's aliases
    Block block;             // the first
    bool has_fixed_hashes;   // earlier blocks have those of the chain, or else that of their number in decimal
    uint32_t code_limit;     // on a contract's size; 0 for none
    uint32_t memory_limit;   // of a transaction, in bytes; 0 for the usual one
    bool spares_deployments; // from the limit on code, which then holds only for what they create

    // The set-up. Without deployments, each sequence starts with constructors whose arguments are searched.
    struct {
        const Deployment *items;
        size_t count;
    } deployments;
    Address creator; // of the deployments; zero for the deployer
    uint64_t deployer_nonce;
    Address set_up_sender;
    Addresses funded;
    Word funds;
    bool has_create2_factory;
    bool has_every_library; // and not only those of the deployments
    bool has_block_each;    // the next block begins after each deployment
    bool asks_harness;      // for its targets, senders and fixtures, and what to call before a test and after a run
    bool needs_targets;     // else properties alone make a suite
    Bytes prepared;         // the selector of the test that the harness is asked to prepare for; may be empty

    // Who calls.
    Actors actors;
    Addresses senders;
    Address checker;   // calls the properties
    bool has_attacker; // and with it ordinary users, invented balances and replies, and the built-in oracles
    bool has_stand_ins;
    bool overrides_calls; // whoever a target calls, or is called by, may call a target in place of running

    // What is called.
    Role (*role_of)(const Rules *rules, const Contract *contract, const AbiFunction *function);
    Strings property_prefixes, optimisation_prefixes;
    Strings checks;             // the signatures of those that this campaign is for; none for all
    bool targets_all_contracts; // and not only the deployments
    bool targets_readers;       // view and pure functions
    bool targets_fallbacks;     // and receive functions
    Strings function_filter;    // "Contract.name(types)"
    bool filter_excludes;       // else only those listed are targets
    bool shares_calls_evenly;   // each target gets its part of the calls, in runs of the full depth
    bool is_stateless;          // each call runs alone

    // How.
    uint32_t depth; // calls in one sequence
    uint32_t max_time_delay, max_block_delay;
    bool waits_for_dates; // the limits on delays only guide chance
    Pacing pacing;
    Word max_value; // to a payable function
    Payment payment;
    uint64_t gas_limit, check_gas_limit;
    uint64_t gas_price; // of the calls, if it is not the block's
    bool needs_valid_text;
    bool bounds_enums; // in a run of tests; a search always does

    // What counts as failure.
    bool checks_properties, optimises;
    bool checks_all_contracts;  // for properties, and not only the harnesses
    bool checks_after_failure;  // properties, after a call that reverts too
    uint32_t check_interval;    // properties are checked after each so many calls, and after the last
    bool ignores_returns;       // of properties
    bool has_revert_properties; // one named PREFIXrevert_ holds only if it reverts
    uint64_t failing_panics;    // by PANIC_BIT(); with that of an assertion, its other signs too
    bool judges_inner_calls;    // a failed assertion counts even if it is caught
    bool judges_all_contracts;  // and not only the calls to a harness
    PhrasePlace assertion_phrase;
    bool heeds_assertion_events;
    bool heeds_failure_flag;   // of ds-test and forge-std
    bool asks_if_failed;       // the harness's failed() says so too
    bool fails_on_revert;      // of any target
    bool fails_on_fault;       // of any target: a failure other than a revert
    bool excuses_callees;      // a test may fail with the revert of another contract
    bool fails_on_destruction; // of any contract
    bool only_explores;        // nothing does, on purpose

    CheatRules cheats;

    // Where the suite's own tool would stop. Each is 0 for no limit.
    uint64_t call_limit;
    uint32_t timeout;      // seconds
    uint64_t reject_limit; // calls that vm.assume discards, and that do not count
};

static inline Role rules_role(const Rules *rules, const Contract *contract, const AbiFunction *function) {
    return rules->role_of(rules, contract, function);
}

size_t rules_count_role(const Rules *rules, const Contract *contract, Role role);

bool rules_have_harness(const Rules *rules, const Contract *contract);

// True for a property that holds only if it reverts.
bool rules_must_revert(const Rules *rules, const AbiFunction *property);

// True unless the filter leaves the function out.
bool rules_pass_filter(const Rules *rules, const Contract *contract, const AbiFunction *function);

static inline Address rules_creator(const Rules *rules) {
    return word_is_zero(rules->creator) ? rules->actors.deployer : rules->creator;
}

static inline bool rules_send_value(const Rules *rules) {
    return !word_is_zero(rules->max_value);
}

// True if even a call that changes nothing matters, since checks are made only after so many.
static inline bool rules_count_idle_calls(const Rules *rules) {
    return rules->check_interval != 1;
}

// Changes the delays before one call to the nearest that are allowed.
void rules_fit_delays(const Rules *rules, uint32_t *seconds, uint32_t *blocks);

// What counts as a failed assertion or test, in words that stored findings keep: "Panic(0x11)", "a revert".
Strings rules_list_failures(Arena *arena, const Rules *rules);

// Equal for rules under which the same sequences run, and fail, alike.
uint64_t rules_hash(const Rules *rules);

// For the files that fill them in.

bool has_prefix_among(Strings prefixes, const char *name);

// True if the function takes nothing, and returns one value of this kind.
bool is_shaped_as_check(const AbiFunction *function, AbiKind result);

// The three accounts that Echidna and Medusa send from. The last also deploys.
extern const Address USUAL_SENDERS[3];
