#include "evm/fast/cache.h"

#include <sys/mman.h>

#include "base/memory.h"

enum { BOOKKEEPING_PER_OP = 64, OPS_PER_PROGRAM = 1024, FIRST_COPIES = 64, PROBATION = 400 };

static_assert(sizeof(Loop) <= sizeof(Word) && sizeof(SlotLink) <= sizeof(Word), "each takes the place of a word");

static size_t program_limit(size_t capacity) {
    return capacity / OPS_PER_PROGRAM + 2;
}

// The count is even, so that a narrow register's place is always odd.
static size_t constant_limit(size_t capacity) {
    return (capacity + CACHE_MARGIN) / 2 * 2;
}

static size_t word_limit(size_t capacity) {
    return constant_limit(capacity) + program_limit(capacity) * REGISTER_COUNT;
}

static size_t mapped_size(size_t capacity) {
    return NATIVE_SPACE_SIZE + word_limit(capacity) * sizeof(Word) + (capacity + CACHE_MARGIN) * sizeof(Op);
}

CodeCache *cache_new(size_t capacity) {
    uint8_t *mapping =
        mmap(NULL, mapped_size(capacity), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    memory_checked(mapping == MAP_FAILED ? NULL : mapping);
    CodeCache *cache = NEW(CodeCache);
    cache->capacity = capacity;
    cache->native = native_space_new(mapping);
    cache->words = (Word *)(mapping + NATIVE_SPACE_SIZE);
    cache->registers = (Place)(constant_limit(capacity) * sizeof(Word));
    cache->ops = (Op *)(cache->words + word_limit(capacity));
    cache_clear(cache);
    return cache;
}

void cache_free(CodeCache *cache) {
    cache_clear(cache);
    munmap(cache->native.start, mapped_size(cache->capacity));
    free(cache);
}

bool cache_is_full(const CodeCache *cache) {
    return cache->first_exit - cache->next_op <= CACHE_MARGIN || cache->constant_count >= cache->capacity ||
           cache->program_count >= program_limit(cache->capacity) ||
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
    cache->first_exit = cache->ops + cache->capacity + CACHE_MARGIN;
    cache->constant_count = 1; // the first is zero, so that an operand left at 0 is harmless to read
    cache->program_count = 0;
    native_space_clear(&cache->native);
}

Program *cache_add_program(CodeCache *cache, const Code *code) {
    Program *program = ARENA_NEW(&cache->arena, Program);
    program->entry_points = entry_points_new(&cache->arena, code);
    program->registers = cache->registers + (Place)(cache->program_count++ * REGISTER_COUNT * sizeof(Word));
    return program;
}

Place cache_add_word(CodeCache *cache) {
    cache->words[cache->constant_count] = word_of(0);
    return (Place)(cache->constant_count++ * sizeof(Word));
}

Place cache_constant(CodeCache *cache, Word value) {
    for (uint64_t hash = word_hash(value);; hash++) {
        MapValue *place = map_at(&cache->constants, hash);
        if (!place->number) {
            place->number = cache_add_word(cache);
            *cache_word(cache, (Place)place->number) = value;
        }
        if (word_equal(*cache_word(cache, (Place)place->number), value)) return (Place)place->number;
    }
}
