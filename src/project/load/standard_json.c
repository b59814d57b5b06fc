// Reads the output of `solc --standard-json`.
#include "project/load/loader.h"

static bool add_contracts(Loader *loader, Compilation *compilation, SkimMember source, Error *error) {
    const char *source_name = skim_string(&loader->scratch, source.key);
    if (!source_name) return FAIL(error, "the compiler's output is not valid");
    const SourceFile *file = loader_find_source(loader, source_name);
    FOR_EACH_MEMBER (contract, source.value) {
        CompiledContract compiled = compiled_contract_of(contract.value);
        compiled.name = skim_string(&loader->scratch, contract.key);
        compiled.source_name = source_name;
        compiled.compilation = compilation;
        compiled.is_own = file ? !file->source.is_dependency : !source_name_is_dependency(source_name);
        if (!compiled.name) return FAIL(error, "the compiler's output is not valid");
        // A file that is built again, for another compiler, adds no target.
        compiled.is_own &= !loader_has_contract(loader, source_name, compiled.name);
        if (!loader_add_contract(loader, &compiled, error)) return false;
    }
    return true;
}

void loader_add_output_sources(Loader *loader, Compilation *compilation, Skim output) {
    Skim sources = skim_at(output, "sources");
    FOR_EACH_MEMBER (source, sources) {
        const char *name = skim_string(&loader->scratch, source.key);
        SourceFile *file = name ? loader_find_source(loader, name) : NULL;
        compilation_add(compilation, skim_index(skim_at(source.value, "id")), file);
        loader_add_ast(loader, file, skim_at(source.value, "ast"));
    }
}

bool loader_add_output(Loader *loader, Skim output, const char *version, Error *error) {
    Compilation compilation = {.version = version};
    loader_add_output_sources(loader, &compilation, output);
    Skim contracts = skim_at(output, "contracts");
    bool added = true;
    FOR_EACH_MEMBER (source, contracts) added = added && add_contracts(loader, &compilation, source, error);
    map_free(&compilation.sources);
    return added;
}

bool output_has_errors(Skim output, Error *error) {
    Arena arena = {0};
    Text messages = {0};
    Skim entries = skim_at(output, "errors");
    FOR_EACH_MEMBER (entry, entries) {
        const char *severity = skim_string_at(&arena, entry.value, "severity");
        if (!severity || !string_equal(severity, "error")) continue;
        const char *message = skim_string_at(&arena, entry.value, "formattedMessage");
        if (!message) message = skim_string_at(&arena, entry.value, "message");
        if (!message) message = "an error without a message";
        size_t length = strlen(message);
        while (length && message[length - 1] == '\n') length--;
        text_printf(&messages, "%s%.*s", messages.length ? "\n\n" : "", (int)length, message);
    }
    bool found = messages.length;
    if (found) error_format(error, "%s", text_string(&messages));
    text_free(&messages);
    arena_free(&arena);
    return found;
}
