// How a kind of bug is recognised. An oracle screens every call cheaply, from the Vm's record. What it suspects is
// run again (proof/replayer.h), and it judges the call on the trace tier.
#pragma once

#include "analysis/layout/variables.h"
#include "sandbox/attacker/stand_in_token.h"
#include "sandbox/coverage.h"
#include "sandbox/runner.h"
#include "subject/kind.h"
#include "subject/tree.h"
#include "trace/trace.h"

typedef enum Guess {
    GUESS_NONE,
    GUESS_BLIND,
    GUESS_PLANNED, // the sequence was made to do harm at this call
    GUESS_COUNT,
} Guess;

typedef struct Suspicion {
    Kind kind;
    const Function *function; // the entry function, or the property
    uint64_t site;  // tells places apart; it must be the same when the call is replayed, or the suspicion is dropped
    uint32_t index; // the oracle's own, such as the record of the call at fault
    uint32_t harm;  // how striking this instance is, which shrinking an amount must not lessen
    double amount;  // that the attacker gains; else 0
    Guess guess;    // if nothing looks wrong, but the state is worth the oracle's questions
} Suspicion;

// The screening of one sandbox's calls.
typedef struct Watch {
    Sandbox *sandbox;
    const Runner *runner;
    Kinds kinds;

    Map broken; // the ids of properties that need no more checking

    Guess guess; // that the call just run is worth. Those cost much to judge, so the search asks for few.

    // The call just run; null before any.
    const Call *call;
    Outcome outcome;
    VECTOR(Suspicion) suspicions;

    void *memory[BUG_KIND_COUNT]; // each oracle's own
} Watch;

typedef struct TrailStep {
    Site site;
    const char *text;
} TrailStep;

// How a tainted value gets from its source to where it does harm.
typedef struct Trail {
    TrailStep *items;
    size_t count;
} Trail;

typedef struct Changes {
    VariableChange *items;
    size_t count;
} Changes;

// What a test outside assay has to look for, to see the harm. report/foundry/harms.c writes a test for each.
typedef enum Sign {
    SIGN_EFFECT,      // the last call changes something
    SIGN_SUCCESS,     // the last call succeeds
    SIGN_ETHER_GAIN,  // the attacker ends with more ether
    SIGN_TOKEN_GAIN,  // it ends with `value` more of the token at `account` than it came by fairly
    SIGN_HOLDS_ETHER, // `account` ends with some
    SIGN_DESTROYED,   // `account` self-destructs
    SIGN_CALLED,      // `account` is called, by `opcode`
    SIGN_UNHEEDED,    // that call fails, and the outcome is as if it had not
    SIGN_STORED,      // `value` is written to the storage of `account`
    SIGN_PAID,        // `account` is paid `value`, or moves that as a token
    SIGN_NESTING,     // the last call's tree does what its calls cannot do one after the other
    SIGN_LUCK,        // other blocks lead to other payments
    SIGN_RACE,        // the attacker gets over `value` more of `account` (0 for ether) as the first of the last two
    SIGN_FAILURE,     // the last call fails as it did here, perhaps only in its call of `account`
    SIGN_INVALID,     // it runs INVALID
    SIGN_EMITTED,     // it emits an event with the topic `key`, as its log number `log`
    SIGN_BROKEN,      // a property fails as it did here, or else the last call, and in no other way
    SIGN_NFT_GAIN,    // the attacker ends with the NFT `key` of `account`, or with an `opcode` of 1, with more of it
    SIGN_SHORTFALL,   // the sequel pays the user `key` less than `value` of the token `account` (0 for ether)
    SIGN_DRAINED,     // the last call takes some of that token from `key`
    SIGN_REFUSAL,     // the last call fails
    SIGN_SEQUEL, // the sequel's calls end as they did here, and emit no event with the topic `key`, if that is not 0
    SIGN_COUNT,
} Sign;

typedef struct Symptom {
    Sign sign;
    Address account;
    Word key, value; // for a call, the key is its selector
    uint8_t opcode;
    uint32_t log;
} Symptom;

static inline Symptom symptom_of_call(Sign sign, const CallRecord *call) {
    return (Symptom){sign, .account = call->code_account->address, .key = word_of(call->selector),
                     .opcode = call->opcode};
}

typedef struct Verdict {
    Suspicion suspicion;
    unsigned rule; // among the oracle's
    Site site;
    uint32_t failed_call; // for an assertion or a property: the record of the call that the site is in
    Severity severity;    // before assumptions lower it
    unsigned assumptions;
    const char *message; // a sentence, of safe text
    Trail trail;
    Symptom symptom;
    Sequence sequel; // the oracle's own calls after the sequence, which show the harm
} Verdict;

// What an oracle has to go on when it judges the last call of a sequence. The sandbox is as that call left it.
typedef struct Trial {
    Sandbox *sandbox;
    Runner *runner;
    Trace *trace;
    Sequence sequence;
    const Call *call; // the last; null if there is none
    Outcome outcome;
    Arena *arena; // for the verdict
} Trial;

// How much must be replayed on the trace tier to tell if a suspicion is right.
typedef enum Evidence {
    EVIDENCE_SCREEN, // nothing: the screen is proof, and judging only says where and why
    EVIDENCE_CALL,
    EVIDENCE_SEQUENCE, // from the first call that reads a value of the block
} Evidence;

enum { RULE_LIMIT = 64 };

typedef struct Oracle {
    const char *title, *summary, *remedy; // for reports

    const char *rules[RULE_LIMIT]; // the ways in which the kind shows, by ids that never change
    Evidence evidence;
    unsigned guess_share; // its guesses may take one part in this many of the work
    bool shows_once;      // in a sequence, at the first call that passes the screen
    bool sees_failures;   // is also shown calls that fail
    bool is_gain;         // the attacker's, which is no bug if it comes from ordinary trading
    bool is_of_contract;  // each rule has one cause in a contract, through whichever function it shows
    bool heeds_trust;     // is no bug if someone else chose the attacker; see trust.h

    // Calls watch_suspect() for whatever looks wrong in the call just run. It asks anything else through a probe.
    void (*screen)(Watch *watch);

    // Fills in the verdict, which starts with its suspicion and the sequence state's assumptions. False if there is no
    // bug.
    bool (*judge)(Trial *trial, Verdict *verdict);

    // Optional. Looks again at a verdict on a shrunk sequence, and may run variants of it.
    void (*weigh)(Trial *trial, Verdict *verdict);

    // Optional. Frees the oracle's entry in a watch's memory.
    void (*forget)(void *memory);
} Oracle;

#define X(constant, name, file) extern const Oracle file##_oracle;
KINDS(X)
#undef X

const Oracle *oracle_of(Kind kind);

// The kinds to look for when the user does not choose.
Kinds oracle_default_kinds(const Subject *subject);

// A sandbox that records what these kinds' screens need. The coverage, if not null, gets that of its set-up.
MUST_USE Sandbox *watch_new_sandbox(const Subject *subject, Kinds kinds, Coverage *coverage, const atomic_bool *stop,
                                    Error *error);

// Replaces the watch's suspicions with those about the call just run, or with a null call, about the state.
void watch_screen(Watch *watch, const Call *call, Outcome outcome);
void watch_free(Watch *watch);

// For the oracles.
static inline void watch_suspect(Watch *watch, Kind kind, uint64_t site, size_t index) {
    vector_push(&watch->suspicions, (Suspicion){kind, watch->call->function, site, .index = (uint32_t)index});
}

static inline void watch_guess(Watch *watch, Kind kind, uint64_t site, size_t index) {
    watch_suspect(watch, kind, site, index);
    vector_last(&watch->suspicions)->guess = watch->guess;
}

// Of losing this amount. Past a whole unit, more is no more convincing.
static inline uint32_t harm_of(Word amount) {
    enum { UNIT_BITS = 60 }; // of 1e18
    return MIN(word_bit_length(amount), UNIT_BITS) / 4;
}

// Notes in the latest suspicion that the attacker takes this amount.
static inline void watch_note_harm(Watch *watch, Word amount) {
    vector_last(&watch->suspicions)->harm = harm_of(amount);
    vector_last(&watch->suspicions)->amount = word_to_double(amount);
}

// Tells apart the instructions that make calls.
static inline uint64_t record_site(const Record *record, const CallRecord *call) {
    const Code *code = record->calls.items[call->parent].code;
    return code ? code_site(code, call->pc) : call->pc;
}

// Tells apart the ways by which a transaction comes to make a call, through internal functions too.
static inline uint64_t record_way(const Record *record, size_t index) {
    uint64_t way = 0;
    for (const CallRecord *call = &record->calls.items[index]; call->depth; call = &record->calls.items[call->parent])
        way = hash_mix(way, (uint64_t)call->pc << 32 | call->way);
    return way;
}

// Of the calls that failed, the one that began last, which is where a failure came from even if it was caught; or null.
static inline const CallRecord *record_last_failure(const Record *record) {
    for (size_t i = record->has_failure ? record->calls.count : 0; i--;)
        if (record->calls.items[i].status != STATUS_SUCCESS) return &record->calls.items[i];
    return NULL;
}

// True if they end in the same way, as a call does that passes a failure on.
static inline bool records_end_alike(const CallRecord *a, const CallRecord *b) {
    return a->status == b->status && a->output_size == b->output_size && a->output_selector == b->output_selector &&
           a->output_tail == b->output_tail;
}

static inline bool record_pays_ether(const CallRecord *call) {
    return !word_is_zero(call->value) && call->opcode != OP_DELEGATECALL;
}

static inline bool record_moves_tokens(const CallRecord *call) {
    return call->opcode == OP_CALL && (call->selector == SELECTOR_TRANSFER || call->selector == SELECTOR_TRANSFER_FROM);
}

// An oracle's `forget`, for a Map.
void watch_forget_map(void *map);

// The call in which a traced expression was computed.
static inline const Call *trial_call_of(const Trial *trial, const Expr *expr) {
    return tree_call(trial->call - (trial->trace->transaction - expr->transaction), expr->node);
}

// An address or an amount of ether, as text for a message.
const char *trial_name(const Trial *trial, Address address);
const char *trial_ether(const Trial *trial, Word wei);
// An amount of any asset, as amounts_print() gives it.
const char *trial_amount(const Trial *trial, Asset asset, Word amount);
