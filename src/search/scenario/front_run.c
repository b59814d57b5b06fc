#include "search/scenario/front_run.h"

#include "oracle/questions.h"
#include "sandbox/attacker/market.h"
#include "sandbox/ledger.h"
#include "search/scenario/moves.h"
#include "subject/tree.h"

enum { LEAST_BITS = 24, SETTLING_TRIES = 128, MONTH = 31 * 24 * 60 * 60 };

static const uint64_t WEI_PER_ETHER = 1000000000000000000;

typedef struct Deposit {
    Call call;
    Transfer payment; // the user's
    Transfer resting; // one by which that reaches a contract, perhaps wrapped: there a donation may count
} Deposit;

// Makes one as a user, and takes it back.
static bool rehearse(Scene *scene, Deposit *deposit) {
    Generator *gen = scene->ex->gen;
    moves_cast_user(scene);
    if (!moves_enter(scene)) return false;
    const Transfers *transfers = ledger_transfers(gen->sandbox);
    const Transfer *payment = transfers_dealings(transfers, scene->sender).payment;
    if (!payment) return false;
    *deposit = (Deposit){scene->last, *payment, *payment};
    size_t seen = 0;
    FOR_EACH (transfer, transfers) {
        bool is_onward = word_equal(transfer->amount, payment->amount) && asset_is_money(transfer->asset) &&
                         sandbox_account(gen->sandbox, transfer->to)->code->bytes.size;
        if (is_onward && one_in(gen, ++seen)) deposit->resting = *transfer;
    }
    tree_drop_recipes(&gen->scratch, &deposit->call, true);
    scene_undo(scene);
    return true;
}

static Call with_amount(Generator *gen, const Deposit *deposit, Word amount) {
    Call call = deposit->call;
    Sequence alone = {&call, 1};
    inputs_list(&gen->inputs, gen->subject, alone, 0, INPUT_VALUE);
    FOR_EACH (input, &gen->inputs)
        if (input->type->kind == ABI_UINT && word_equal(input_get(alone, input), deposit->payment.amount))
            input_set(&gen->scratch, alone, input, amount);
    return call;
}

// As much as the user can pay, and the attacker can outweigh so many times over. It is no dust.
static Word choose_stake(Scene *scene, const Deposit *deposit, Word times) {
    Sandbox *sandbox = scene->ex->sandbox;
    Word stake = deposit->payment.amount;
    Asset asset = deposit->payment.asset;
    if (word_bit_length(stake) < LEAST_BITS)
        stake = asset.standard ? market_unit(sandbox, asset.token) : word_of(WEI_PER_ETHER);
    if (!asset.standard) return stake;
    Word held = market_balance(sandbox, asset.token, scene->sender);
    Word most = word_round_down(word_div(held, word_shl(times, 1)));
    return word_less(most, stake) && !word_is_zero(most) ? most : stake;
}

static bool donate(Scene *scene, const Deposit *deposit, Word gift) {
    Asset asset = deposit->resting.asset;
    Address recipient = deposit->resting.to;
    if (!asset.standard && market_wraps_ether(scene->ex->sandbox, recipient)) {
        asset = asset_of_token(recipient);
        recipient = deposit->resting.from;
    }
    if (asset.standard && !deposit->payment.asset.standard && !moves_wrap_ether(scene, asset.token, gift)) return false;
    return moves_donate(scene, recipient, asset, gift);
}

// Some contracts count a donation only when they are told to, and then over time.
static void let_settle(Scene *scene, Address contract) {
    Generator *gen = scene->ex->gen;
    for (int i = 0; i < SETTLING_TRIES; i++) {
        Target target = RANDOM_ITEM(&gen->random, &gen->catalog->targets);
        const AbiFunction *abi = target.function->abi;
        if (!word_equal(target.address, contract) || !question_may_act(target.function) || abi->inputs->count ||
            abi->mutability == ABI_PAYABLE)
            continue;
        uint32_t wait = scene->wait = MIN(MONTH, gen->subject->rules.max_time_delay);
        scene->wait = scene_act(scene, target, 1) ? wait : 0;
        if (scene->wait) return;
    }
}

void front_run(Scene *scene) {
    static const uint64_t tiny[] = {1, 1, 2, 1001, 1000001};
    Generator *gen = scene->ex->gen;
    Deposit deposit;
    if (!rehearse(scene, &deposit)) return;

    moves_cast_attacker(scene, false);
    if (deposit.payment.asset.standard && market_wraps_ether(gen->sandbox, deposit.payment.asset.token))
        moves_wrap_ether(scene, deposit.payment.asset.token, word_shl(deposit.payment.amount, 2));
    Word amount = word_of(tiny[below(gen, COUNT_OF(tiny))]), stake = choose_stake(scene, &deposit, amount);
    Call first = with_amount(gen, &deposit, amount), victims = with_amount(gen, &deposit, stake);
    first.sender = scene->sender;
    inputs_rename(&gen->scratch, gen->subject, &first, victims.sender, first.sender);
    if (!one_in(gen, 8)) scene_insist(scene, first);
    Word gift = word_add(word_shr(word_mul(stake, amount), below(gen, 2)), word_of(1));
    if (!donate(scene, &deposit, gift) && !deposit.payment.asset.standard) victims.forced_ether = gift;
    if (one_in(gen, 3)) let_settle(scene, victims.target);
    if (scene_run_as_victim(scene, victims)) moves_leave(scene);
}
