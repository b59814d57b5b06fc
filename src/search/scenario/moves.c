#include "search/scenario/moves.h"

#include "oracle/questions.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/market.h"
#include "sandbox/ledger.h"
#include "search/mutate/plausible.h"
#include "search/mutate/values.h"
#include "subject/tree.h"

enum {
    TARGET_TRIES = 64,
    ACT_TRIES = 6,
    SOURCE_LIMIT = 3,
    WAY_OUT_LIMIT = 6,
    CALLBACK_LIMIT = 3,
};
enum { SELECTOR_DEPOSIT = 0xd0e30db0 };

static const Dealing *dealing_of(const Scene *scene, const Target *target) {
    return &scene->ex->gen->call_stats[target->function->id].dealing;
}

static bool is_open(const Target *target) {
    const AbiFunction *abi = target->function->abi;
    return question_may_act(target->function) || (abi->role == ABI_RECEIVE && target->function->is_declared);
}

// A function that an outsider may have a use for. Null if there is none.
// Half of the time, one that goes on from the last call: it takes what the actor has just got, or is of that contract.
static const Target *any_target(Scene *scene) {
    Generator *gen = scene->ex->gen;
    const Target *any = NULL;
    bool follows = scene->last.function && one_in(gen, 2), moves_assets = one_in(gen, 2);
    for (int i = 0; i < TARGET_TRIES; i++) {
        const Target *target = &RANDOM_ITEM(&gen->random, &gen->catalog->targets);
        const Dealing *dealing = dealing_of(scene, target);
        if (!is_open(target) || (!dealing->has_served && any && !one_in(gen, 3))) continue;
        any = target;
        bool takes_latest =
            gen->means.tokens.count && word_equal(dealing->taken.token, *vector_last(&gen->means.tokens));
        if ((!follows || takes_latest || word_equal(target->address, scene->last.target)) &&
            (!moves_assets || dealing->takes || dealing->gives) && (dealing->has_served || one_in(gen, 3)) &&
            (!dealing->is_source || one_in(gen, 4)))
            break;
    }
    return any;
}

// One that has been seen to take a payment.
static const Target *any_entrance(Scene *scene) {
    const Target *chosen = NULL;
    size_t seen = 0;
    FOR_EACH (target, &scene->ex->gen->catalog->targets)
        if (dealing_of(scene, target)->takes && is_open(target) && one_in(scene->ex->gen, ++seen)) chosen = target;
    return chosen && !one_in(scene->ex->gen, 4) ? chosen : any_target(scene);
}

bool moves_wrap_ether(Scene *scene, Address token, Word amount) {
    Generator *gen = scene->ex->gen;
    Call deposit = question_of_words(&gen->scratch, gen->sandbox, scene->sender, token, SELECTOR_DEPOSIT, NULL, 0);
    deposit.relayed = scene->is_relayed;
    deposit.value = amount;
    if (!deposit.function || !scene_run(scene, deposit)) return false;
    vector_push(&gen->means.tokens, token);
    return true;
}

// A holder sends the user some, or the deployer mints them.
static void ask_for(Scene *scene, Address token) {
    Generator *gen = scene->ex->gen;
    Sandbox *sandbox = gen->sandbox;
    Scene giver = {scene->ex, one_in(gen, 2) ? sandbox->actors->deployer : RANDOM_ITEM(&gen->random, &sandbox->senders),
                   .is_relayed = false};
    if (is_attacker(sandbox->actors, giver.sender)) return;
    Word gift[] = {scene->sender, word_shr(market_balance(sandbox, token, giver.sender), 2)};
    if (word_bit_length(gift[1]) > ETHER_BITS) gift[1] = word_exp(word_of(10), word_of(24));
    bool has_got = !word_is_zero(gift[1]) && scene_run_words(&giver, token, SELECTOR_TRANSFER, gift, 2);
    gift[1] = word_exp(word_of(10), word_of(21));
    for (size_t i = 0; i < gen->catalog->targets.count && !has_got; i++) {
        const Target *target = &gen->catalog->targets.items[i];
        const AbiFunction *abi = target->function->abi;
        if (word_equal(target->address, token) && strcasestr(abi->name, "mint") && abi->inputs->count == 2 &&
            string_starts_with(abi->inputs->canonical, "(address,uint"))
            has_got = scene_run_words(&giver, token, abi->selector, gift, 2);
    }
    if (has_got) vector_push(&gen->means.tokens, token);
}

static void borrow(Scene *scene, Address token) {
    Generator *gen = scene->ex->gen;
    if (!loan_is_available(gen->sandbox) || gen->sandbox->sequence_state.loan_slot ||
        !loan_slot_of(gen->sandbox, token))
        return;
    Word limit = loan_limit(gen->sandbox, token), usual = word_exp(word_of(10), word_of(18 + below(gen, 9)));
    Loan loan = {token, word_round_down(word_less(usual, limit) ? usual : word_shr(limit, below(gen, 4)))};
    if (word_is_zero(loan.amount)) return;
    scene->loan = arena_copy(&gen->scratch, &loan, sizeof loan);
    vector_push(&gen->means.tokens, token);
    vector_push(&gen->means.amounts, loan.amount);
    // It goes to the attacker's own account.
    Scene account = {scene->ex, scene->sender, .loan = scene->loan};
    if (scene->is_relayed &&
        scene_run_words(&account, token, SELECTOR_TRANSFER, (Word[]){ATTACKER_CONTRACT, loan.amount}, 2))
        scene->loan = NULL;
}

// From a faucet, by wrapping ether, as a loan, or for a user, from the others.
static void get_funds(Scene *scene) {
    Generator *gen = scene->ex->gen;
    const Catalog *catalog = gen->catalog;
    size_t sources = 0, count = catalog->targets.count;
    for (size_t i = 0, start = below(gen, count); i < count && sources < SOURCE_LIMIT; i++) {
        Target target = catalog->targets.items[(start + i) % count];
        if (dealing_of(scene, &target)->is_source && is_open(&target) && !one_in(gen, 8))
            sources += scene_act(scene, target, 1) || one_in(gen, 2);
    }
    bool is_attack = is_attacker(gen->sandbox->actors, scene->sender);
    for (size_t i = 0; i < MIN(catalog->tokens.count, SOURCE_LIMIT) && (!gen->means.tokens.count || one_in(gen, 3));
         i++) {
        Address token = RANDOM_ITEM(&gen->random, &catalog->tokens);
        if (LISTS_ADDRESS(&gen->means.tokens, token)) continue;
        if (market_wraps_ether(gen->sandbox, token))
            moves_wrap_ether(scene, token, word_exp(word_of(10), word_of(18 + below(gen, 7))));
        else if (!is_attack)
            ask_for(scene, token);
        else if (!scene->loan)
            borrow(scene, token);
    }
}

void moves_cast_user(Scene *scene) {
    Generator *gen = scene->ex->gen;
    const Actors *actors = gen->sandbox->actors;
    Address user = RANDOM_ITEM(&gen->random, &gen->sandbox->senders);
    scene_cast(scene, is_user(actors, user) ? user : actors->alice, false);
    get_funds(scene);
}

// Its contract starts with less than its account does.
void moves_cast_attacker(Scene *scene, bool is_relayed) {
    Generator *gen = scene->ex->gen;
    bool hands_over = is_relayed && gen->sandbox->catalog.endowments.count && one_in(gen, 2);
    scene_cast(scene, gen->sandbox->actors->attacker, is_relayed && !hands_over);
    if (hands_over) moves_hand_over(scene);
    get_funds(scene);
}

bool moves_enter(Scene *scene) {
    const Target *entrance = any_entrance(scene);
    return entrance && scene_act(scene, *entrance, ACT_TRIES);
}

static bool is_paid(const Scene *scene) {
    Sandbox *sandbox = scene->ex->sandbox;
    return transfers_dealings(ledger_transfers(sandbox), call_actor(&scene->last, sandbox->actors)).receipt;
}

// If the call that has just run has made another approve the attacker, it takes what that one holds.
static bool use_allowance(Scene *scene) {
    Sandbox *sandbox = scene->ex->sandbox;
    const Record *record = &sandbox->vm->record;
    FOR_EACH (log, &record->logs) {
        if (log->topic_count != 3 || !word_equal(log->topics[0], APPROVAL_TOPIC) ||
            is_attacker(sandbox->actors, log->topics[1]) || !is_attacker(sandbox->actors, log->topics[2]))
            continue;
        Address token = record->calls.items[log->call].recipient->address;
        Word words[] = {log->topics[1], log->topics[2], word_at(log->data, 0)};
        Word held = market_balance(sandbox, token, words[0]);
        if (word_less(held, words[2])) words[2] = held;
        Scene spender = {scene->ex, sandbox->actors->attacker, .is_relayed = word_equal(words[1], ATTACKER_CONTRACT)};
        return scene_run_words(&spender, token, SELECTOR_TRANSFER_FROM, words, COUNT_OF(words));
    }
    return false;
}

bool moves_act(Scene *scene) {
    const Target *target = any_target(scene);
    if (!target || !scene_act(scene, *target, ACT_TRIES)) return false;
    if (!use_allowance(scene) && is_paid(scene) && one_in(scene->ex->gen, 3)) scene_maximise(scene);
    return true;
}

// One that has been seen to call its caller, or any contract that it is given.
static const Target *any_caller_back(Scene *scene) {
    const Target *chosen = NULL;
    size_t seen = 0;
    FOR_EACH (target, &scene->ex->gen->catalog->targets) {
        bool calls_back = false;
        FOR_EACH (known, &scene->ex->gen->call_stats[target->function->id].asks)
            calls_back |= known->is_to_caller || word_equal(known->ask.callee, ATTACKER_CONTRACT);
        if (calls_back && !function_only_reads(target->function) && one_in(scene->ex->gen, ++seen)) chosen = target;
    }
    return chosen;
}

// False unless the call that has just run gave the attacker's contract a chance to call.
static bool find_ask(const Scene *scene, Ask *ask) {
    size_t seen = 0;
    FOR_EACH (answered, &scene->ex->sandbox->latest->asks)
        if (scene->has_run && answered->could_call && one_in(scene->ex->gen, ++seen)) *ask = answered->ask;
    return seen;
}

// Runs the outer call with one more call in a reply, at this index. True if that one succeeds, whether or not it is
// undone in the end. The outer call does not stay.
static bool try_within(Scene *scene, Call *outer, Ask ask, size_t index) {
    Generator *gen = scene->ex->gen;
    const Sandbox *sandbox = gen->sandbox;
    const Target *target = any_target(scene);
    if (!target) return false;
    Call longer = *outer, inner = plausible_call(gen, target, scene->sender, true);
    reply_insert(&gen->scratch, call_edit_reply(&gen->scratch, &longer, ask), index, &inner);
    for (int round = 0; round < 2; round++) {
        if (scene_run(scene, longer)) scene_undo(scene);
        const Latest *latest = sandbox->latest;
        if (!scene->has_run || index >= latest->made.count) return false;
        if (sandbox->vm->record.calls.items[latest->made.items[index].record].status == STATUS_SUCCESS) {
            *outer = longer;
            return true;
        }
        if (!scene_approve(scene)) return false;
    }
    return false;
}

bool moves_act_within(Scene *scene) {
    Generator *gen = scene->ex->gen;
    const Target *target = any_caller_back(scene);
    if (!target) return false;
    Target chosen = *target;
    Ask ask = {0};
    Call outer;
    if (one_in(gen, 2) && scene_act(scene, chosen, ACT_TRIES)) {
        outer = scene->last;
        scene_undo(scene);
    } else {
        outer = plausible_call(gen, &chosen, scene->sender, true);
        if (scene_run(scene, outer)) scene_undo(scene);
    }
    if (!find_ask(scene, &ask)) return false;
    FOR_EACH (call, &gen->sandbox->vm->record.calls)
        if (call->depth && !word_is_zero(call->value)) vector_push(&gen->means.amounts, call->value);

    size_t wanted = 1 + below(gen, CALLBACK_LIMIT), added = 0;
    for (size_t tries = wanted * ACT_TRIES; tries-- && added < wanted;) added += try_within(scene, &outer, ask, added);
    if (!scene_insist(scene, outer)) return false;
    if (added && one_in(gen, 2)) scene_maximise(scene);
    return true;
}

bool moves_donate(Scene *scene, Address recipient, Asset asset, Word amount) {
    if (asset.standard) return scene_run_words(scene, asset.token, SELECTOR_TRANSFER, (Word[]){recipient, amount}, 2);
    FOR_EACH (target, &scene->ex->gen->catalog->targets)
        if (word_equal(target->address, recipient) && target->function->abi->role >= ABI_FALLBACK &&
            target->function->abi->mutability == ABI_PAYABLE)
            return scene_run(scene,
                             (Call){target->function, recipient, scene->sender, amount, .relayed = scene->is_relayed});
    return false;
}

void moves_hand_over(Scene *scene) {
    Generator *gen = scene->ex->gen;
    Address other = scene->is_relayed ? scene->sender : ATTACKER_CONTRACT;
    for (size_t i = 0, count = gen->means.tokens.count; i < count; i++) {
        Address token = gen->means.tokens.items[i];
        Word held = market_balance(gen->sandbox, token, scene_caller(scene));
        if (!word_is_zero(held)) moves_donate(scene, other, asset_of_token(token), held);
    }
    scene_cast(scene, scene->sender, !scene->is_relayed);
}

void moves_leave(Scene *scene) {
    Generator *gen = scene->ex->gen;
    const Targets *targets = &gen->catalog->targets;
    if (one_in(gen, 3)) scene->wait = values_delay(gen, gen->subject->rules.max_time_delay);
    size_t count = targets->count, tried = 0;
    for (size_t i = 0, start = below(gen, count); i < count + count / 2 && tried < WAY_OUT_LIMIT; i++) {
        Target target = targets->items[(start + i) % count];
        const Dealing *dealing = dealing_of(scene, &target);
        bool is_way_in = dealing->takes && !LISTS_ADDRESS(&gen->means.tokens, dealing->taken.token);
        if (!dealing->gives || !is_open(&target) || (dealing->takes && one_in(gen, 2)) || is_way_in) continue;
        tried++;
        if (scene_act(scene, target, ACT_TRIES / 2) && is_paid(scene) && !one_in(gen, 4)) scene_maximise(scene);
    }
}
