// A property that the user wrote returns false or reverts.
#include "oracle/oracle.h"
#include "sandbox/names.h"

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
    VECTOR(SlotSeen) slots;
    VECTOR(AccountSeen) accounts;
} Memo;

typedef VECTOR(Memo) Memos;

static bool still_holds(const Memo *memo, const Vm *vm) {
    if (!memo->is_valid || memo->collections != vm->state.collections) return false;
    FOR_EACH (seen, &memo->slots)
        if (!word_equal(seen->slot->value, seen->value)) return false;
    FOR_EACH (seen, &memo->accounts)
        if (seen->account->code != seen->code ||
            (memo->observed & OBSERVED_BALANCE && !word_equal(seen->account->balance, seen->balance)))
            return false;
    bool saw_block = memo->observed & (OBSERVED_TIMESTAMP | OBSERVED_NUMBER | OBSERVED_BLOCK);
    return !saw_block || memcmp(&memo->block, &vm->block, sizeof(Block)) == 0;
}

static void remember(Memo *memo, const Vm *vm) {
    const Record *record = &vm->record;
    memo->is_valid = true;
    // What a cheatcode or a creation depends on is not in the record.
    FOR_EACH (call, &record->calls) memo->is_valid &= call->code && call->code_account->native != NATIVE_CHEATS;
    memo->collections = vm->state.collections;
    memo->observed = record->observed;
    memo->block = vm->block;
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
    if (result->status != STATUS_SUCCESS) return false;
    // forge ignores what an invariant returns, and a contract that is not there has nothing to break.
    return !result->output.size || sandbox->subject->settings.dialect == DIALECT_FOUNDRY ||
           !word_is_zero(word_at(result->output, 0));
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Call *call = watch->call;
    if (!sandbox->properties.count) return;
    if (call && !watch->outcome.changed_state && !call->time_delay && !call->block_delay) return;
    if (!watch->memory[BUG_PROPERTY]) watch->memory[BUG_PROPERTY] = NEW(Memos);
    Memos *memos = watch->memory[BUG_PROPERTY];
    while (memos->count < sandbox->properties.count) vector_push(memos, (Memo){0});
    for (uint32_t i = 0; i < sandbox->properties.count; i++) {
        const Target *property = &sandbox->properties.items[i];
        Result result;
        if (still_holds(&memos->items[i], sandbox->vm)) continue;
        if (holds(sandbox, property, &result))
            remember(&memos->items[i], sandbox->vm);
        else
            vector_push(&watch->suspicions, (Suspicion){BUG_PROPERTY, property->function, 0, i, 0});
    }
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

static bool judge(Trial *trial, Verdict *verdict) {
    Sandbox *sandbox = trial->sandbox;
    const Target *property = &sandbox->properties.items[verdict->suspicion.index];
    Result result;
    if (holds(sandbox, property, &result)) return false;
    Text text = {0};
    text_printf(&text, "%s() ", property->function->abi->name);
    text_add(&text, result.status == STATUS_SUCCESS ? "returns false" : "fails: ");
    if (result.status != STATUS_SUCCESS) names_print_failure(&text, sandbox, result.status, result.output);
    text_add(&text, trial->sequence.count > sandbox->subject->deployed.count ? "." : ", before any call.");
    verdict->message = text_finish(&text, trial->arena);
    verdict->site = trial->trace->visits.items->end;
    verdict->severity = SEVERITY_HIGH;
    return true;
}

const Oracle property_oracle = {.evidence = EVIDENCE_SCREEN, .screen = screen, .judge = judge, .forget = forget};
