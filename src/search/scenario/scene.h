// One actor at a time makes plausible calls from wherever the runner is, and mends those that fail, as a person would:
// it approves what is pulled from it, repays what it is lent, waits, and changes what a check objects to.
#pragma once

#include "search/executor.h"

enum { APPROVAL_LIMIT = 24 };

typedef struct Scene {
    Executor *ex;
    Address sender;
    bool is_relayed;
    const Loan *loan; // for the next call that stays
    uint32_t wait;    // likewise
    Call last;        // the latest that stayed, as it ran; its function is null before any
    bool has_run;     // the latest call that was tried, so that the Vm has its record
    struct {
        uint64_t items[APPROVAL_LIMIT];
        size_t count;
    } approvals; // that have been tried
} Scene;

static inline Address scene_caller(const Scene *scene) {
    return scene->is_relayed ? ATTACKER_CONTRACT : scene->sender;
}

// Gives the part to this account, and finds out which tokens it holds.
void scene_cast(Scene *scene, Address sender, bool is_relayed);

// Runs a call once. True if it changed something, and so stays.
bool scene_run(Scene *scene, Call call);
// The same for the actor's call with these words as its arguments. False if there is no such target.
bool scene_run_words(Scene *scene, Address target, uint32_t selector, const Word *words, size_t count);
// The same for a call that the plan is meant to harm, which the oracles then look into.
bool scene_run_as_victim(Scene *scene, Call call);
// Takes back the call that has just stayed.
void scene_undo(Scene *scene);

// Approves whoever tried to pull tokens in the call that has just run. False if there is nobody new.
bool scene_approve(Scene *scene);

// Runs the call, and mends it a few times.
bool scene_insist(Scene *scene, Call call);
// The same for a few plausible calls of the target, until one stays.
bool scene_act(Scene *scene, Target target, unsigned tries);

// Raises one of the last call's amounts, or of those within it, as far as they all still succeed.
void scene_maximise(Scene *scene);
