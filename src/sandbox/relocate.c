#include "sandbox/relocate.h"

typedef struct Move {
    Address from, to;
} Move;

typedef VECTOR(Move) Moves;

Creations relocate_list_creations(Arena *arena, Sandbox *sandbox) {
    const State *state = &sandbox->vm->state;
    VECTOR(Creation) found = {0};
    for (size_t i = sandbox->genesis.journal; i < state->journal.count; i++) {
        const Change *change = &state->journal.items[i];
        if (change->kind != CHANGE_CODE || !change->account->code->bytes.size) continue;
        const Contract *contract = sandbox_contract_of(sandbox, change->account->code);
        vector_push(&found, (Creation){contract ? contract->name : "", change->account->address});
    }
    Creations creations = {arena_copy(arena, found.items, found.count * sizeof(Creation)), found.count};
    vector_free(&found);
    return creations;
}

static void pair_up(Moves *moves, Creations once, Creations today) {
    moves->count = 0;
    FOR_EACH (old, &once) {
        FOR_EACH (now, &today) {
            if (!now->name || !string_equal(old->name, now->name)) continue;
            if (!word_equal(old->address, now->address)) vector_push(moves, (Move){old->address, now->address});
            now->name = NULL; // taken
            break;
        }
    }
}

static Word moved(const Moves *moves, Word word) {
    FOR_EACH (move, moves)
        if (word_equal(move->from, word)) return move->to;
    return word;
}

static void move_call(Arena *arena, const Moves *moves, Call *call) {
    call->target = moved(moves, call->target);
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
        move_call(arena, moves, reentry);
        reply->reentry = reentry;
    }
}

void relocate(Arena *arena, Runner *runner, Sequence sequence, Creations once) {
    Moves moves = {0};
    runner_restart(runner, (Sequence){0});
    FOR_EACH (call, &sequence) {
        if (moves.count) move_call(arena, &moves, call);
        runner_push(runner, call);
        pair_up(&moves, once, relocate_list_creations(arena, runner->sandbox));
    }
    runner_restart(runner, (Sequence){0});
    vector_free(&moves);
}
