// The input as each text that a project is made of: a source, a source map, a range of versions, .env, TOML, YAML and
// JSON.
#include "config/yaml_json.h"
#include "project/foundry/dotenv.h"
#include "project/foundry/toml_strings.h"
#include "project/load/loader.h"
#include "project/solidity/version.h"
#include "project/vyper/compiler.h"
#include "project/vyper/imports.h"
#include "target.h"

static void check_source_map(Arena *arena, Bytes input) {
    Source source = {.text = input};
    Map sources = {0};
    map_at(&sources, 0)->pointer = &source;
    Lazy *lazy = NULL;
    Spans spans =
        source_map_spans(source_map_new(arena, &lazy, input, (const char *)input.data, input.size % 2, &sources));
    FOR_EACH (span, &spans) EXPECT(!span->source || (size_t)span->offset + span->length <= input.size);
    lazy_release_all(lazy);
    map_free(&sources);
}

static void walk(Arena *arena, Skim value, int depth) {
    skim_string(arena, value);
    skim_index(value);
    if (!depth) return;
    FOR_EACH_MEMBER (member, value) {
        EXPECT(!member.value.size || member.value.data + member.value.size <= value.data + value.size);
        walk(arena, member.value, depth - 1);
    }
}

void fuzz_one(Arena *arena, Bytes input, Error *error) {
    const char *text = (const char *)input.data;
    check_source_map(arena, input);
    version_satisfies(version_find(text), outline_read(arena, text).ranges);
    vyper_imports(arena, text);
    vyper_pragma(arena, text);
    toml_strings(arena, text);
    outline_doc_comments(arena, text, "C");
    EXPECT(strlen(outline_with_ascii_comments(arena, text)) == strlen(text));
    json_t *variables = json_object();
    bool is_parsed UNUSED = dotenv_parse(variables, &(size_t){0}, text, error);
    json_decref(variables);
    json_decref(yaml_read_as_json(fuzz_file(input), error));
    walk(arena, skim_of(input), 4);
    compiled_contract_of(skim_of(input));
}
