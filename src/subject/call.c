#include "subject/call.h"

#include "base/vector.h"

Call call_copy(Arena *arena, const Call *call) {
    Call copy = *call;
    copy.data = bytes_copy(arena, call->data);
    if (call->loan) copy.loan = arena_copy(arena, call->loan, sizeof(Loan));
    if (!call->replies.count && !call->recipes.count) return copy;
    Recipe *recipes = ARENA_COPY_ITEMS(arena, call->recipes);
    for (size_t i = 0; i < call->recipes.count; i++) recipes[i].query = bytes_copy(arena, recipes[i].query);
    Reply *replies = ARENA_COPY_ITEMS(arena, call->replies);
    for (size_t i = 0; i < call->replies.count; i++) {
        Calls *calls = &replies[i].calls;
        calls->items = sequence_copy(arena, (Sequence){(Call *)calls->items, calls->count}).items;
    }
    copy.recipes.items = recipes;
    copy.replies.items = replies;
    return copy;
}

Sequence sequence_copy(Arena *arena, Sequence sequence) {
    Sequence copy = {arena_take(arena, sequence.count * sizeof(Call)), sequence.count};
    for (size_t i = 0; i < sequence.count; i++) copy.items[i] = call_copy(arena, &sequence.items[i]);
    return copy;
}

Sequence sequence_join(Arena *arena, Sequence first, Sequence second) {
    Sequence both = {arena_take(arena, (first.count + second.count) * sizeof(Call)), first.count + second.count};
    if (first.count) memcpy(both.items, first.items, first.count * sizeof(Call));
    if (second.count) memcpy(both.items + first.count, second.items, second.count * sizeof(Call));
    return both;
}

bool call_is_copy(const Call *a, const Call *b) {
    return a->data.data == b->data.data && a->data.size == b->data.size && a->function == b->function &&
           a->replies.items == b->replies.items && a->replies.count == b->replies.count &&
           a->recipes.items == b->recipes.items && a->recipes.count == b->recipes.count &&
           a->time_delay == b->time_delay && a->block_delay == b->block_delay && a->randomness == b->randomness &&
           a->start_time == b->start_time && a->start_block == b->start_block && a->gas == b->gas &&
           a->relayed == b->relayed && a->loan == b->loan && a->no_stand_ins == b->no_stand_ins &&
           word_equal(a->sender, b->sender) && word_equal(a->target, b->target) && word_equal(a->value, b->value) &&
           word_equal(a->forced_ether, b->forced_ether);
}

void call_inherit_delays(Call *call, const Call *dropped) {
    call->time_delay = (uint32_t)MIN((uint64_t)call->time_delay + dropped->time_delay, UINT32_MAX);
    call->block_delay = (uint32_t)MIN((uint64_t)call->block_delay + dropped->block_delay, UINT32_MAX);
    if (!call->randomness) call->randomness = dropped->randomness;
}

bool call_fit_delays(Call *call, const Rules *rules) {
    uint32_t seconds = call->time_delay, blocks = call->block_delay;
    rules_fit_delays(rules, &call->time_delay, &call->block_delay);
    return seconds == call->time_delay && blocks == call->block_delay;
}

void call_move_surroundings(Call *call, Call *from) {
    call_inherit_delays(call, from);
    from->time_delay = from->block_delay = from->randomness = 0;
    if (!word_equal(call->target, from->target)) return;
    call->forced_ether = word_add(call->forced_ether, from->forced_ether);
    from->forced_ether = word_of(0);
}

uint8_t *call_edit_arguments(Arena *arena, Call *call, size_t offset) {
    uint8_t *data = arena_copy(arena, call->data.data, call->data.size);
    call->data.data = data;
    return data + call->function->abi->prefix.size + offset;
}

static uint64_t call_hash(uint64_t hash, const Call *call) {
    const uint64_t parts[] = {
        call->function->id,
        word_hash(call->target),
        word_hash(call->sender),
        word_hash(call->value),
        word_hash(call->forced_ether),
        hash_bytes(call->data.data, call->data.size),
        (uint64_t)call->time_delay << 32 | call->block_delay,
        (uint64_t)call->start_time << 32 | call->start_block,
        (uint64_t)call->randomness << 32 | call->gas,
        (uint64_t)call->relayed << 1 | call->no_stand_ins,
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) hash = hash_mix(hash, parts[i]);
    if (call->loan) hash = hash_mix(hash_mix(hash, word_hash(call->loan->token)), word_hash(call->loan->amount));
    FOR_EACH (recipe, &call->recipes) {
        hash = hash_mix(hash_mix(hash, (uint64_t)recipe->kind << 32 | recipe->place), word_hash(recipe->account));
        hash =
            hash_mix(hash + recipe->share, hash_bytes(recipe->query.data, recipe->query.size) + (uint32_t)recipe->plus);
    }
    FOR_EACH (reply, &call->replies) {
        hash = hash_mix(hash_mix(hash, (uint64_t)reply->ask.selector << 32 | reply->ask.turn),
                        word_hash(reply->ask.callee));
        hash = hash_mix(hash_mix(hash, (uint64_t)reply->result << 32 | reply->size), word_hash(reply->word));
        FOR_EACH (inner, &reply->calls) hash = call_hash(hash + reply->calls.count, inner);
    }
    return hash;
}

uint64_t sequence_hash(Sequence sequence) {
    uint64_t hash = 0;
    FOR_EACH (call, &sequence) hash = call_hash(hash, call);
    return hash;
}

bool sequence_takes_a_lifetime(Sequence sequence) {
    const uint64_t lifetime = UINT64_C(50) * 365 * 24 * 60 * 60;
    uint64_t seconds = 0;
    FOR_EACH (call, &sequence) seconds += call->time_delay;
    return seconds > lifetime;
}

Sequence sequence_without(Call *room, Sequence sequence, size_t start, size_t end, const Rules *rules) {
    memcpy(room, sequence.items, start * sizeof(Call));
    memcpy(room + start, sequence.items + end, (sequence.count - end) * sizeof(Call));
    for (size_t i = start; i < end; i++) call_inherit_delays(&room[start], &sequence.items[i]);
    call_fit_delays(&room[start], rules);
    return (Sequence){room, sequence.count - (end - start)};
}
