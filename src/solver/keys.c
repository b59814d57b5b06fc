#include "solver/keys.h"

enum {
    INDEX_BITS = 32,
    NEIGHBOURS = 1024, // slots on either side of an array's element
    CHOICE_LIMIT = 1024,
    PREIMAGES_TRIED = 8192,
};

// False if it is not known. The graph's own hashes are not all among the trace's, once their inputs have changed.
static bool find_preimage(const Graph *graph, const Node *hash, Word target, Word *words) {
    const Preimage *preimage = preimages_find(&graph_trace(graph)->preimages, target);
    if (preimage) {
        for (size_t i = 0; i < hash->count; i++) words[i] = word_at(preimage->input, i * WORD_SIZE);
        return preimage->input.size == hash->expr->place;
    }
    FOR_EACH (item, &graph->hashes) {
        const Node *other = *item;
        if (other->value.limb[0] != target.limb[0] || other->expr->place != hash->expr->place) continue;
        for (size_t i = 0; i < hash->count; i++) words[i] = other->in[i]->value;
        return true;
    }
    return false;
}

static bool is_near(Word a, Word b) {
    return word_bit_length(word_less(a, b) ? word_sub(b, a) : word_sub(a, b)) <= INDEX_BITS;
}

static bool match(const Graph *graph, const Node *node, Word target, bool is_hashed, KeyParts *parts) {
    if (word_equal(node->value, target)) return true;
    if (!node->unknowns) return false;
    if (node->op == OP_KECCAK256) {
        Word words[COUNT_OF(parts->items)];
        bool is_known = find_preimage(graph, node, target, words);
        for (size_t i = 0; is_known && i < node->count; i++)
            is_known = match(graph, node->in[i], words[i], true, parts);
        return is_known;
    }
    if (node->is_location) { // either the hash becomes another, or the index does
        size_t count = parts->count, side = !node->in[0]->is_location;
        const Node *base = node->in[side], *index = node->in[!side];
        if (match(graph, base, word_sub(target, index->value), false, parts)) return true;
        parts->count = count;
        return !index->is_location && match(graph, index, word_sub(target, base->value), false, parts);
    }
    if (!(is_hashed || is_near(node->value, target)) || parts->count == COUNT_OF(parts->items)) return false;
    parts->items[parts->count].node = (Node *)node;
    parts->items[parts->count++].value = target;
    return true;
}

bool key_match(const Graph *graph, const Node *key, Word target, KeyParts *parts) {
    parts->count = 0;
    return match(graph, key, target, false, parts);
}

Node *key_stored(const Node *load, Word key) {
    for (uint32_t i = 1; i < load->count; i += 2)
        if (word_equal(load->in[i]->value, key)) return load->in[i + 1];
    return NULL;
}

static bool has_moved(const Graph *graph, const Event *store) {
    const MapValue *key = map_find(&graph->by_expr, (uintptr_t)store->key);
    return key && !word_equal(((const Node *)key->pointer)->value, store->slot->key);
}

Word key_load(const Graph *graph, const Node *load, Word key) {
    const Node *stored = key_stored(load, key);
    if (stored) return stored->value;
    const Event *event = graph_event_of(graph, load), *store = NULL;
    const Slot *slot = state_peek_slot(&graph_trace(graph)->sandbox->vm->state, event->slot->account, key);
    if (!slot) return word_of(0);
    do store = history_store(&graph->history, event, slot, store);
    while (store && has_moved(graph, store));
    return store ? store->word : history_first_value(&graph->history, slot);
}

typedef VECTOR(Word) Keys;

static void consider(Graph *graph, const Node *load, Word key, Keys *keys) {
    graph->computed += 2;
    if (keys->count < CHOICE_LIMIT && !word_is_zero(key_load(graph, load, key)) &&
        key_match(graph, load->in[0], key, &(KeyParts){0}))
        vector_push(keys, key);
}

Choices *key_choices(Graph *graph, Node *load) {
    if (load->choices) return load->choices;
    const Node *key = load->in[0], *hash = key;
    bool has_index = !key->is_location;
    while (hash->is_location && hash->op == OP_ADD) {
        size_t side = !hash->in[0]->is_location;
        has_index |= hash->in[!side]->unknowns != 0;
        hash = hash->in[side];
    }
    Keys keys = {0};
    for (int64_t step = -NEIGHBOURS; has_index && step <= NEIGHBOURS; step++)
        consider(graph, load, word_add(key->value, word_sign_extend(word_of((uint64_t)step), 64)), &keys);
    const Preimages *preimages = &graph_trace(graph)->preimages;
    for (size_t i = preimages->list.count, tried = 0;
         hash->is_location && hash->unknowns && i-- && tried++ < PREIMAGES_TRIED;) {
        const Preimage *preimage = &preimages->list.items[i];
        if (preimage->input.size == hash->expr->place)
            consider(graph, load, word_add(preimage->hash, word_sub(key->value, hash->value)), &keys);
    }
    load->choices =
        arena_copy(&graph->arena, &(Choices){ARENA_COPY_ITEMS(&graph->arena, keys), keys.count, 0}, sizeof(Choices));
    vector_free(&keys);
    return load->choices;
}
