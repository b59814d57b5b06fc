#include "evm/fast/cache.h"

#include "base/memory.h"

enum { CACHE_LINE = 64, BOOKKEEPING_PER_OP = 64, FIRST_COPIES = 64, PROBATION = 400 };

// aligned_alloc() takes only a multiple of the alignment.
static void *allocate_lines(size_t size) {
    return memory_checked(aligned_alloc(CACHE_LINE, (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE));
}

CodeCache *cache_new(size_t capacity) {
    CodeCache *cache = NEW(CodeCache);
    cache->capacity = capacity;
    cache->ops = allocate_lines((capacity + CACHE_MARGIN) * sizeof(Op));
    cache->words = allocate_lines((capacity + CACHE_MARGIN) * sizeof(Word));
    cache_clear(cache);
    return cache;
}

void cache_free(CodeCache *cache) {
    free(cache->ops);
    free(cache->words);
    map_free(&cache->constants);
    map_free(&cache->joins);
    map_free(&cache->families);
    arena_free(&cache->arena);
    free(cache);
}

bool cache_is_full(const CodeCache *cache) {
    return (size_t)(cache->next_op - cache->ops) >= cache->capacity || cache->word_count >= cache->capacity ||
           cache->arena.size + cache->joins.capacity * sizeof(MapEntry) >= cache->capacity * BOOKKEEPING_PER_OP;
}

bool cache_wants(CodeCache *cache, Code *code) {
    MapValue *programs = map_at(&cache->families, code->family);
    bool is_wanted = !cache_is_full(cache) && (programs->number < FIRST_COPIES || ++code->runs > PROBATION);
    programs->number += is_wanted;
    return is_wanted;
}

void cache_clear(CodeCache *cache) {
    map_free(&cache->constants);
    map_free(&cache->joins);
    map_free(&cache->families);
    arena_free(&cache->arena);
    cache->next_op = cache->ops;
    cache->word_count = 1;
    cache->words[0] = word_of(0); // so that an operand left at 0 is harmless to read
}

Program *cache_add_program(CodeCache *cache, const Code *code) {
    Program *program = ARENA_NEW(&cache->arena, Program);
    program->entry_points = entry_points_new(&cache->arena, code);
    program->registers = (Place)(cache->word_count * sizeof(Word));
    cache->word_count += REGISTER_COUNT;
    return program;
}

Place cache_constant(CodeCache *cache, Word value) {
    for (uint64_t hash = word_hash(value);; hash++) {
        MapValue *place = map_at(&cache->constants, hash);
        if (!place->number) {
            place->number = cache->word_count * sizeof(Word);
            cache->words[cache->word_count++] = value;
        }
        if (word_equal(*cache_word(cache, (Place)place->number), value)) return (Place)place->number;
    }
}
