#include "flow_builds.h"

#include "base/memory.h"
#include "project/solidity/compiler.h"

static const struct {
    const char *description;
    bool is_old, optimises, is_via_ir;
} ways[] = {
    {"old", true, false, false},      {"old, optimised", true, true, false},
    {"current", false, false, false}, {"current, optimised", false, true, false},
    {"via IR", false, false, true},   {"via IR, optimised", false, true, true},
};

static char *compiler_input(const char *source, bool optimises, bool is_via_ir) {
    json_t *settings = json_pack("{s{sb}s{s{s[s]}}}", "optimizer", "enabled", optimises, "outputSelection", "*", "*",
                                 "evm.deployedBytecode.object");
    if (is_via_ir) json_object_set_new(settings, "viaIR", json_true());
    json_t *input = json_pack("{sss{s{ss}}so}", "language", "Solidity", "sources", "A.sol", "content", source,
                              "settings", settings);
    char *text = memory_checked(json_dumps(input, JSON_COMPACT));
    json_decref(input);
    return text;
}

void for_each_build(const char *common, const char *old, const char *current, void (*check)(Build *build)) {
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        Build build = {.description = ways[i].description};
        Arena *arena = &build.arena;
        Error error = {0};
        Compiler compiler;
        Skim output = {0};
        const char *version = ways[i].is_old ? "0.4.25" : "0.8.28";
        const char *source = arena_printf(arena, "%s\n%s", common, ways[i].is_old ? old : current);
        char *input = compiler_input(source, ways[i].optimises, ways[i].is_via_ir);
        Strings ranges = {&version, 1};
        bool has_compiler = compiler_find_own(arena, &compiler, ranges, "/", TRUST_NONE) ||
                            compiler_find_installed(arena, &compiler, ranges) ||
                            compiler_install(arena, &compiler, ranges, &error);
        if (!has_compiler || !compiler_run(arena, &output, &compiler, input, "A.sol", NULL, &error))
            fail_msg("%s", error_message(&error));
        free(input);
        FOR_EACH_MEMBER (file, skim_at(output, "contracts")) build.contracts = file.value;
        if (!build.contracts.size) fail_msg("%s: %.*s", build.description, (int)output.size, output.data);
        check(&build);
        arena_free(arena);
    }
}

Bytes build_runtime(Build *build, const char *contract) {
    const char *hex = skim_string_at(&build->arena, skim_at(build->contracts, contract), "evm.deployedBytecode.object");
    Bytes runtime = {0};
    assert_true(hex && bytes_from_hex(&build->arena, &runtime, hex));
    return runtime;
}
