// Forks of real chains. A suite may create any number, but it runs on one: the last that its set-up selects before it
// uses a contract from there.
#include "project/environment.h"
#include "sandbox/cheats/cheat.h"

enum { AND_SELECT = 1, BY_ID = 1 };

static Status fail_with(const Cheat *cheat, Error *error) {
    Status status = cheat_fail(cheat, "%s", error_message(error));
    error_free(error);
    return status;
}

static Status move_to(const Cheat *cheat, Chain *chain) {
    Sandbox *sandbox = cheat->sandbox;
    if (chain != sandbox->overlay.chain && (sandbox->genesis.is_reached || sandbox->overlay.has_code)) {
        sandbox->latest->cheats.met_unknown = true;
        sandbox->cheats.unknown = "for a change of fork after set-up, or after a forked contract has been used";
        return cheat_fail(cheat, "assay runs a suite on one fork, which set-up must select before it uses any");
    }
    *cheat_change_block(cheat) = chain_header(chain)->block;
    if (chain != sandbox->overlay.chain) overlay_attach(&sandbox->overlay, cheat->vm, chain);
    return STATUS_SUCCESS;
}

// The fork that the sandbox starts on is the first.
static size_t id_of(const Cheat *cheat, Chain *chain) {
    CheatState *state = cheat->state;
    if (!state->forks.count && cheat->sandbox->overlay.chain) vector_push(&state->forks, cheat->sandbox->overlay.chain);
    size_t id = 0;
    while (id < state->forks.count && state->forks.items[id] != chain) id++;
    if (id == state->forks.count && chain) vector_push(&state->forks, chain);
    return id;
}

static Status create_fork(const Cheat *cheat) {
    const Project *project = cheat->sandbox->subject->project;
    Error error = {0};
    ChainRequest request = {environment_endpoint(&cheat->frame->arena, project, cheat_string(cheat, 0), &error),
                            cheat_argument_count(cheat) > 1 ? word_clamp(cheat_word(cheat, 1)) : 0};
    Chain *chain = request.url ? chains_open(project->chains, request, &error) : NULL;
    if (!chain) return fail_with(cheat, &error);
    size_t id = id_of(cheat, chain);
    if (cheat->variant == AND_SELECT && move_to(cheat, chain) != STATUS_SUCCESS) return STATUS_REVERT;
    return cheat_return_word(cheat, word_of(id));
}

// The one that the first argument names, or the active one. Null if there is none.
static Chain **fork_of(const Cheat *cheat, bool is_named) {
    size_t id = id_of(cheat, cheat->sandbox->overlay.chain);
    if (is_named) id = word_clamp(cheat_word(cheat, 0));
    return id < cheat->state->forks.count ? &cheat->state->forks.items[id] : NULL;
}

static Status select_fork(const Cheat *cheat) {
    Chain **fork = fork_of(cheat, true);
    if (!fork) return cheat_fail(cheat, "there is no such fork");
    return *fork == cheat->sandbox->overlay.chain ? STATUS_SUCCESS : move_to(cheat, *fork);
}

static Status active_fork(const Cheat *cheat) {
    Chain **fork = fork_of(cheat, false);
    return fork ? cheat_return_word(cheat, word_of((uint64_t)(fork - cheat->state->forks.items)))
                : cheat_fail(cheat, "no active fork");
}

static Status roll_fork(const Cheat *cheat) {
    Chain **fork = fork_of(cheat, cheat->variant == BY_ID);
    if (!fork) return cheat_fail(cheat, "there is no such fork");
    Error error = {0};
    uint64_t block = word_clamp(cheat_word(cheat, cheat_argument_count(cheat) - 1));
    Chain *rolled = chains_reopen(cheat->sandbox->subject->project->chains, *fork, block, &error);
    if (!rolled) return fail_with(cheat, &error);
    if (*fork == cheat->sandbox->overlay.chain && move_to(cheat, rolled) != STATUS_SUCCESS) return STATUS_REVERT;
    *fork = rolled;
    return STATUS_SUCCESS;
}

static Status rpc_url(const Cheat *cheat) {
    Error error = {0};
    const char *url =
        environment_endpoint(&cheat->frame->arena, cheat->sandbox->subject->project, cheat_string(cheat, 0), &error);
    return url ? cheat_return_bytes(cheat, bytes_of_string(url)) : fail_with(cheat, &error);
}

// On one fork, every account persists.
static Status make_persistent(const Cheat *cheat UNUSED) {
    return STATUS_SUCCESS;
}

const CheatRow FORK_CHEATS[] = {
    {"createFork(string)(uint256)", create_fork, 0},
    {"createFork(string,uint256)(uint256)", create_fork, 0},
    {"createSelectFork(string)(uint256)", create_fork, AND_SELECT},
    {"createSelectFork(string,uint256)(uint256)", create_fork, AND_SELECT},
    {"selectFork(uint256)", select_fork, 0},
    {"activeFork()(uint256)", active_fork, 0},
    {"rollFork(uint256)", roll_fork, 0},
    {"rollFork(uint256,uint256)", roll_fork, BY_ID},
    {"rpcUrl(string)(string)", rpc_url, 0},
    {"makePersistent(address)", make_persistent, 0},
    {"makePersistent(address,address)", make_persistent, 0},
    {"makePersistent(address,address,address)", make_persistent, 0},
    {"makePersistent(address[])", make_persistent, 0},
    {0},
};
