// One set of functions both writes and reads, so that the two cannot differ. A struct is copied whole, and then what it
// points to. When read, bytes and strings stay in the file's mapping, so that what is never used costs nothing.
#include "project/load/digest.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/platform.h"
#include "project/load/answer.h"
#include "project/load/stamp.h"

typedef struct DigestHeader {
    uint64_t key, size;
} DigestHeader;

typedef struct Digest {
    Loader *loader;
    uint8_t *next; // to be read; null when writing
    Text written;
    Map tables; // of source maps' sources: when writing, from each to its number; when reading, the other way
} Digest;

static void move(Digest *digest, void *value, size_t size) {
    if (!size) return;
    if (!digest->next) {
        text_append(&digest->written, value, size);
        return;
    }
    memcpy(value, digest->next, size);
    digest->next += size;
}

#define MOVE(digest, value) move(digest, (void *)&(value), sizeof(value))

// Followed by a NUL.
static void move_bytes(Digest *digest, Bytes *bytes) {
    uint32_t size = (uint32_t)bytes->size;
    MOVE(digest, size);
    if (digest->next) {
        *bytes = (Bytes){digest->next, size};
        digest->next += size + 1;
    } else {
        move(digest, (void *)bytes->data, size);
        text_append(&digest->written, "", 1);
    }
}

// Of a struct that has been moved, so a null stays null.
static void move_string(Digest *digest, const char **string) {
    if (!*string) return;
    Bytes bytes = digest->next ? (Bytes){0} : bytes_of_string(*string);
    move_bytes(digest, &bytes);
    *string = (const char *)bytes.data;
}

static void *move_array(Digest *digest, const void *items, size_t size) {
    void *moved = digest->next ? arena_take(digest->loader->arena, size) : (void *)items;
    move(digest, moved, size);
    return moved;
}

#define MOVE_ARRAY(digest, items, count) ((items) = move_array(digest, items, (count) * sizeof *(items)))

static const AbiType *move_types(Digest *digest, const AbiType *first, size_t count) {
    AbiType *types = move_array(digest, first, count * sizeof *first);
    for (AbiType *type = types; type < types + count; type++) {
        move_string(digest, &type->canonical);
        move_string(digest, &type->name);
        move_string(digest, &type->internal_type);
        if (type->items) type->items = move_types(digest, type->items, type->kind == ABI_TUPLE ? type->count : 1);
    }
    return types;
}

static void move_function(Digest *digest, AbiFunction *function) {
    move_string(digest, &function->name);
    move_string(digest, &function->signature);
    move_bytes(digest, &function->prefix);
    function->inputs = move_types(digest, function->inputs, 1);
    function->outputs = move_types(digest, function->outputs, 1);
}

static void move_functions(Digest *digest, AbiFunctions *functions) {
    MOVE_ARRAY(digest, functions->items, functions->count);
    FOR_EACH (function, functions) move_function(digest, (AbiFunction *)function);
}

static void move_abi(Digest *digest, Abi *abi) {
    move_function(digest, &abi->constructor);
    move_functions(digest, &abi->functions);
    move_functions(digest, &abi->errors);
    AbiEvent *events = (AbiEvent *)MOVE_ARRAY(digest, abi->events.items, abi->events.count);
    for (AbiEvent *event = events; event < events + abi->events.count; event++) {
        move_string(digest, &event->name);
        move_string(digest, &event->signature);
        event->inputs = move_types(digest, event->inputs, 1);
    }
}

static void move_json(Digest *digest, LazyJson **json) {
    if (!*json) return;
    Bytes text = digest->next ? (Bytes){0} : (*json)->text;
    move_bytes(digest, &text);
    if (digest->next) *json = lazy_json_new(digest->loader->arena, &digest->loader->project->lazy, text);
}

static void move_strings(Digest *digest, Strings *strings) {
    MOVE_ARRAY(digest, strings->items, strings->count);
    FOR_EACH (string, strings) move_string(digest, (const char **)string);
}

static void move_outline(Digest *digest, Outline *outline) {
    move_strings(digest, &outline->ranges);
    MOVE_ARRAY(digest, outline->imports.items, outline->imports.count);
    FOR_EACH (import, &outline->imports) move_string(digest, (const char **)&import->path);
    MOVE_ARRAY(digest, outline->declarations.items, outline->declarations.count);
    FOR_EACH (declaration, &outline->declarations) {
        move_string(digest, (const char **)&declaration->name);
        move_strings(digest, (Strings *)&declaration->bases);
    }
}

static void move_file(Digest *digest, SourceFile *file) {
    Source *source = &file->source;
    move_string(digest, &source->name);
    move_string(digest, &source->path);
    move_string(digest, &source->absolute_path);
    move_bytes(digest, &source->text);
    move_json(digest, &source->ast);
    MOVE_ARRAY(digest, source->line_starts.items, source->line_starts.count);
    move_outline(digest, &file->outline);
    MOVE_ARRAY(digest, file->enums.items, file->enums.count);
    FOR_EACH (one, &file->enums) move_string(digest, (const char **)&one->name);
    if (digest->next) loader_add_file(digest->loader, file);
}

static void move_source(Digest *digest, const Source **source) {
    if (!*source) return;
    const char *name = digest->next ? "" : (*source)->name;
    move_string(digest, &name);
    *source = &loader_find_source(digest->loader, name)->source;
}

// Contracts share these, so each is written only with the first.
static const Map *move_table(Digest *digest, const Map *table) {
    size_t count = digest->tables.count;
    if (!digest->next && map_add(&digest->tables, (uintptr_t)table))
        map_at(&digest->tables, (uintptr_t)table)->number = count;
    uint64_t number = digest->next ? 0 : map_find(&digest->tables, (uintptr_t)table)->number;
    MOVE(digest, number);
    if (number < count) return digest->next ? map_find(&digest->tables, number)->pointer : table;
    Map *moved = move_array(digest, table, sizeof *table);
    MOVE_ARRAY(digest, moved->entries, moved->capacity);
    for (size_t i = 0; i < moved->capacity; i++)
        if (moved->entries[i].used) move_source(digest, (const Source **)&moved->entries[i].value.pointer);
    if (digest->next) map_at(&digest->tables, number)->pointer = moved;
    return moved;
}

static void move_code(Digest *digest, Bytes *code, SourceMap *map, bool is_vyper) {
    move_bytes(digest, code);
    if (!*map) return;
    const char *text = digest->next ? "" : (*map)->text;
    move_string(digest, &text);
    const Map *sources = move_table(digest, digest->next ? NULL : (*map)->sources);
    if (digest->next)
        *map = source_map_new(digest->loader->arena, &digest->loader->project->lazy, *code, text, is_vyper, sources);
}

// A place is kept as an offset into the creation code and then the runtime code.
static void move_link(Digest *digest, LibraryLink *link, const Contract *contract) {
    Bytes creation = contract->creation, runtime = contract->runtime;
    uintptr_t offset = (uintptr_t)link->place - (uintptr_t)creation.data;
    if (offset >= creation.size) offset = (uintptr_t)link->place - (uintptr_t)runtime.data + creation.size;
    MOVE(digest, offset);
    link->place = (uint8_t *)(offset < creation.size ? creation.data + offset : runtime.data + offset - creation.size);
    move_string(digest, &link->placeholder);
    move_string(digest, &link->source_name);
    move_string(digest, &link->name);
}

static void move_draft(Digest *digest, ContractDraft *draft) {
    Contract *contract = &draft->contract;
    move_string(digest, &contract->name);
    move_string(digest, &contract->source_name);
    move_string(digest, &contract->compiler_version);
    move_source(digest, &contract->source);
    move_abi(digest, &contract->abi);
    move_code(digest, &contract->creation, &contract->creation_map, contract->is_vyper);
    move_code(digest, &contract->runtime, &contract->runtime_map, contract->is_vyper);
    MOVE_ARRAY(digest, contract->variable_ranges.items, contract->variable_ranges.count);
    move_json(digest, &contract->storage_layout);
    if (digest->next) {
        draft->links.capacity = draft->links.count;
        draft->links.items = NEW_ARRAY(LibraryLink, draft->links.count);
        loader_add_draft(digest->loader, draft);
    }
    move(digest, draft->links.items, draft->links.count * sizeof(LibraryLink));
    FOR_EACH (link, &draft->links) move_link(digest, link, contract);
}

static void move_all(Digest *digest) {
    const Loader *loader = digest->loader;
    size_t files = loader->files.count, drafts = loader->drafts.count;
    MOVE(digest, files);
    MOVE(digest, drafts);
    for (size_t i = 0; i < files; i++)
        move_file(digest, move_array(digest, digest->next ? NULL : loader->files.items[i], sizeof(SourceFile)));
    for (size_t i = 0; i < drafts; i++)
        move_draft(digest, move_array(digest, digest->next ? NULL : loader->drafts.items[i], sizeof(ContractDraft)));
    map_free(&digest->tables);
}

// The layout of the structs is this program's.
static uint64_t own_key(Loader *loader, uint64_t key) {
    return hash_mix(key, hash_string(stamp_state(&loader->scratch, platform_own_path(&loader->scratch))));
}

void digest_write(Loader *loader, const char *path, uint64_t key) {
    Digest digest = {.loader = loader};
    DigestHeader header = {.key = own_key(loader, key)};
    MOVE(&digest, header);
    move_all(&digest);
    header.size = digest.written.length;
    memcpy(digest.written.data, &header, sizeof header);
    answer_remember(path, text_bytes(&digest.written));
    text_free(&digest.written);
}

// The mapping is private, since linking writes into the code. A digest is replaced whole, never changed.
bool digest_read(Loader *loader, const char *path, uint64_t key) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    DigestHeader header;
    struct stat status;
    bool fits = read(file, &header, sizeof header) == sizeof header && header.key == own_key(loader, key) &&
                fstat(file, &status) == 0 && header.size == (uint64_t)status.st_size;
    uint8_t *data = fits ? mmap(NULL, header.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0) : MAP_FAILED;
    close(file);
    if (data == MAP_FAILED) return false;
    loader->project->mapping = (Bytes){data, header.size};
    move_all(&(Digest){.loader = loader, .next = data + sizeof header});
    return true;
}
