#include "search/scenario/scenarios.h"

#include "oracle/questions.h"
#include "sandbox/attacker/market.h"
#include "sandbox/ledger.h"
#include "search/execute.h"
#include "search/mutate/examples.h"
#include "search/mutate/values.h"
#include "search/scenario/moves.h"
#include "subject/tree.h"

enum {
    SYSTEM_SHARE = 2, // one part in this many of the work, where there are several contracts
    SINGLE_SHARE = 12,
    DOUBT_LIMIT = 2, // by which that is divided, in time, while they find nothing
    WORK_PER_DOUBT = 20000000,
    STEP_WORK = 512,
    MOVE_LIMIT = 4,
    ENTRY_TRIES = 6,
    PREFIX_LIMIT = 12,
};

bool scenarios_are_due(const Scenarios *s, const Executor *ex) {
    if (!ex->subject->rules.has_attacker || !is_on(ex->gen, USE_SCENARIOS)) return false;
    uint64_t share = ex->sandbox->catalog.instances.count > 1 ? SYSTEM_SHARE : SINGLE_SHARE;
    return s->work * share * MIN(1 + (s->work - s->work_at_last_news) / WORK_PER_DOUBT, DOUBT_LIMIT) < ex->work;
}

static void cast_user(Scene *scene) {
    Generator *gen = scene->ex->gen;
    const Actors *actors = gen->sandbox->actors;
    Address user = RANDOM_ITEM(&gen->random, &gen->sandbox->senders);
    scene_cast(scene, is_user(actors, user) ? user : actors->alice, false);
    moves_get_funds(scene);
}

// Its contract starts with less than its account does.
static void cast_attacker(Scene *scene, bool is_relayed) {
    Generator *gen = scene->ex->gen;
    bool hands_over = is_relayed && gen->sandbox->catalog.endowments.count && one_in(gen, 2);
    scene_cast(scene, gen->sandbox->actors->attacker, is_relayed && !hands_over);
    if (hands_over) moves_hand_over(scene);
    moves_get_funds(scene);
}

static bool enter(Scene *scene) {
    const Target *entrance = moves_any_entrance(scene);
    return entrance && scene_act(scene, *entrance, ENTRY_TRIES);
}

static void donate_some(Scene *scene) {
    Generator *gen = scene->ex->gen;
    if (!gen->means.tokens.count) return;
    Address token = RANDOM_ITEM(&gen->random, &gen->means.tokens);
    Address recipient = RANDOM_ITEM(&gen->random, &gen->sandbox->catalog.targets).address;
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
        cast_user(scene);
        if (enter(scene) && one_in(gen, 3)) moves_act(scene);
    }
    Call overheard = scene->last;
    cast_attacker(scene, one_in(gen, 2));
    if (one_in(gen, 2)) enter(scene);
    for (uint64_t moves = 1 + below(gen, MOVE_LIMIT); moves--;) make_any_move(scene, &overheard);
    moves_leave(scene);
}

// The attacker goes ahead of a user's deposit, with a tiny one and a donation.
static void front_run(Scene *scene) {
    static const uint64_t tiny[] = {1, 1, 2, 1001, 1000001};
    Generator *gen = scene->ex->gen;
    Sandbox *sandbox = gen->sandbox;
    cast_user(scene);
    const Transfer *paid = enter(scene) ? transfers_dealings(ledger_transfers(sandbox), scene->sender).payment : NULL;
    if (!paid) return;
    Transfer payment = *paid;
    Call deposit = scene->last;
    tree_drop_recipes(&gen->scratch, &deposit, true);
    scene_undo(scene);

    cast_attacker(scene, false);
    Call first = deposit;
    first.sender = scene->sender;
    inputs_rename(&gen->scratch, gen->subject, &first, deposit.sender, first.sender);
    Word amount = word_of(tiny[below(gen, COUNT_OF(tiny))]);
    inputs_list(&gen->inputs, gen->subject, (Sequence){&first, 1}, 0, INPUT_VALUE);
    FOR_EACH (input, &gen->inputs)
        if (input->type->kind == ABI_UINT && word_equal(input_get((Sequence){&first, 1}, input), payment.amount))
            input_set(&gen->scratch, (Sequence){&first, 1}, input, amount);
    if (!one_in(gen, 8)) scene_insist(scene, first);
    Word gift = word_add(word_shr(word_mul(payment.amount, amount), below(gen, 2)), word_of(1));
    if (!moves_donate(scene, payment.to, payment.asset, gift) && !payment.asset.standard) deposit.forced_ether = gift;
    if (scene_run(scene, deposit)) moves_leave(scene);
}

// The attacker sends the least that it can to a contract, just before a call of it that has worked.
static void jam(Scene *scene) {
    Generator *gen = scene->ex->gen;
    bool is_users = one_in(gen, 2);
    cast_attacker(scene, false);
    if (!gen->means.tokens.count) return;
    Asset asset = asset_of_token(RANDOM_ITEM(&gen->random, &gen->means.tokens));
    Scene other = {.ex = scene->ex};
    if (is_users)
        cast_user(&other);
    else
        scene_cast(&other, scene->sender, true);
    if (!moves_act(&other)) return;
    scene_undo(&other);
    if (moves_donate(scene, other.last.target, asset, word_of(1))) scene_run(&other, other.last);
}

// A user by itself, at times with the same deposit twice.
static void use(Scene *scene) {
    Generator *gen = scene->ex->gen;
    cast_user(scene);
    if (enter(scene) && one_in(gen, 3)) {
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
    Sequence start = RANDOM_ITEM(&gen->random, &ex->corpus.queue)->sequence;
    size_t fixed = deployment_count(gen);
    if (start.count > fixed + PREFIX_LIMIT || !one_in(gen, 3)) start.count = fixed;
    execute_afresh(ex, start);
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
    for (uint64_t end = start + STEP_WORK * ex->pace; executor_has_work(ex, end); ex->work++)
        if (set_stage(ex)) SCENARIOS[below(ex->gen, COUNT_OF(SCENARIOS))](&(Scene){.ex = ex});
    s->work += ex->work - start;
    if (ex->results.effort.stages[STAGE_SCENARIOS].branches > news) s->work_at_last_news = s->work;
}
