// Saved stacks, of which a large project has hundreds of thousands.
#include "evm/fast/translator.h"

static size_t size_at(const Translator *t, uint32_t level) {
    return MIN(t->at.height - level * CHUNK_SIZE, CHUNK_SIZE) * sizeof(Value);
}

const Chunk *stack_save(Translator *t) {
    const Chunk *top = NULL;
    for (uint32_t level = 0; level * CHUNK_SIZE < t->at.height; top = t->saved[level++]) {
        const Value *items = t->stack + (size_t)level * CHUNK_SIZE;
        const Chunk *known = t->saved[level];
        if (known && known->below == top && memcmp(known->items, items, size_at(t, level)) == 0) continue;
        Chunk *chunk = ARENA_NEW(&t->cache->arena, Chunk);
        chunk->below = top;
        memcpy(chunk->items, items, size_at(t, level));
        t->saved[level] = chunk;
    }
    return top;
}

void stack_restore(Translator *t, Value *stack, const Chunk *top) {
    for (uint32_t level = (t->at.height + CHUNK_SIZE - 1) / CHUNK_SIZE; level--; top = top->below) {
        memcpy(stack + (size_t)level * CHUNK_SIZE, top->items, size_at(t, level));
        t->saved[level] = top;
    }
}
