#include "sandbox/relocate.h"

Creations relocate_list_creations(Arena *arena, Sandbox *sandbox) {
    const State *state = &sandbox->vm->state;
    VECTOR(Creation) found = {0};
    for (size_t i = sandbox->genesis.journal; i < state->journal.count; i++) {
        const Change *change = &state->journal.items[i];
        if (change->kind != CHANGE_CODE || !change->account->code->bytes.size) continue;
        const Contract *contract = sandbox_contract_of(sandbox, change->account->code);
        vector_push(&found, (Creation){contract ? contract->name : "", change->account->address});
    }
    Creations creations = {ARENA_COPY_ITEMS(arena, found), found.count};
    vector_free(&found);
    return creations;
}

Creations relocate_list_set_up(Arena *arena, const Sandbox *sandbox) {
    Creations creations = {ARENA_ARRAY(arena, Creation, sandbox->set_up_instances), sandbox->set_up_instances};
    for (size_t i = 0; i < creations.count; i++) {
        const Instance *instance = &sandbox->instances.items[i];
        creations.items[i] = (Creation){instance->contract ? instance->contract->name : "", instance->address};
    }
    return creations;
}

void relocate_pair_up(Relocations *moves, Creations once, Creations today) {
    FOR_EACH (old, &once) {
        FOR_EACH (now, &today) {
            if (!now->name || !string_equal(old->name, now->name)) continue;
            if (!word_equal(old->address, now->address)) vector_push(moves, (Relocation){old->address, now->address});
            now->name = NULL; // taken
            break;
        }
    }
}

static Word moved(const Relocations *moves, Word word) {
    FOR_EACH (move, moves)
        if (word_equal(move->from, word)) return move->to;
    return word;
}

void relocate_call(Arena *arena, const Relocations *moves, Call *call) {
    if (!moves->count) return;
    call->target = moved(moves, call->target);
    call->sender = moved(moves, call->sender);
    if (call->loan)
        call->loan = arena_copy(arena, &(Loan){moved(moves, call->loan->token), call->loan->amount}, sizeof(Loan));
    // An address may lie anywhere, as inside calldata that is itself an argument.
    uint8_t *data = arena_copy(arena, call->data.data, call->data.size);
    for (size_t at = 0; at + WORD_SIZE <= call->data.size; at++) {
        Word word = word_load(call->data.data + at), now = moved(moves, word);
        if (!word_equal(now, word)) word_store(data + at, now);
    }
    call->data.data = data;
    for (size_t i = 0; i < call->replies.count; i++) {
        Reply *reply = call_edit_reply(arena, call, i);
        reply->word = moved(moves, reply->word);
        if (!reply->reentry) continue;
        Call *reentry = arena_copy(arena, reply->reentry, sizeof(Call));
        relocate_call(arena, moves, reentry);
        reply->reentry = reentry;
    }
}
