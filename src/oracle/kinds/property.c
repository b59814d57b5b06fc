// A property that the user wrote returns false or reverts, or a call fails that the suite says must not.
#include "oracle/suite_rules.h"
#include "sandbox/probe.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"

enum { RULE_FALSE, RULE_CALL_FAILS };

enum { BY_CALL = 1 << 30 }; // a suspicion's index, where the call itself is at fault

typedef struct SlotSeen {
    const Slot *slot;
    Word value;
} SlotSeen;

typedef struct AccountSeen {
    const Account *account;
    const Code *code;
    Word balance;
} AccountSeen;

// All that a property read when it last held. While none of it changes, it need not run again.
typedef struct Memo {
    bool is_valid;
    uint64_t collections;
    unsigned observed;
    Block block;
    LastingCheats cheats;
    VECTOR(SlotSeen) slots;
    VECTOR(AccountSeen) accounts;
} Memo;

typedef VECTOR(Memo) Memos;

static bool still_holds(const Memo *memo, const Sandbox *sandbox) {
    const Vm *vm = sandbox->vm;
    if (!memo->is_valid || memo->collections != vm->state.collections) return false;
    if (vm->feedback.logging && !vm->feedback.sampled) return false; // the search wants to see its comparisons
    if (memo->block.view != vm->block.view) return false;
    if (!lasting_cheats_equal(memo->cheats, sandbox->sequence_state.cheats)) return false;
    FOR_EACH (seen, &memo->slots)
        if (!word_equal(seen->slot->value, seen->value)) return false;
    FOR_EACH (seen, &memo->accounts)
        if (seen->account->code != seen->code ||
            (memo->observed & OBSERVED_BALANCE && !word_equal(seen->account->balance, seen->balance)))
            return false;
    bool saw_block = memo->observed & OBSERVED_ANY_BLOCK_VALUE;
    return !saw_block || memcmp(&memo->block, &vm->block, sizeof(Block)) == 0;
}

static void remember(Memo *memo, const Sandbox *sandbox) {
    const Vm *vm = sandbox->vm;
    const Record *record = &vm->record;
    // What a cheatcode or a creation depends on is not in the record.
    memo->is_valid = !sandbox->latest->cheats.has_acted && !status_is_abandoned(vm->governor.verdict) &&
                     !record->has_creation && !record->has_self_destruct;
    memo->collections = vm->state.collections;
    memo->observed = record->observed;
    memo->block.view = vm->block.view;
    if (record->observed & OBSERVED_ANY_BLOCK_VALUE) memo->block = vm->block;
    memo->cheats = sandbox->sequence_state.cheats;
    vector_reserve(&memo->slots, record->slots.count);
    SlotSeen *seen = memo->slots.items;
    FOR_EACH (access, &record->slots) *seen++ = (SlotSeen){access->slot, word_copy(&access->slot->value)};
    memo->slots.count = record->slots.count;
    memo->accounts.count = 0;
    const Account *sender = record->calls.items->sender;
    *vector_add(&memo->accounts) = (AccountSeen){sender, sender->code, sender->balance};
    FOR_EACH (account, &record->accounts)
        *vector_add(&memo->accounts) = (AccountSeen){*account, (*account)->code, (*account)->balance};
}

// A check that shows nothing is counted as such, and taken to hold.
static bool holds(Sandbox *sandbox, const Target *property, Result *result) {
    const AbiFunction *abi = property->function->abi;
    const Rules *rules = &sandbox->subject->rules;
    *result = sandbox_check(sandbox, property->address, abi->prefix);
    Trials *trials = &sandbox->trials[property->function->id];
    trials->dropped += result->status == STATUS_NO_STATE;
    trials->too_costly += result->status == STATUS_TOO_COSTLY;
    trials->is_skipped |= sandbox->latest->cheats.is_skipped;
    sandbox->gaps.has_cut_checks |= result->status == STATUS_INTERRUPTED;
    bool has_failed = result->status != STATUS_SUCCESS;
    if (result->status >= STATUS_NO_STATE ||
        (has_failed && (sandbox->latest->cheats.is_skipped || sandbox->latest->cheats.met_unknown)))
        return true;
    trials->verdicts++;
    if (rules_must_revert(rules, abi)) return has_failed;
    if (has_failed || sandbox->latest->has_failure_flag) return false;
    return rules->ignores_returns || !result->output.size || !word_is_zero(word_at(result->output, 0));
}

// Whether the rules check properties in the state that the latest call has left.
static bool is_check_due(const Watch *watch) {
    const Subject *subject = watch->sandbox->subject;
    const Rules *rules = &subject->rules;
    size_t count = watch->runner->calls.count;
    // What the user wrote is about what calls can do, with no help from an invented world.
    if (count < subject->deployed.count ||
        watch->sandbox->sequence_state.assumptions & (ASSUME_BALANCE | ASSUME_PAST | ASSUME_LOAN))
        return false;
    if (!watch->call || count == subject->deployed.count) return true;
    if (watch->call->function == watch->sandbox->catalog.closing.function) return false; // the run is over
    if (watch->outcome.status != STATUS_SUCCESS && !rules->checks_after_failure) return false;
    if (rules_count_idle_calls(rules)) return count % rules->check_interval == 0 || count == rules->depth;
    return watch->outcome.changed_state || call_waits(watch->call);
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Call *call = watch->call;
    if (call && suite_breach(sandbox, call, &watch->outcome) == BREACH_REVERT)
        watch_suspect(watch, BUG_PROPERTY, 0, BY_CALL);
    if (!sandbox->catalog.properties.count || !is_check_due(watch)) return;

    if (!watch->memory[BUG_PROPERTY]) watch->memory[BUG_PROPERTY] = NEW(Memos);
    Memos *memos = watch->memory[BUG_PROPERTY];
    while (memos->count < sandbox->catalog.properties.count) vector_push(memos, (Memo){0});
    Probe probe = {0};
    for (uint32_t i = 0; i < sandbox->catalog.properties.count; i++) {
        const Target *property = &sandbox->catalog.properties.items[i];
        Result result;
        if (map_find(&watch->broken, property->function->id)) continue;
        if (still_holds(&memos->items[i], sandbox) || !targets_has_check(sandbox, property)) continue;
        if (!probe.sandbox) probe = probe_begin(sandbox);
        if (holds(sandbox, property, &result))
            remember(&memos->items[i], sandbox);
        else
            vector_push(&watch->suspicions, (Suspicion){BUG_PROPERTY, property->function, .index = i});
    }
    if (probe.sandbox) probe_end(&probe);
    sandbox->gaps.has_checked_a_call |= call && !call->function->opens && !sandbox->gaps.has_cut_checks;
}

static void forget(void *memory) {
    Memos *memos = memory;
    FOR_EACH (memo, memos) {
        vector_free(&memo->slots);
        vector_free(&memo->accounts);
    }
    vector_free(memos);
    free(memos);
}

static bool judge_call(Trial *trial, Verdict *verdict) {
    const Sandbox *sandbox = trial->sandbox;
    bool is_target =
        trial->call->function->role != ROLE_TEST && trial->call->function != sandbox->catalog.closing.function;
    verdict->rule = RULE_CALL_FAILS;
    verdict->failed_call = is_target ? (uint32_t)suite_origin_of_failure(&sandbox->vm->record) : 0;
    verdict->site = suite_site_of_failure(trial, verdict->failed_call, trial->call->function);
    verdict->message = arena_printf(
        trial->arena, "%s%s %s.",
        is_target && sandbox->subject->rules.fails_on_revert ? "With fail_on_revert set, " : "",
        trial->call->function->abi->name, suite_describe_failure(trial, trial->outcome.status, trial->outcome.output));
    return true;
}

static bool judge(Trial *trial, Verdict *verdict) {
    verdict->severity = SEVERITY_HIGH;
    verdict->symptom.sign = SIGN_BROKEN;
    verdict->assumptions &= ASSUME_REPLY; // the rest excuse a gain, not a broken promise
    if (verdict->suspicion.index == BY_CALL) return judge_call(trial, verdict);
    Sandbox *sandbox = trial->sandbox;
    const Target *property = &sandbox->catalog.properties.items[verdict->suspicion.index];
    const AbiFunction *abi = property->function->abi;
    Result result;
    if (holds(sandbox, property, &result)) return false;
    const char *how = result.status != STATUS_SUCCESS || sandbox->latest->has_failure_flag
                          ? suite_describe_failure(trial, result.status, result.output)
                      : rules_must_revert(&sandbox->subject->rules, abi) ? "does not revert"
                                                                         : "returns false";
    verdict->message =
        arena_printf(trial->arena, "%s() %s%s.", abi->name, how,
                     trial->sequence.count > sandbox->subject->deployed.count ? "" : ", before any call");
    verdict->site = suite_site_of_failure(trial, 0, property->function);
    return true;
}

const Oracle property_oracle = {
    .title = "Broken property",
    .summary = "A property, invariant or test that the user wrote does not hold.",
    .remedy = "Follow the sequence to the call that broke it.",
    .rules = {[RULE_FALSE] = "false", [RULE_CALL_FAILS] = "call-fails"},
    .evidence = EVIDENCE_SCREEN,
    .sees_failures = true,
    .screen = screen,
    .judge = judge,
    .forget = forget,
};
