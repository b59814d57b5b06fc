// A value of the block decides a payment, or reaches a selfdestruct, a delegatecall or a static call.
// It ranks above `info` when it is used as randomness.
#include "oracle/experiment.h"
#include "oracle/trail.h"
#include "sandbox/attacker/replies.h"
#include "sandbox/ledger.h"

enum { RULE_VALUE, RULE_RANDOMNESS };

enum { THROWS = 24 };

static bool is_sink(const CallRecord *call) {
    if (!call->depth || call->undone) return false;
    return record_pays_ether(call) || record_moves_tokens(call) ||
           (call->opcode != OP_CALL && !opcode_is_create(call->opcode));
}

static void screen(Watch *watch) {
    const Sandbox *sandbox = watch->sandbox;
    const Record *record = &sandbox->vm->record;
    if (record->calls.count == 1 || !(sandbox->sequence_state.observed & OBSERVED_ANY_BLOCK_VALUE)) return;
    FOR_EACH (call, &record->calls)
        if (is_sink(call) && !replies_within_reentry(record, call))
            watch_suspect(watch, BUG_BLOCK_DEPENDENCY, record_site(record, call), (size_t)(call - record->calls.items));
}

// Another block: the same time but for a little, and other hashes.
static bool throw_again(const Substitution *substitution, const Expr *expr, Word *value) {
    if (expr->count || expr->op == EXPR_CONSTANT) return false;
    uint64_t throw = *(const uint64_t *)substitution->context;
    *value = word_add(expr->value, word_of(throw));
    for (size_t i = 0; expr->taint & TAINT_ENTROPY && i < COUNT_OF(value->limb); i++)
        value->limb[i] = hash_mix(throw, i);
    return true;
}

static bool is_left_to_chance(const Expr *expr, bool is_condition) {
    for (uint64_t throw = 1; taint_of(expr) & TAINT_ENTROPY && throw <= THROWS; throw ++) {
        Substitution other = {TAINT_BLOCK, throw_again, &throw};
        if (is_condition ? expr_would_flip(expr, &other) : !word_equal(expr_evaluate(expr, &other), expr->value))
            return true;
    }
    return false;
}

typedef struct Influence {
    const Expr *expr;
    Site site;
    const char *effect;
    bool is_chance;
} Influence;

static void consider(Influence *strongest, Influence influence, bool is_condition) {
    if (strongest->is_chance || !(taint_of(influence.expr) & TAINT_BLOCK)) return;
    influence.is_chance = is_left_to_chance(influence.expr, is_condition);
    if (!strongest->expr || influence.is_chance) *strongest = influence;
}

static Influence find_influence(const Trace *trace, const CallRecord *call, size_t index) {
    const Visit *visit = &trace->visits.items[index];
    bool pays = record_pays_ether(call) || record_moves_tokens(call);
    Influence strongest = {0};
    if (call->opcode != OP_DELEGATECALL)
        consider(&strongest, (Influence){visit->value, visit->from, "decides how much is paid", false}, false);
    consider(&strongest,
             (Influence){visit->target, visit->from, pays ? "decides who is paid" : "decides what is called", false},
             false);
    if (!record_pays_ether(call))
        consider(
            &strongest,
            (Influence){visit->input, visit->from, pays ? "decides a token payment" : "is passed to a call", false},
            false);
    Events before = trace_events_before(trace, index);
    FOR_EACH (event, &before)
        if (event->kind == EVENT_BRANCH && !event->value->is_generated && (pays || call->opcode == OP_SELFDESTRUCT))
            consider(
                &strongest,
                (Influence){event->value, event->site,
                            pays ? "decides whether a payment is made" : "decides whether the contract self-destructs",
                            false},
                true);
    return strongest;
}

static bool judge(Trial *trial, Verdict *verdict) {
    size_t index = verdict->suspicion.index;
    const CallRecord *call = &trial->sandbox->vm->record.calls.items[index];
    Influence influence = find_influence(trial->trace, call, index);
    // Nearly every token moves under some deadline, and says nothing by it.
    if (!influence.expr || (!influence.is_chance && call->opcode == OP_CALL && !record_pays_ether(call))) return false;
    bool is_harmful = influence.is_chance && call->opcode != OP_STATICCALL;
    const char *source = trail_source_name(trial, trail_source(influence.expr, TAINT_BLOCK));
    verdict->site = trial->trace->visits.items[index].from;
    verdict->rule = is_harmful ? RULE_RANDOMNESS : RULE_VALUE;
    verdict->symptom.sign = SIGN_LUCK;
    verdict->severity = is_harmful ? SEVERITY_MEDIUM : SEVERITY_INFO;
    verdict->message = arena_printf(trial->arena, "The value of %s%s %s.", source,
                                    is_harmful ? ", which others can foresee or choose, is used as randomness and" : "",
                                    influence.effect);
    trail_follow(trial, verdict, influence.expr, TAINT_BLOCK);
    trail_add(trial, verdict, influence.site, influence.effect);
    return true;
}

// Who gets what in the latest call, to two digits or so.
static uint64_t payments_hash(Sandbox *sandbox) {
    enum { DIGIT_BITS = 6 };
    const Transfers *transfers = ledger_transfers(sandbox);
    uint64_t hash = 0;
    FOR_EACH (transfer, transfers) {
        unsigned bits = word_bit_length(transfer->amount);
        Word leading = word_shr(transfer->amount, bits - MIN(bits, DIGIT_BITS));
        hash = hash_mix(hash_mix(hash, word_hash(transfer->to)), word_hash(leading) + bits);
    }
    return hash;
}

// A remainder of the time may only be a calendar's. Then the same payments are made whenever the sequence starts.
static void weigh(Trial *trial, Verdict *verdict) {
    size_t first = trial->sandbox->subject->deployed.count;
    if (verdict->rule != RULE_RANDOMNESS || trial->sandbox->subject->scope != SCOPE_SET_UP) return;
    experiment_run(trial, trial->sequence, trial->sequence.count - 1);
    uint64_t payments = payments_hash(trial->sandbox);
    Sequence variant = experiment_variant(trial, 0);
    for (uint32_t throw = 1; throw <= THROWS; throw ++) {
        call_inherit_delays(&variant.items[first], &(Call){.time_delay = 1, .block_delay = 1});
        FOR_EACH (call, &variant) call->randomness = call->function->opens ? call->randomness : throw;
        experiment_run(trial, variant, first);
        if (payments_hash(trial->sandbox) != payments) return;
    }
    verdict->rule = RULE_VALUE;
    verdict->severity = SEVERITY_INFO;
    verdict->message = "A value of the block is used on the way to a payment, which is the same in other blocks.";
}

const Oracle block_dependency_oracle = {
    .title = "Block dependency",
    .summary = "A value of the block decides a payment or another dangerous call.",
    .remedy = "For randomness, use a verifiable random function, or commit and reveal.",
    .rules = {[RULE_VALUE] = "value", [RULE_RANDOMNESS] = "randomness"},
    .evidence = EVIDENCE_SEQUENCE,
    .screen = screen,
    .judge = judge,
    .weigh = weigh,
};
