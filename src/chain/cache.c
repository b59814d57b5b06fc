#include "chain/cache.h"

#include <inttypes.h>

#include "base/file.h"
#include "evm/keccak.h"

enum { CHAIN_FORMAT = 1 };

static const char *path_of(Arena *arena, Word hash, const char *name) {
    return path_in_cache(arena, arena_printf(arena, "chains/%s/%s", word_hex(hash, 2 * WORD_SIZE).text, name));
}

static const char *path_of_pin(Arena *arena, const char *url, uint64_t number) {
    WordText digest = word_hex(keccak(bytes_of_string(url)), 2 * WORD_SIZE);
    return path_in_cache(arena, arena_printf(arena, "chains/nodes/%s-%" PRIu64, digest.text, number));
}

bool chain_cache_read_header(ChainHeader *header, Word hash, Error *error) {
    Arena arena = {0};
    Error absent = {0};
    const char *path = path_of(&arena, hash, "block.json");
    json_t *document = json_read(path, &absent);
    bool is_read = document && json_check_format(document, CHAIN_FORMAT, path, error) && header_read(header, document);
    json_decref(document);
    error_free(&absent);
    arena_free(&arena);
    return is_read;
}

bool chain_cache_write_header(const ChainHeader *header, Error *error) {
    Arena arena = {0};
    json_t *document = json_pack("{si}", "format", CHAIN_FORMAT);
    json_object_update_new(document, header_to_json(header));
    bool written = json_write(path_of(&arena, header->hash, "block.json"), document, error);
    json_decref(document);
    arena_free(&arena);
    return written;
}

// These two free the arena, which holds the path.
static bool read_hash(Arena *arena, Word *hash, const char *path) {
    const char *text = file_peek_text(arena, path);
    bool is_read = text && word_parse(hash, text);
    arena_free(arena);
    return is_read;
}

static bool write_hash(Arena *arena, Word hash, const char *path, Error *error) {
    bool written = file_write(path, bytes_of_string(word_hex(hash, 1).text), error);
    arena_free(arena);
    return written;
}

bool chain_cache_read_pin(Word *hash, const char *url, uint64_t number) {
    Arena arena = {0};
    return read_hash(&arena, hash, path_of_pin(&arena, url, number));
}

bool chain_cache_write_pin(Word hash, const char *url, uint64_t number, Error *error) {
    Arena arena = {0};
    return write_hash(&arena, hash, path_of_pin(&arena, url, number), error);
}

static const char *path_of_ancestor(Arena *arena, Word hash, uint64_t number) {
    return path_of(arena, hash, arena_printf(arena, "hashes/%" PRIu64, number));
}

bool chain_cache_read_ancestor(Word *ancestor, Word hash, uint64_t number) {
    Arena arena = {0};
    return read_hash(&arena, ancestor, path_of_ancestor(&arena, hash, number));
}

bool chain_cache_write_ancestor(Word ancestor, Word hash, uint64_t number, Error *error) {
    Arena arena = {0};
    return write_hash(&arena, ancestor, path_of_ancestor(&arena, hash, number), error);
}

void chain_cache_read_facts(Arena *arena, Word hash, void (*take)(void *context, const ChainFact *fact),
                            void *context) {
    Arena scratch = {0};
    Error absent = {0};
    Bytes rest;
    if (!file_read(&scratch, &rest, path_of(&scratch, hash, "state.jsonl"), &absent)) rest.size = 0;
    for (ChainFact fact; rest.size;)
        if (fact_parse(arena, &fact, bytes_take_line(&rest))) take(context, &fact);
    error_free(&absent);
    arena_free(&scratch);
}

bool chain_cache_add_facts(Word hash, const ChainFact *facts, size_t count, Error *error) {
    Arena arena = {0};
    Text lines = {0};
    text_add(&lines, "\n"); // in case the last writer was cut short
    for (size_t i = 0; i < count; i++) fact_print(&lines, &facts[i]);
    bool written = file_append(path_of(&arena, hash, "state.jsonl"), text_bytes(&lines), error);
    text_free(&lines);
    arena_free(&arena);
    return written;
}
