#include "project/load/loader.h"

#include "project/load/code.h"
#include "project/solidity/version.h"

// Of JSON text, for a whole project. The trees take about ten times as much.
enum { AST_SIZE_LIMIT = 3 << 20 };

enum { PLACEHOLDER_LENGTH = 2 * ADDRESS_SIZE };

void loader_free(Loader *loader) {
    FOR_EACH (draft, &loader->drafts) vector_free(&(*draft)->links);
    vector_free(&loader->drafts);
    vector_free(&loader->files);
    vector_free(&loader->changed);
    map_free(&loader->files_by_name);
    map_free(&loader->drafts_by_name);
    map_free(&loader->declarations);
    map_free(&loader->declared);
    arena_free(&loader->scratch);
}

bool loader_check_limits(const Loader *loader, Error *error) {
    if (loader->files_by_name.count > SOURCE_COUNT_LIMIT)
        return FAIL(error, "the project is over the limit of %d source files", SOURCE_COUNT_LIMIT);
    if (loader->source_size > SOURCE_TOTAL_LIMIT)
        return FAIL(error, "the project's sources are over the limit of %d MiB", SOURCE_TOTAL_LIMIT >> 20);
    return loader->drafts.count <= CONTRACT_COUNT_LIMIT ||
           FAIL(error, "the project is over the limit of %d contracts", CONTRACT_COUNT_LIMIT);
}

static uint64_t key_in(const SourceFile *file, const char *name) {
    return hash_mix((uintptr_t)file, hash_string(name));
}

static void *pointer_at(const Map *map, uint64_t key) {
    const MapValue *found = map_find(map, key);
    return found ? found->pointer : NULL;
}

static void keep_first(Map *map, uint64_t key, const void *pointer) {
    if (!pointer_at(map, key)) map_at(map, key)->pointer = (void *)pointer;
}

// Lines end with LF, or in a file that has none, with CR.
static void index_lines(Arena *arena, Source *source) {
    uint8_t end = memchr(source->text.data, '\n', source->text.size) ? '\n' : '\r';
    size_t count = 1;
    for (size_t i = 0; i < source->text.size; i++) count += source->text.data[i] == end;
    uint32_t *starts = ARENA_ARRAY(arena, uint32_t, count);
    source->line_starts.items = starts;
    source->line_starts.count = count;
    for (size_t i = 0; i < source->text.size; i++)
        if (source->text.data[i] == end) *++starts = (uint32_t)i + 1;
}

void loader_add_file(Loader *loader, SourceFile *file) {
    vector_push(&loader->files, file);
    keep_first(&loader->files_by_name, hash_string(file->source.name), file);
    FOR_EACH (declaration, &file->outline.declarations)
        keep_first(&loader->declarations, key_in(file, declaration->name), declaration);
    loader->source_size += file->source.text.size;
}

SourceFile *loader_add_source(Loader *loader, Source source) {
    Arena *arena = loader->arena;
    const char *text = arena_substring(arena, (const char *)source.text.data, source.text.size);
    source.text.data = (const uint8_t *)text;
    source.name = arena_string(arena, source.name);
    source.path = arena_string(arena, source.path);
    source.absolute_path = arena_string(arena, source.absolute_path);
    index_lines(arena, &source);
    SourceFile *file = ARENA_NEW(arena, SourceFile);
    const char *solidity = name_is_vyper(source.name) ? "" : text;
    *file = (SourceFile){source, outline_read(&loader->scratch, solidity), outline_enums(&loader->scratch, solidity)};
    loader_add_file(loader, file);
    return file;
}

SourceFile *loader_find_source(const Loader *loader, const char *name) {
    return pointer_at(&loader->files_by_name, hash_string(name));
}

const Declaration *loader_find_declaration(const Loader *loader, const SourceFile *file, const char *name) {
    return pointer_at(&loader->declarations, key_in(file, name));
}

static uint64_t draft_key(const char *source_name, const char *name) {
    return hash_mix(hash_string(source_name), hash_string(name));
}

bool loader_has_contract(const Loader *loader, const char *source_name, const char *name) {
    const MapValue *index = map_find(&loader->drafts_by_name, draft_key(source_name, name));
    if (!index || index->number >= loader->drafts.count) return false; // drafts can be taken back
    const Contract *contract = &loader->drafts.items[index->number]->contract;
    return string_equal(contract->name, name) && string_equal(contract->source_name, source_name);
}

void loader_add_draft(Loader *loader, ContractDraft *draft) {
    Contract *contract = &draft->contract;
    contract->index = loader->drafts.count;
    if (!loader_has_contract(loader, contract->source_name, contract->name))
        map_at(&loader->drafts_by_name, draft_key(contract->source_name, contract->name))->number = contract->index;
    vector_push(&loader->drafts, draft);
}

// The object, for as long as the project lives.
static LazyJson *keep(Loader *loader, Skim object) {
    if (!skim_is_object(object)) return NULL;
    return lazy_json_new(loader->arena, &loader->project->lazy, bytes_copy(loader->arena, object));
}

void loader_add_ast(Loader *loader, SourceFile *file, Skim ast) {
    if (!file || file->source.ast || file->source.is_dependency) return;
    size_t size = 0,
           room = AST_SIZE_LIMIT - loader->ast_size; // without indentation, which is most of some builds' text
    for (size_t i = 0; i < ast.size && size <= room; i++) size += ast.data[i] > ' ';
    if (size > room || !skim_at(ast, "nodeType").size) return;
    file->source.ast = keep(loader, ast);
    loader->ast_size += size;
}

static ContractKind kind_of(const Contract *contract, const Declaration *declaration) {
    if (declaration && declaration->kind != CONTRACT_CONCRETE) return declaration->kind;
    // Before 0.6, a contract was abstract without saying so.
    if (!contract->creation.size) return CONTRACT_ABSTRACT;
    return code_is_library(contract->runtime) ? CONTRACT_LIBRARY : CONTRACT_CONCRETE;
}

static bool read_abi(Arena *arena, Abi *abi, Skim value, Error *error) {
    if (!json_check_limits(value, error)) return FAIL_WITHIN(error, "the ABI");
    json_t *entries = skim_parse_embedded(value);
    bool read = json_is_array(entries)
                    ? abi_parse(arena, abi, entries, error)
                    : FAIL(error, value.size ? "the ABI is not a valid JSON array" : "it has no ABI");
    json_decref(entries);
    return read;
}

// Old placeholders hold only the start of a long name, so the references are the better witness.
static void name_links(Arena *arena, ContractDraft *draft, size_t first, const uint8_t *code, Skim references) {
    Map by_offset = {0};
    for (size_t i = first; i < draft->links.count; i++)
        map_at(&by_offset, (uint64_t)(draft->links.items[i].place - code))->number = i;
    FOR_EACH_MEMBER (file, references) {
        const char *source_name = skim_string(arena, file.key);
        FOR_EACH_MEMBER (library, file.value) {
            const char *name = source_name ? skim_string(arena, library.key) : NULL;
            FOR_EACH_MEMBER (reference, library.value) {
                const MapValue *index = map_find(&by_offset, (uint64_t)skim_index(skim_at(reference.value, "start")));
                if (!index) continue;
                draft->links.items[index->number].source_name = source_name;
                draft->links.items[index->number].name = name;
            }
        }
    }
    map_free(&by_offset);
}

bool loader_decode_code(Loader *loader, ContractDraft *draft, Bytes *code, const char *hex, Skim link_references,
                        Error *error) {
    if (hex[0] == '0' && (hex[1] == 'x' || hex[1] == 'X')) hex += 2;
    size_t length = strlen(hex), first_link = draft->links.count;
    if (length / 2 > LOADED_CODE_LIMIT)
        return FAIL(error, "the code is over the limit of %d MiB", LOADED_CODE_LIMIT >> 20);
    uint8_t *data = arena_alloc(loader->arena, length / 2);
    for (size_t i = 0; i < length;) {
        if (hex[i] == '_' && hex[i + 1] == '_' && length - i >= PLACEHOLDER_LENGTH) {
            LibraryLink link = {data + i / 2,
                                .placeholder = arena_substring(&loader->scratch, hex + i, PLACEHOLDER_LENGTH)};
            vector_push(&draft->links, link);
            i += PLACEHOLDER_LENGTH;
            continue;
        }
        int high = hex_digit(hex[i]), low = hex_digit(hex[i + 1]);
        if (high >= 0 && i + 1 == length) return FAIL(error, "the code has an odd number of hexadecimal digits");
        if (high < 0 || low < 0) return FAIL(error, "the code is not hexadecimal at digit %zu", i + 1 + (high >= 0));
        data[i / 2] = (uint8_t)(high << 4 | low);
        i += 2;
    }
    name_links(&loader->scratch, draft, first_link, data, link_references);
    *code = (Bytes){data, length / 2};
    return true;
}

static bool read_code(Loader *loader, ContractDraft *draft, Bytes *code, SourceMap *map, CompiledCode compiled,
                      const Compilation *compilation, Error *error) {
    Arena arena = {0};
    const char *hex = skim_string(&arena, compiled.object);
    bool read = loader_decode_code(loader, draft, code, hex ? hex : "", compiled.link_references, error);
    if (skim_is_object(compiled.source_map))
        compiled.source_map = skim_at(compiled.source_map, "pc_pos_map_compressed");
    if (read)
        *map = source_map_new(loader->arena, &loader->project->lazy, *code,
                              skim_string(loader->arena, compiled.source_map), draft->contract.is_vyper,
                              compilation->kept);
    arena_free(&arena);
    return read;
}

static const Map *copy_map(Arena *arena, Map map) {
    map.entries = arena_copy(arena, map.entries, map.capacity * sizeof *map.entries);
    return arena_copy(arena, &map, sizeof map);
}

bool loader_add_contract(Loader *loader, const CompiledContract *compiled, Error *error) {
    Arena *arena = loader->arena;
    Compilation *compilation = compiled->compilation;
    if (!compilation->kept) compilation->kept = copy_map(arena, compilation->sources);
    const SourceFile *file = loader_find_source(loader, compiled->source_name);
    Version version = compilation->version ? version_find(compilation->version) : 0;
    ContractDraft *draft = ARENA_NEW(arena, ContractDraft);
    Contract *contract = &draft->contract;
    draft->is_own = compiled->is_own;
    *contract = (Contract){
        .name = arena_string(arena, compiled->name),
        .source_name = arena_string(arena, compiled->source_name),
        .source = file ? &file->source : NULL,
        .is_vyper = name_is_vyper(compiled->source_name),
        .compiler_version = version ? arena_string(arena, version_text(version).text) : "",
    };
    loader_add_draft(loader, draft);
    if (!loader_check_limits(loader, error)) return false;
    if (!read_abi(arena, &contract->abi, compiled->abi, error) ||
        !read_code(loader, draft, &contract->creation, &contract->creation_map, compiled->creation, compilation,
                   error) ||
        !read_code(loader, draft, &contract->runtime, &contract->runtime_map, compiled->runtime, compilation, error))
        return FAIL_WITHIN(error, "contract %s", contract->name);
    contract->kind = kind_of(contract, loader_find_declaration(loader, file, contract->name));
    if (contract->creation.size) contract->storage_layout = keep(loader, compiled->storage_layout);
    code_find_variable_ranges(arena, contract);
    return true;
}

static CompiledCode code_of_object(Skim bytecode) {
    return (CompiledCode){skim_at(bytecode, "object"), skim_at(bytecode, "sourceMap"),
                          skim_at(bytecode, "linkReferences")};
}

CompiledContract compiled_contract_of(Skim artifact) {
    CompiledContract compiled = {.abi = skim_at(artifact, "abi"), .storage_layout = skim_at(artifact, "storageLayout")};
    Skim holder = skim_at(artifact, "evm");
    if (!holder.size) holder = skim_at(artifact, "data"); // Remix
    if (!holder.size) holder = artifact;
    Skim creation = skim_at(holder, "bytecode"), runtime = skim_at(holder, "deployedBytecode");
    if (skim_is_object(creation) || skim_is_object(runtime)) {
        compiled.creation = code_of_object(creation);
        compiled.runtime = code_of_object(runtime);
    } else if (creation.size) { // Hardhat and Truffle
        compiled.creation = (CompiledCode){creation, skim_at(holder, "sourceMap"), skim_at(holder, "linkReferences")};
        compiled.runtime =
            (CompiledCode){runtime, skim_at(holder, "deployedSourceMap"), skim_at(holder, "deployedLinkReferences")};
    } else { // --combined-json
        compiled.creation = (CompiledCode){.object = skim_at(holder, "bin"), .source_map = skim_at(holder, "srcmap")};
        compiled.runtime =
            (CompiledCode){.object = skim_at(holder, "bin-runtime"), .source_map = skim_at(holder, "srcmap-runtime")};
        if (!compiled.storage_layout.size) compiled.storage_layout = skim_at(holder, "storage-layout");
    }
    return compiled;
}

void compilation_add_forge_sources(Compilation *compilation, Loader *loader, Skim build_info) {
    Skim paths = skim_at(build_info, "source_id_to_path");
    FOR_EACH_MEMBER (entry, paths) {
        const char *index = skim_string(&loader->scratch, entry.key),
                   *name = skim_string(&loader->scratch, entry.value);
        if (index && name) compilation_add(compilation, strtol(index, NULL, 10), loader_find_source(loader, name));
    }
}

Bytes text_as_forge_reads(Arena *arena, Bytes text) {
    uint8_t *data = arena_take(arena, text.size);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '\r' || i + 1 == text.size || text.data[i + 1] != '\n') data[size++] = text.data[i];
    return (Bytes){data, size};
}

void compilation_add(Compilation *compilation, long index, SourceFile *file) {
    if (file && index >= 0) map_at(&compilation->sources, (uint64_t)index)->pointer = &file->source;
}

bool source_name_is_dependency(const char *name) {
    static const char *const starts[] = {"lib/", "dependencies/", "node_modules/", "npm/", "@"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (string_starts_with(name, starts[i])) return true;
    return strstr(name, "/node_modules/");
}
