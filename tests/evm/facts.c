#include "facts.h"

Ending ending_of(Status status) {
    return status == STATUS_SUCCESS ? ENDING_SUCCESS : status == STATUS_REVERT ? ENDING_REVERT : ENDING_FAILURE;
}

static void note(Facts *facts, const char *name, Word value) {
    vector_push(facts, (Fact){name, value});
}

static void note_number(Facts *facts, const char *name, uint64_t number) {
    note(facts, name, word_of(number));
}

static void note_bytes(Facts *facts, const char *name, Bytes bytes) {
    note_number(facts, name, bytes.size);
    for (size_t at = 0; at < bytes.size; at += WORD_SIZE) note(facts, name, word_at(bytes, at));
}

static void note_calls(Facts *facts, const Record *record) {
    FOR_EACH (call, &record->calls) {
        if (call->is_within_view) continue;
        note_number(facts, "a call's opcode", call->opcode);
        note_number(facts, "a call's depth", call->depth);
        note_number(facts, "a call's gas", (uint64_t)call->gas);
        note(facts, "a call's target", call->code_account ? call->code_account->address : word_of(0));
        note(facts, "a call's value", call->value);
        note_number(facts, "a call's outcome", ending_of(call->status));
        note_number(facts, "whether a call was undone", call->undone);
        if (call->depth) note_number(facts, "a call's pc", call->pc);
        if (ending_of(call->status) != ENDING_FAILURE) note_number(facts, "a call's last pc", call->halt_pc);
    }
}

static void note_logs(Facts *facts, const Record *record) {
    FOR_EACH (log, &record->logs) {
        if (record->calls.items[log->call].undone) continue;
        note_number(facts, "the gas of a log's call", (uint64_t)record->calls.items[log->call].gas);
        note_number(facts, "a log's pc", log->pc);
        for (uint32_t i = 0; i < log->topic_count; i++) note(facts, "a log's topic", log->topics[i]);
        note_bytes(facts, "a log's data", log->data);
    }
}

// Every write that lasted, with the value that its place ended with.
static void note_writes(Facts *facts, const Vm *vm) {
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        bool is_slot = change->kind == CHANGE_SLOT || change->kind == CHANGE_TRANSIENT;
        const Account *account = is_slot ? change->slot->account : change->account;
        note_number(facts, "a write's kind", change->kind);
        note(facts, "a write's account", account->address);
        if (is_slot) {
            note(facts, "a slot's key", change->slot->key);
            note(facts, "a slot's value", change->slot->value);
            note_number(facts, "a slot's writer", change->slot->writer);
        } else {
            note(facts, "a balance", account->balance);
            note_number(facts, "a nonce", account->nonce);
            if (change->kind == CHANGE_CODE) note_bytes(facts, "new code", account->code->bytes);
        }
    }
}

void facts_note(Facts *facts, const Vm *vm, const Result *result) {
    facts->count = 0;
    note_calls(facts, &vm->record);
    note_number(facts, "the gas left", (uint64_t)result->gas_left);
    note_number(facts, "the refund", (uint64_t)vm->refund);
    note_bytes(facts, "the output", result->output);
    note_logs(facts, &vm->record);
    note_writes(facts, vm);
    note_number(facts, "the end", 0); // so that the shorter list differs within its length
}

void facts_note_feedback(Facts *facts, const Vm *vm) {
    const Feedback *feedback = &vm->feedback;
    facts->count = 0;
    FOR_EACH (call, &vm->record.calls) {
        note_number(facts, "a call's way", call->way);
        note_number(facts, "a call's last branch", call->last_branch);
        note_number(facts, "a call's last pc", call->halt_pc);
    }
    FOR_EACH (site, &vm->record.wraps) note_number(facts, "a wrap", *site);
    FOR_EACH (branch, &feedback->opened) note_number(facts, "an opened branch", (*branch)->key);
    FOR_EACH (branch, &feedback->neared) note_number(facts, "a branch's distance", (*branch)->nearest);
    note_number(facts, "the longer loops", feedback->longer_loops);
    note_number(facts, "the turns left", (uint64_t)feedback->turns_left);
    note_number(facts, "the toil", vm->governor.toil);
    note_number(facts, "what was observed", vm->record.observed);
}

size_t facts_shared(const Facts *a, const Facts *b) {
    size_t i = 0;
    while (i < a->count && a->items[i].name == b->items[i].name && word_equal(a->items[i].value, b->items[i].value))
        i++;
    return i;
}
