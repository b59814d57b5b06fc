#include "sandbox/relocate.h"

Creations relocate_list_creations(Arena *arena, Sandbox *sandbox) {
    const State *state = &sandbox->vm->state;
    VECTOR(Creation) found = {0};
    for (size_t i = sandbox->genesis.snapshot.journal; i < state->journal.count; i++) {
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
    Creations creations = {ARENA_ARRAY(arena, Creation, sandbox->genesis.instance_count),
                           sandbox->genesis.instance_count};
    for (size_t i = 0; i < creations.count; i++) {
        const Instance *instance = &sandbox->catalog.instances.items[i];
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

// An address may lie anywhere, as inside calldata that is itself an argument.
static void relocate_bytes(const Relocations *moves, Bytes bytes) {
    for (size_t at = 0; at + WORD_SIZE <= bytes.size; at++)
        word_store((uint8_t *)bytes.data + at, moved(moves, word_load(bytes.data + at)));
}

// The call is a deep copy.
static void relocate_in_place(const Relocations *moves, Call *call) {
    call->target = moved(moves, call->target);
    call->sender = moved(moves, call->sender);
    if (call->loan) ((Loan *)call->loan)->token = moved(moves, call->loan->token);
    relocate_bytes(moves, call->data);
    FOR_EACH (recipe, &call->recipes) {
        ((Recipe *)recipe)->account = moved(moves, recipe->account);
        relocate_bytes(moves, recipe->query);
    }
    FOR_EACH (reply, &call->replies) {
        ((Reply *)reply)->ask.callee = moved(moves, reply->ask.callee);
        ((Reply *)reply)->word = moved(moves, reply->word);
        FOR_EACH (inner, &reply->calls) relocate_in_place(moves, (Call *)inner);
    }
}

void relocate_call(Arena *arena, const Relocations *moves, Call *call) {
    if (!moves->count) return;
    *call = call_copy(arena, call);
    relocate_in_place(moves, call);
}
