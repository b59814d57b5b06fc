// A property that the user wrote returns false or reverts, or a call fails that the suite says must not.
#include "oracle/suite_rules.h"
#include "sandbox/roles.h"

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
    CheatScene cheats;
    VECTOR(SlotSeen) slots;
    VECTOR(AccountSeen) accounts;
} Memo;

typedef VECTOR(Memo) Memos;

static bool still_holds(const Memo *memo, const Sandbox *sandbox) {
    const Vm *vm = sandbox->vm;
    if (!memo->is_valid || memo->collections != vm->state.collections) return false;
    if (!cheat_scene_equal(memo->cheats, sandbox->scene.cheats)) return false;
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
    memo->is_valid = !sandbox->cheats.has_acted && !status_is_abandoned(vm->governor.verdict);
    FOR_EACH (call, &record->calls) memo->is_valid &= call->code != NULL;
    memo->collections = vm->state.collections;
    memo->observed = record->observed;
    memo->block = vm->block;
    memo->cheats = sandbox->scene.cheats;
    memo->slots.count = memo->accounts.count = 0;
    FOR_EACH (access, &record->slots) *vector_add(&memo->slots) = (SlotSeen){access->slot, access->slot->value};
    const Account *sender = record->calls.items->sender;
    *vector_add(&memo->accounts) = (AccountSeen){sender, sender->code, sender->balance};
    FOR_EACH (account, &record->accounts)
        *vector_add(&memo->accounts) = (AccountSeen){*account, (*account)->code, (*account)->balance};
}

static bool holds(Sandbox *sandbox, const Target *property, Result *result) {
    const AbiFunction *abi = property->function->abi;
    *result = sandbox_ask(sandbox, property->address, abi->prefix);
    sandbox->gaps.checks++;
    sandbox->gaps.dropped_checks += result->status == STATUS_NO_STATE;
    sandbox->gaps.costly_checks += result->status == STATUS_TOO_COSTLY;
    sandbox->gaps.has_cut_checks |= result->status == STATUS_INTERRUPTED;
    const Settings *settings = &sandbox->subject->settings;
    if (role_must_revert(settings, abi)) return result->status != STATUS_SUCCESS;
    if (result->status != STATUS_SUCCESS)
        return sandbox->cheats.is_discarded || sandbox->cheats.is_skipped || sandbox->cheats.met_unknown;
    // forge ignores what an invariant returns.
    if (settings->dialect == DIALECT_FOUNDRY) return !sandbox->has_failure_flag;
    return !result->output.size || !word_is_zero(word_at(result->output, 0));
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Call *call = watch->call;
    if (call && sandbox->subject->is_suite && suite_breach(sandbox, call, &watch->outcome) == BREACH_REVERT)
        watch_suspect(watch, BUG_PROPERTY, 0, BY_CALL);
    if (!sandbox->properties.count) return;
    if (call && !watch->outcome.changed_state && !call->time_delay && !call->block_delay) return;
    if (!watch->memory[BUG_PROPERTY]) watch->memory[BUG_PROPERTY] = NEW(Memos);
    Memos *memos = watch->memory[BUG_PROPERTY];
    while (memos->count < sandbox->properties.count) vector_push(memos, (Memo){0});
    for (uint32_t i = 0; i < sandbox->properties.count; i++) {
        const Target *property = &sandbox->properties.items[i];
        Result result;
        if (still_holds(&memos->items[i], sandbox)) continue;
        if (holds(sandbox, property, &result))
            remember(&memos->items[i], sandbox);
        else
            vector_push(&watch->suspicions, (Suspicion){BUG_PROPERTY, property->function, 0, i, 0});
    }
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
    bool is_target = sandbox->subject->scope != SCOPE_TESTS && trial->call->function != sandbox->closing.function;
    verdict->failed_call = is_target ? (uint32_t)suite_origin_of_failure(&sandbox->vm->record) : 0;
    verdict->site = suite_site_of_failure(trial, verdict->failed_call, trial->call->function);
    verdict->message = arena_printf(trial->arena, "%s%s %s.", is_target ? "With fail_on_revert set, " : "",
                                    trial->call->function->abi->name,
                                    suite_describe_failure(trial, trial->outcome.status, trial->outcome.output));
    return true;
}

static bool judge(Trial *trial, Verdict *verdict) {
    verdict->severity = SEVERITY_HIGH;
    if (verdict->suspicion.index == BY_CALL) return judge_call(trial, verdict);
    Sandbox *sandbox = trial->sandbox;
    const Target *property = &sandbox->properties.items[verdict->suspicion.index];
    const AbiFunction *abi = property->function->abi;
    Result result;
    if (holds(sandbox, property, &result)) return false;
    const char *how = result.status != STATUS_SUCCESS || sandbox->has_failure_flag
                          ? suite_describe_failure(trial, result.status, result.output)
                      : role_must_revert(&sandbox->subject->settings, abi) ? "does not revert"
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
    .evidence = EVIDENCE_SCREEN,
    .sees_failures = true,
    .screen = screen,
    .judge = judge,
    .forget = forget,
};
