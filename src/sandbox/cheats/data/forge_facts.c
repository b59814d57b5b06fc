// What forge knows of itself and of chains.
#include <stdio.h>

#include "config/chain_names.h"
#include "sandbox/cheats/data/data.h"
#include "sandbox/cheats/files/variables.h"

// "1.7.1+4072e48705.1778226655.dist", from what `forge --version` prints.
static Status get_version(const Cheat *cheat) {
    char version[64], commit[11], time[24], profile[32];
    const char *answer = cheat_project(cheat)->forge_version_text;
    if (!answer || sscanf(answer, "forge Version: %63s Commit SHA: %10s%*[^(](%23[0-9]) Build Profile: %31s", version,
                          commit, time, profile) != 4)
        return cheat_refuse(cheat, "no forge of version 1 or later is installed");
    return cheat_return_string(cheat, arena_printf(cheat_arena(cheat), "%s+%s.%s.%s", version, commit, time, profile));
}

// Takes "1.2.3", and gives what follows; or null.
static const char *read_version(uint64_t parts[3], const char *text) {
    for (size_t i = 0; i < 3; i++) {
        if (i && *text++ != '.') return NULL;
        size_t digits = strspn(text, "0123456789");
        if (!digits || (digits > 1 && *text == '0')) return NULL;
        parts[i] = strtoull(text, NULL, 10);
        text += digits;
    }
    return text;
}

static Status compare_version(const Cheat *cheat) {
    const char *text = cheat_string(cheat, 0);
    uint64_t own[3], given[3];
    const char *rest = read_version(given, text);
    if (!rest || *rest)
        return cheat_fail(cheat, "invalid version `%s`: %s", text,
                          rest && *rest == '-'   ? "pre-release versions are not supported"
                          : rest && *rest == '+' ? "build metadata is not supported"
                                                 : "it is not MAJOR.MINOR.PATCH");
    Version installed = cheat_project(cheat)->forge_version;
    if (!installed || !read_version(own, version_text(installed).text))
        return cheat_refuse(cheat, "forge is not installed");
    int order = 0;
    for (size_t i = 0; i < 3 && !order; i++) order = (own[i] > given[i]) - (own[i] < given[i]);
    if (cheat->abi->outputs->items->kind == ABI_BOOL) return cheat_return_word(cheat, word_of(order >= 0));
    return cheat_return_word(cheat, order < 0 ? WORD_MAX : word_of((uint64_t)order));
}

static Status get_chain(const Cheat *cheat) {
    Arena *arena = cheat_arena(cheat);
    const Project *project = cheat_project(cheat);
    const char *alias = cheat_type(cheat, 0)->kind == ABI_UINT
                            ? arena_string(arena, word_decimal(cheat_word(cheat, 0)).text)
                            : cheat_string(cheat, 0);
    NamedChain known = chain_called(arena, alias);
    if (!known.name) return cheat_fail(cheat, "invalid chain alias: %s", alias);
    const char *url = environment_endpoint(arena, project, known.name, cheat_variables(cheat), cheat_fault(cheat));
    AbiValue chain =
        CHEAT_TUPLE(cheat, {.bytes = bytes_of_string(known.name)}, {.word = word_of(known.id)},
                    {.bytes = bytes_of_string(url ? known.name : alias)}, {.bytes = bytes_of_string(url ?: "")});
    return cheat_return(cheat, &chain);
}

const CheatRow FORGE_FACT_CHEATS[] = {
    {"getFoundryVersion()(string)", get_version, 0},
    {"foundryVersionCmp(string)(int256)", compare_version, 0},
    {"foundryVersionAtLeast(string)(bool)", compare_version, 0},
    {"getChain(string)((string,uint256,string,string))", get_chain, 0},
    {"getChain(uint256)((string,uint256,string,string))", get_chain, 0},
    {0},
};
