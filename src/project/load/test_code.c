// Tells tests and their helpers from the code that they test.
#include "base/file.h"
#include "project/load/loader.h"

// The path starts from the project's root, so the folders around the project say nothing.
static bool is_in_test_folder(Loader *loader, const char *path) {
    static const char *const usual[] = {"/test/", "/tests/", "/mock/", "/mocks/"};
    const char *rooted = arena_printf(&loader->scratch, "/%s", path);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (strstr(rooted, usual[i])) return true;
    const json_t *config = loader->project->forge_config;
    const char *tests = json_string_at(config, "test"), *sources = json_string_at(config, "src");
    if (loader->project->is_hardhat_3 && string_starts_with(path, "project/")) path += strlen("project/");
    return tests && sources && !string_starts_with(sources, tests) &&
           string_starts_with(path, path_join(&loader->scratch, tests, ""));
}

static bool is_among_tests(Loader *loader, const char *name) {
    return string_ends_with(name, ".t.sol") || (loader->folder && is_in_test_folder(loader, name));
}

void loader_mark_test_code(Loader *loader) {
    FOR_EACH (file, &loader->files) (*file)->source.is_among_tests = is_among_tests(loader, (*file)->source.name);
    FOR_EACH (draft, &loader->drafts) {
        Contract *contract = &(*draft)->contract;
        contract->is_test_code = contract_is_test(contract) || is_among_tests(loader, contract->source_name) ||
                                 abi_find_signature(contract->abi.functions, "IS_SCRIPT()");
    }
}
