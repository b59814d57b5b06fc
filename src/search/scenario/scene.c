#include "search/scenario/scene.h"

#include "oracle/questions.h"
#include "sandbox/attacker/market.h"
#include "sandbox/ledger.h"
#include "sandbox/recipes.h"
#include "sandbox/targets.h"
#include "search/execute.h"
#include "search/mutate/operands.h"
#include "search/mutate/plausible.h"
#include "search/stages/aiming.h"
#include "subject/tree.h"

enum { ASKED_TOKEN_LIMIT = 8, MENDING_LIMIT = 5, ID_LIMIT = 1 << 16, MOST_BITS = 160 };

void scene_cast(Scene *scene, Address sender, bool is_relayed) {
    Executor *ex = scene->ex;
    const Catalog *catalog = ex->gen->catalog;
    scene->sender = sender;
    scene->is_relayed = is_relayed;
    ex->gen->means.tokens.count = 0;
    for (size_t i = 0, start = below(ex->gen, catalog->tokens.count); i < MIN(catalog->tokens.count, ASKED_TOKEN_LIMIT);
         i++, ex->work++) {
        Address token = catalog->tokens.items[(start + i) % catalog->tokens.count];
        if (!word_is_zero(market_balance(ex->sandbox, token, scene_caller(scene))))
            vector_push(&ex->gen->means.tokens, token);
    }
}

static void take_note(Scene *scene) {
    Sandbox *sandbox = scene->ex->sandbox;
    Means *means = &scene->ex->gen->means;
    const Transfers *transfers = ledger_transfers(sandbox);
    Address actor = call_actor(&scene->last, sandbox->actors);
    FOR_EACH (transfer, transfers) {
        bool gets = word_equal(transfer->to, actor);
        if (!gets && !word_equal(transfer->from, actor)) continue;
        if (!asset_is_money(transfer->asset)) vector_push(&means->ids, transfer->asset.id);
        if (transfer->asset.standard != STANDARD_ERC721) vector_push(&means->amounts, transfer->amount);
        if (gets && transfer->asset.standard == STANDARD_ERC20) vector_push(&means->tokens, transfer->asset.token);
    }
    Bytes output = scene->ex->watch.outcome.output;
    Word result = word_at(output, 0);
    const AbiType *outputs = scene->last.function->abi->outputs;
    if (!output.size || !outputs->count || outputs->items->kind == ABI_BOOL) return;
    vector_push(word_clamp(result) < ID_LIMIT || word_bit_length(result) > MOST_BITS ? &means->ids : &means->amounts,
                result);
}

// True if the call changed something. It becomes the call as it ran, with its recipes worked out.
static bool run(Scene *scene, Call *call, bool is_logged) {
    Executor *ex = scene->ex;
    if (scene->loan && is_attacker(ex->sandbox->actors, call->sender)) call->loan = scene->loan;
    call->time_delay = MAX(call->time_delay, scene->wait);
    call->block_delay = call->time_delay ? call->time_delay / BLOCK_TIME + 1 : 0;
    uint64_t calls = ex->results.calls;
    bool stays = !executor_is_done(ex) && (is_logged ? execute_call_logged : execute_call)(ex, call);
    scene->has_run = ex->results.calls > calls;
    if (scene->has_run && recipes_are_in(call)) *call = call_copy(&ex->gen->scratch, ex->sandbox->latest->call);
    if (!stays) return false;
    scene->last = *call;
    if (call->loan) scene->loan = NULL;
    scene->wait = 0;
    return true;
}

bool scene_run(Scene *scene, Call call) {
    bool stays = run(scene, &call, false);
    if (stays) take_note(scene);
    return stays;
}

bool scene_run_words(Scene *scene, Address target, uint32_t selector, const Word *words, size_t count) {
    Call call =
        question_of_words(&scene->ex->gen->scratch, scene->ex->sandbox, scene->sender, target, selector, words, count);
    call.relayed = scene->is_relayed;
    return call.function && scene_run(scene, call);
}

bool scene_run_as_victim(Scene *scene, Call call) {
    scene->ex->guess = GUESS_PLANNED;
    bool stays = scene_run(scene, call);
    scene->ex->guess = GUESS_BLIND;
    return stays;
}

void scene_undo(Scene *scene) {
    Runner *runner = &scene->ex->runner;
    if (scene->last.loan) scene->loan = scene->last.loan;
    runner_truncate(runner, runner->calls.count - 1);
}

static bool needs_approval(uint32_t selector) {
    return selector_pulls_tokens(selector) || selector == SELECTOR_ALLOWANCE || selector == SELECTOR_BURN_FROM ||
           selector == SELECTOR_IS_APPROVED_FOR_ALL;
}

bool scene_approve(Scene *scene) {
    const Sandbox *sandbox = scene->ex->sandbox;
    const Record *record = &sandbox->vm->record;
    for (size_t i = scene->has_run ? record->calls.count : 1; --i && scene->approvals.count < APPROVAL_LIMIT;) {
        const CallRecord *call = &record->calls.items[i];
        if (!needs_approval(call->selector) || call->sender->native || !opcode_is_call(call->opcode)) continue;
        Address token = call->recipient->address, spender = call->sender->address;
        uint64_t key = hash_mix(hash_mix(word_hash(token), word_hash(spender)), word_hash(scene_caller(scene)));
        bool is_new = true;
        FOR_EACH (tried, &scene->approvals) is_new &= *tried != key;
        if (!is_new) continue;
        scene->approvals.items[scene->approvals.count++] = key;
        uint32_t wait = scene->wait;
        scene->wait = 0;
        bool is_nft = targets_find(sandbox, token, SELECTOR_APPROVE_ALL);
        bool approves = scene_run_words(scene, token, is_nft ? SELECTOR_APPROVE_ALL : SELECTOR_APPROVE,
                                        (Word[]){spender, is_nft ? word_of(1) : WORD_MAX}, 2);
        scene->wait = wait;
        return approves;
    }
    return false;
}

// Has the attacker's contract send back, when it is called, the tokens that it has just got, with a fee; or some
// others.
static bool add_repayment(Scene *scene, Call *call) {
    static const uint64_t per_myriad[] = {10000, 10005, 10009, 10031, 10100};
    Generator *gen = scene->ex->gen;
    const Sandbox *sandbox = scene->ex->sandbox;
    const Record *record = &sandbox->vm->record;
    const Answered *ask = sandbox->latest->asks.count ? vector_last(&sandbox->latest->asks) : NULL;
    const CallRecord *callback = NULL;
    FOR_EACH (inner, &record->calls)
        if (inner->depth && inner->recipient && inner->recipient->native == NATIVE_ATTACKER) callback = inner;
    if (!ask || !ask->could_call || !callback || tree_size(call) > 2) return false;

    Address token = gen->means.tokens.count ? RANDOM_ITEM(&gen->random, &gen->means.tokens) : word_of(0);
    Word words[] = {callback->sender->address,
                    gen->means.amounts.count ? *vector_last(&gen->means.amounts) : word_of(1)};
    bool was_lent = false;
    FOR_EACH (log, &record->logs) {
        if (log->topic_count != 3 || !word_equal(log->topics[0], TRANSFER_TOPIC) ||
            !word_equal(log->topics[2], ATTACKER_CONTRACT) || (gen->means.tokens.count && one_in(gen, 4)))
            continue;
        token = record->calls.items[log->call].recipient->address;
        words[1] = word_mul_div(word_at(log->data, 0), word_of(per_myriad[below(gen, COUNT_OF(per_myriad))]),
                                word_of(*per_myriad));
        was_lent = true;
    }
    Call repayment =
        question_of_words(&gen->scratch, sandbox, sandbox->actors->attacker, token, SELECTOR_TRANSFER, words, 2);
    if (!repayment.function) return false;
    repayment.relayed = true;
    Recipe share = {
        RECIPE_VIEW,      WORD_SIZE,
        WORD_BITS,        WHOLE_SHARE >> below(gen, 4),
        .account = token, .query = market_encode(&gen->scratch, SELECTOR_BALANCE_OF, &ATTACKER_CONTRACT, 1)};
    if (!was_lent) repayment.recipes = (Recipes){arena_copy(&gen->scratch, &share, sizeof share), 1};
    Reply *reply = call_edit_reply(&gen->scratch, call, ask->ask);
    reply_insert(&gen->scratch, reply, reply->calls.count, &repayment);
    return true;
}

static bool mend(Scene *scene, Call *call) {
    Executor *ex = scene->ex;
    if (!scene->has_run || !ex->has_failed) return false;
    Call changed = *call;
    const Comparison *check = ex->before_failure && is_on(ex->gen, USE_OPERANDS) ? aiming_failed_check(ex) : NULL;
    bool is_changed = (one_in(ex->gen, 2) && add_repayment(scene, &changed)) ||
                      (check && operands_copy_to_next(ex->gen, &changed, check));
    if (scene_approve(scene)) return true;
    *call = changed;
    return is_changed;
}

bool scene_insist(Scene *scene, Call call) {
    for (int round = 0; !run(scene, &call, true); round++)
        if (round == MENDING_LIMIT || !mend(scene, &call)) return false;
    take_note(scene);
    return true;
}

bool scene_act(Scene *scene, Target target, unsigned tries) {
    const AbiFunction *abi = target.function->abi;
    if (!abi->inputs->count && abi->mutability != ABI_PAYABLE) tries = 1;
    while (tries--)
        if (scene_insist(scene, plausible_call(scene->ex->gen, &target, scene->sender, scene->is_relayed))) return true;
    return false;
}

static size_t count_inner_successes(const Sandbox *sandbox) {
    size_t count = 0;
    FOR_EACH (made, &sandbox->latest->made) count += !sandbox->vm->record.calls.items[made->record].undone;
    return count;
}

static bool succeeds_with(Scene *scene, Call call, const Input *input, Word amount, size_t inner) {
    if (!input_set(&scene->ex->gen->scratch, (Sequence){&call, 1}, input, amount) || !run(scene, &call, false))
        return false;
    bool succeeds = count_inner_successes(scene->ex->sandbox) >= inner;
    scene_undo(scene);
    return succeeds;
}

// The size first, and then the digits.
static Word find_largest(Scene *scene, Call call, const Input *input, size_t inner) {
    Word low = input_get((Sequence){&call, 1}, input);
    unsigned works = word_bit_length(low), fails = MIN(input->type->bits, MOST_BITS) + 1;
    for (unsigned bits = works + 1; works + 1 < fails; bits = (works + fails) / 2) {
        Word amount = word_shl(word_of(1), bits - 1);
        bool succeeds = succeeds_with(scene, call, input, amount, inner);
        *(succeeds ? &works : &fails) = bits;
        if (succeeds) low = amount;
    }
    Word high = word_shl(word_of(1), fails - 1);
    for (int digits = one_in(scene->ex->gen, 3) ? 32 : 6; digits-- && word_less(word_add(low, word_of(1)), high);) {
        Word middle = word_shr(word_add(low, high), 1);
        *(succeeds_with(scene, call, input, middle, inner) ? &low : &high) = middle;
    }
    return low;
}

void scene_maximise(Scene *scene) {
    Generator *gen = scene->ex->gen;
    Call call = scene->last;
    size_t inner = count_inner_successes(gen->sandbox), seen = 0;
    Input chosen = {0};
    inputs_list(&gen->inputs, gen->subject, (Sequence){&call, 1}, 0, INPUT_VALUE);
    FOR_EACH (input, &gen->inputs) {
        unsigned bits = word_bit_length(input_get((Sequence){&call, 1}, input));
        bool is_amount = input->kind == INPUT_ARGUMENT && input->type->kind == ABI_UINT &&
                         input->type->bits >= LEAST_AMOUNT_BITS && bits && bits < MOST_BITS;
        if (is_amount && (input->node + 1 == tree_size(&call) || !seen) && one_in(gen, ++seen)) chosen = *input;
    }
    if (!chosen.type) return;
    scene_undo(scene);
    input_set(&gen->scratch, (Sequence){&call, 1}, &chosen, find_largest(scene, call, &chosen, inner));
    scene_run(scene, call);
}
