// Creation code in hexadecimal, with its ABI in another file.
#include <ctype.h>

#include "base/file.h"
#include "project/load/loader.h"

// Drops blanks, and the "// $hash$ -> path:Name" lines that solc writes after unlinked code.
static const char *digits_of(Arena *arena, const char *text) {
    char *digits = arena_alloc(arena, strlen(text) + 1), *next = digits;
    for (; *text && !string_starts_with(text, "\n//"); text++)
        if (!isspace((unsigned char)*text)) *next++ = *text;
    return digits;
}

static bool read_abi_file(Loader *loader, Skim *abi, const char *path, Error *error) {
    json_t *checked = json_read(path, error); // it may have been edited by hand, and skimming finds few mistakes
    if (!checked) return false;
    json_decref(checked);
    if (!skim_read(&loader->scratch, abi, path, error)) return false;
    if (skim_is_object(*abi)) *abi = skim_at(skim_at(*abi, "output").size ? skim_at(*abi, "output") : *abi, "abi");
    return abi->size || FAIL(error, "%s holds no ABI: expected an array, or an artifact with an \"abi\"", path);
}

bool load_bytecode(Loader *loader, Error *error) {
    Arena *scratch = &loader->scratch;
    const char *target = loader->request->target, *abi = loader->request->abi;
    const char *dot = strrchr(path_name(target), '.');
    const char *stem =
        dot && dot != path_name(target) ? arena_substring(scratch, target, (size_t)(dot - target)) : target;
    loader->project->root = path_folder(loader->arena, path_absolute(scratch, target));

    const char *text = file_read_text(scratch, target, error);
    if (!text) return FAIL_WITHIN(error, "expected creation code in hexadecimal");
    if (!abi && !file_exists(abi = arena_printf(scratch, "%s.abi", stem)))
        return FAIL(error, "%s needs its ABI: give it with --abi FILE, or save it as %s", target, abi);
    CompiledContract compiled = {
        .name = path_name(stem), .source_name = "", .compilation = &(Compilation){0}, .is_own = true};
    if (!read_abi_file(loader, &compiled.abi, abi, error)) return false;
    if (!loader_add_contract(loader, &compiled, error)) return FAIL_WITHIN(error, "%s", abi);

    ContractDraft *draft = *vector_last(&loader->drafts);
    if (!loader_decode_code(loader, draft, &draft->contract.creation, digits_of(scratch, text), (Skim){0}, error))
        return FAIL_WITHIN(error, "%s", target);
    draft->contract.kind = CONTRACT_CONCRETE;
    return draft->contract.creation.size ||
           FAIL(error, "%s holds no code: an interface or an abstract contract has none", target);
}
