#include "search/scenario/scenarios.h"

#include "sandbox/attacker/market.h"
#include "search/execute.h"
#include "search/mutate/values.h"
#include "search/scenario/front_run.h"
#include "search/scenario/moves.h"
#include "subject/tree.h"

enum {
    SYSTEM_SHARE = 2, // one part in this many of the work, where several contracts deal in assets
    SINGLE_SHARE = 12,
    DOUBT_LIMIT = 2, // by which that is divided, in time, while they find nothing
    WORK_PER_DOUBT = 20000000,
    STEP_WORK = 512,
    MOVE_LIMIT = 4,
    PREFIX_LIMIT = 12,
};

static bool moves_assets(const Executor *ex) {
    FOR_EACH (target, &ex->sandbox->catalog.targets) {
        const Dealing *dealing = &ex->gen->call_stats[target->function->id].dealing;
        if (dealing->takes || dealing->gives) return true;
    }
    return ex->sandbox->catalog.tokens.count;
}

bool scenarios_are_due(const Scenarios *s, const Executor *ex) {
    if (!ex->subject->rules.has_attacker || !is_on(ex->gen, USE_SCENARIOS)) return false;
    uint64_t share = ex->sandbox->catalog.instances.count > 1 && moves_assets(ex) ? SYSTEM_SHARE : SINGLE_SHARE;
    uint64_t doubt = MIN(1 + (s->work - s->work_at_last_news) / WORK_PER_DOUBT, DOUBT_LIMIT);
    return (s->work + STEP_WORK) * share * doubt < ex->work;
}

static void donate_some(Scene *scene) {
    Generator *gen = scene->ex->gen;
    if (!gen->means.tokens.count) return;
    Address token = RANDOM_ITEM(&gen->random, &gen->means.tokens);
    Address recipient = RANDOM_ITEM(&gen->random, &gen->catalog->targets).address;
    Word held = market_balance(gen->sandbox, token, scene_caller(scene));
    moves_donate(scene, recipient, asset_of_token(token), word_shr(held, below(gen, 4)));
}

// The attacker sends another's call again, with its signature as it was.
static void copy(Scene *scene, Call call) {
    tree_drop_recipes(&scene->ex->gen->scratch, &call, false);
    scene_insist(
        scene, (Call){call.function, call.target, scene->sender, call.value, call.data, .relayed = scene->is_relayed});
}

static void make_any_move(Scene *scene, const Call *overheard) {
    Generator *gen = scene->ex->gen;
    uint64_t lot = below(gen, 16);
    if (lot == 0)
        donate_some(scene);
    else if (lot == 1)
        moves_hand_over(scene);
    else if (lot == 2)
        scene->wait = values_delay(gen, gen->subject->rules.max_time_delay);
    else if (lot == 3 && overheard->function)
        copy(scene, *overheard);
    else if (lot > 9 || !scene->is_relayed || !moves_act_within(scene))
        moves_act(scene);
}

static void attack(Scene *scene) {
    Generator *gen = scene->ex->gen;
    if (one_in(gen, 2)) {
        moves_cast_user(scene);
        if (moves_enter(scene) && one_in(gen, 3)) moves_act(scene);
    }
    Call overheard = scene->last;
    moves_cast_attacker(scene, one_in(gen, 2));
    if (one_in(gen, 2)) moves_enter(scene);
    for (uint64_t moves = 1 + below(gen, MOVE_LIMIT); moves--;) make_any_move(scene, &overheard);
    moves_leave(scene);
}

// The attacker sends the least that it can to a contract, just before a call of it that has worked.
static void jam(Scene *scene) {
    Generator *gen = scene->ex->gen;
    bool is_users = one_in(gen, 2);
    moves_cast_attacker(scene, false);
    if (!gen->means.tokens.count) return;
    Asset asset = asset_of_token(RANDOM_ITEM(&gen->random, &gen->means.tokens));
    Scene other = {.ex = scene->ex};
    if (is_users)
        moves_cast_user(&other);
    else
        scene_cast(&other, scene->sender, true);
    if (!moves_act(&other)) return;
    scene_undo(&other);
    if (moves_donate(scene, other.last.target, asset, word_of(1))) scene_run_as_victim(&other, other.last);
}

// A user by itself, at times with the same deposit twice.
static void use(Scene *scene) {
    Generator *gen = scene->ex->gen;
    moves_cast_user(scene);
    if (moves_enter(scene) && one_in(gen, 3)) {
        Call again = scene->last;
        tree_drop_recipes(&gen->scratch, &again, true);
        scene_run(scene, again);
    }
    for (uint64_t moves = below(gen, MOVE_LIMIT); moves--;) moves_act(scene);
    moves_leave(scene);
}

// From the deployments, or from where a short entry ends, unless nothing could be found from there.
static bool set_stage(Executor *ex) {
    Generator *gen = ex->gen;
    const CorpusEntry *entry = RANDOM_ITEM(&gen->random, &ex->corpus.queue);
    size_t fixed = deployment_count(gen);
    execute_from(ex, entry);
    Sequence start = entry->rest.count <= PREFIX_LIMIT && one_in(gen, 3) ? corpus_sequence(&gen->scratch, entry)
                                                                         : entry->opening->calls;
    if (ex->runner.calls.count < start.count && !execute_sequence(ex, start)) return false;
    const SequenceState *state = &ex->sandbox->sequence_state;
    if (state->attacker_is_named || state->assumptions & ~ASSUME_LOAN || kinds_any(state->spent))
        runner_truncate(&ex->runner, fixed);
    gen->means.amounts.count = gen->means.ids.count = 0;
    return true;
}

void scenarios_step(Scenarios *s, Executor *ex) {
    static void (*const SCENARIOS[])(Scene *) = {attack, attack, attack,    attack, attack,
                                                 attack, attack, front_run, jam,    use};
    uint64_t start = ex->work, news = ex->results.effort.stages[STAGE_SCENARIOS].branches;
    ex->guess = GUESS_BLIND;
    for (uint64_t end = start + STEP_WORK * ex->pace; executor_has_work(ex, end); ex->work++)
        if (set_stage(ex)) SCENARIOS[below(ex->gen, COUNT_OF(SCENARIOS))](&(Scene){.ex = ex});
    ex->guess = GUESS_NONE;
    s->work += ex->work - start;
    if (ex->results.effort.stages[STAGE_SCENARIOS].branches > news) s->work_at_last_news = s->work;
}
