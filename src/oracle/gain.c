#include "oracle/gain.h"

#include "oracle/interest.h"
#include "oracle/sites.h"
#include "oracle/stake.h"
#include "oracle/trading.h"
#include "oracle/trust.h"
#include "sandbox/ledger.h"
#include "subject/input.h"

enum { THROWS = 32, DUST = 1000 };

static size_t deployment_count(const Trial *trial) {
    return trial->sandbox->subject->deployed.count;
}

void gain_suspect(Watch *watch, Kind kind, uint64_t site, size_t index, Word amount) {
    bool has_acted = false, is_answered = false;
    FOR_EACH (call, &watch->runner->calls) {
        has_acted |= is_attacker(watch->sandbox->actors, call->sender);
        is_answered |= has_acted && !is_attacker(watch->sandbox->actors, call->sender);
    }
    watch_suspect(watch, kind, hash_mix(site, is_answered), index);
    watch_note_harm(watch, amount);
}

// True if the variant too leaves the attacker ahead, by more than ordinary trading or a user's mistake.
// Its calls need not all succeed.
static bool gains_in(Trial *trial, Sequence variant, HasGained *has_gained) {
    experiment_run(trial, variant, variant.count - 1);
    return has_gained(trial->sandbox) && !(trial->sandbox->sequence_state.assumptions & ASSUME_DONATION) &&
           !trading_review(trial->runner, variant).is_ordinary;
}

// The sequence with the others' calls from this one on moved ahead of the attacker's. Those keep their times.
typedef struct Reordered {
    Sequence sequence;
    size_t others_end; // `from` if none was moved
} Reordered;

static bool is_others(const Trial *trial, const Call *call) {
    return !is_attacker(trial->sandbox->actors, call->sender);
}

// An owner's call without arguments or ether only starts the next phase, which comes sooner or later.
static bool is_others_choice(const Trial *trial, const Call *call) {
    return is_others(trial, call) && (!is_privileged(trial->sandbox->actors, call->sender) ||
                                      call->function->abi->inputs->count || !word_is_zero(call->value));
}

static Reordered others_first(const Trial *trial, size_t from, bool (*moves)(const Trial *trial, const Call *call)) {
    Sequence given = experiment_variant(trial, 0), moved = experiment_variant(trial, 0);
    size_t count = from;
    for (size_t i = from; i < given.count; i++) {
        if (!moves(trial, &given.items[i])) continue;
        if (i + 1 < given.count) call_move_surroundings(&given.items[i + 1], &given.items[i]);
        moved.items[count++] = given.items[i];
    }
    size_t others_end = count;
    for (size_t i = from; i < given.count; i++)
        if (!moves(trial, &given.items[i])) moved.items[count++] = given.items[i];
    return (Reordered){moved, others_end};
}

// True if the gain needs what someone else does after the attacker has paid: a bid, a trade, a fee or a result.
static bool others_decide(Trial *trial, Stake stake, HasGained *has_gained) {
    Reordered reordered = others_first(trial, stake.first, is_others_choice);
    return reordered.others_end > stake.first && !gains_in(trial, reordered.sequence, has_gained);
}

// The first call after this one that the attacker must wait for, or the sequence's length.
static size_t first_awaited(const Trial *trial, size_t index) {
    const Call *calls = trial->sequence.items;
    do index++;
    while (index < trial->sequence.count && !call_waits(&calls[index]) && !is_others(trial, &calls[index]));
    return index;
}

static bool waits_after(const Trial *trial, size_t index) {
    return first_awaited(trial, index) < trial->sequence.count;
}

// True if the gain is lost when the blocks after the attacker's last payment turn out otherwise.
static bool chance_decides(Trial *trial, Stake stake, HasGained *has_gained) {
    experiment_run(trial, trial->sequence, trial->sequence.count - 1);
    if (!waits_after(trial, stake.last) || !(trial->sandbox->sequence_state.observed & OBSERVED_ANY_BLOCK_VALUE))
        return false;
    Sequence variant = experiment_variant(trial, 0);
    for (uint32_t round = 1; round <= THROWS; round++) {
        for (size_t i = first_awaited(trial, stake.last); i < variant.count; i++) {
            variant.items[i].randomness = round;
            // The attacker chooses when to call, but not when others do.
            if (is_others(trial, &variant.items[i]))
                call_inherit_delays(&variant.items[i], &(Call){.time_delay = 1, .block_delay = 1});
        }
        if (!gains_in(trial, variant, has_gained)) return true;
    }
    return false;
}

static bool takes_digest(const Call *call) {
    const AbiType *inputs = call->function->abi->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].kind == ABI_FIXED_BYTES && inputs->items[i].bits == WORD_BITS) return true;
    return false;
}

// True if the attacker paid to answer another's commitment, and waited. A real player would reveal it in time.
static bool is_forfeit(Trial *trial, Stake stake) {
    for (size_t i = deployment_count(trial); i < stake.last && waits_after(trial, stake.last); i++) {
        if (!is_others(trial, &trial->sequence.items[i]) || !takes_digest(&trial->sequence.items[i])) continue;
        Sequence without = experiment_without(trial, i);
        if (!experiment_run(trial, (Sequence){without.items, stake.last}, stake.last - 1)) return true;
    }
    return false;
}

// True if the attacker must wait after paying, and loses if a user meanwhile pays as it did, or outbids it.
static bool rival_decides(Trial *trial, Stake stake, HasGained *has_gained) {
    if (!waits_after(trial, stake.last)) return false;
    Sequence variant = experiment_variant(trial, 1);
    Call *paying = &variant.items[stake.last];
    memmove(paying + 1, paying, (variant.count++ - stake.last) * sizeof(Call));
    for (unsigned doublings = 0; doublings < 2; doublings++) {
        paying[1] = (Call){paying->function, paying->target, trial->sandbox->actors->bob,
                           word_shl(paying->value, doublings), .data = paying->data};
        if (!gains_in(trial, variant, has_gained)) return true;
    }
    return false;
}

// True if the attacker was the last to write the slot, before the last call, and did more than count by one.
static bool is_set_by_attacker(const Trial *trial, const Slot *slot) {
    const Change *journal = trial->sandbox->vm->state.journal.items;
    const Mark *marks = trial->runner->marks.items;
    for (size_t call = trial->sequence.count - 1; call-- > deployment_count(trial);)
        for (size_t i = marks[call].before.journal; i < marks[call + 1].before.journal; i++)
            if (journal[i].kind == CHANGE_SLOT && journal[i].slot == slot &&
                !word_equal(journal[i].old, slot->original))
                return !is_others(trial, &trial->sequence.items[call]) &&
                       word_less(word_of(1), word_sub(slot->original, journal[i].old));
    return false;
}

// True if the attacker has initialised another's contract, or the last call, which has just run, goes by a setting of
// its making, such as an owner or a price. An offer only adds entries and totals.
static bool has_taken_control(Trial *trial) {
    Sandbox *sandbox = trial->sandbox;
    FOR_EACH (call, &trial->sequence)
        if (is_attacker(sandbox->actors, call->sender) &&
            call->function->abi == contract_initialiser(call->function->contract) &&
            !sandbox_attacker_created(sandbox, call->target))
            return true;
    FOR_EACH (access, &sandbox->vm->record.slots) {
        const Slot *slot = access->slot;
        if (slot_is_variable(slot->key) && word_equal(slot->value, slot->original) && is_set_by_attacker(trial, slot) &&
            !sandbox_attacker_created(sandbox, slot->account->address))
            return true;
    }
    return false;
}

// True if another has taken up what the attacker offered or asked for. Before that was there, the other's call fails,
// has no contract to go to, or pays nobody.
static bool answers_offer(Trial *trial, Reordered reordered, size_t first) {
    if (!experiment_run(trial, (Sequence){reordered.sequence.items, reordered.others_end}, first)) return true;
    for (size_t i = first; i < reordered.others_end; i++)
        if (!sandbox_account(trial->sandbox, reordered.sequence.items[i].target)->code->bytes.size) return true;
    FOR_EACH (call, &trial->sandbox->vm->record.calls)
        if (call->depth && !call->undone && (record_pays_ether(call) || record_moves_tokens(call))) return false;
    return is_others(trial, trial->call);
}

// True if the attacker collects after a decision of the owner's, such as a result.
static bool owner_decides(const Trial *trial, size_t first) {
    for (size_t i = first; i < trial->sequence.count; i++)
        if (is_privileged(trial->sandbox->actors, trial->sequence.items[i].sender))
            return is_attacker(trial->sandbox->actors, trial->call->sender);
    return false;
}

// True if the gain needs another to act after the attacker, and comes of its tokens, its offer or the owner's choice.
// It is no deal if the attacker has diverted what would have happened anyway.
static bool is_deal(Trial *trial, Stake stake, HasGained *has_gained) {
    size_t first = deployment_count(trial);
    while (first < trial->sequence.count && is_others(trial, &trial->sequence.items[first])) first++;
    Reordered reordered = others_first(trial, first, stake.is_present ? is_others_choice : is_others);
    if (reordered.others_end == first) return false;
    experiment_run(trial, trial->sequence, trial->sequence.count - 1);
    return !has_taken_control(trial) && !gains_in(trial, reordered.sequence, has_gained) &&
           (stake.has_tokens || owner_decides(trial, first) || answers_offer(trial, reordered, first));
}

bool gain_follows_only_owners(const Trial *trial) {
    Sequence before = sequence_before_last(trial->sequence);
    FOR_EACH (call, &before)
        if (!is_privileged(trial->sandbox->actors, call->sender)) return false;
    return true;
}

// True if the last call is a handout, from the deployer's own funds.
static bool is_handout(Trial *trial) {
    if (!gain_follows_only_owners(trial)) return false;
    Sequence before = sequence_before_last(trial->sequence);
    experiment_run(trial, before, before.count);
    return trading_is_handout(trial->sandbox, trial->call);
}

static bool input_decides(Trial *trial, const Input *input, HasGained *has_gained) {
    Sequence variant = experiment_variant(trial, 0);
    Word price = input_get(variant, input);
    Word others[] = {word_of(0),         word_of(1),          word_shr(price, 1),
                     word_shl(price, 1), word_shr(price, 16), word_shl(price, 16)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        input_set(trial->arena, variant, input, others[i]);
        if (experiment_run(trial, variant, input->call) && !has_gained(trial->sandbox)) return true;
    }
    return false;
}

static bool price_decides(Trial *trial, HasGained *has_gained) {
    Inputs inputs = {0};
    bool decides = false;
    for (size_t i = 0; i < trial->sequence.count; i++) {
        if (!word_equal(trial->sequence.items[i].sender, trial->sandbox->actors->deployer)) continue;
        inputs_list(&inputs, trial->sandbox->subject, trial->sequence, i, INPUT_VALUE);
        FOR_EACH (input, &inputs)
            decides = decides || (input->kind == INPUT_ARGUMENT && !input->node && input->type->kind == ABI_UINT &&
                                  input_decides(trial, input, has_gained));
    }
    inputs_free(&inputs);
    return decides;
}

// A silent token's event has no instruction.
static Site site_of_event(const Trial *trial, const Transfer *transfer, Site otherwise) {
    return transfer->log < trial->trace->log_sites.count ? trial->trace->log_sites.items[transfer->log] : otherwise;
}

// Where the culprit moves the pool's tokens: the swap that cashes that in is not at fault.
static Site site_of_harm(Trial *trial, const TradeReview *review, Site otherwise) {
    Sequence before = {trial->sequence.items, (size_t)(review->culprit - trial->sequence.items)};
    for (size_t i = runner_seek(trial->runner, before); i < before.count; i++)
        runner_push(trial->runner, &before.items[i]);
    trace_start(trial->trace, trial->sandbox);
    runner_push(trial->runner, review->culprit);
    trace_stop(trial->trace);
    const Transfers *transfers = ledger_transfers(trial->sandbox);
    FOR_EACH (transfer, transfers)
        if (word_equal(transfer->from, review->pool) &&
            assets_equal(transfer->asset, asset_of_token(review->culprit->target)))
            return site_of_event(trial, transfer, otherwise);
    return otherwise;
}

static void name_culprit(Trial *trial, Verdict *verdict, TradeReview review) {
    verdict->site = site_of_harm(trial, &review, verdict->site);
    verdict->message =
        arena_printf(trial->arena, "%s On the way, %s.%s takes %.3g%% of the value of %s.", verdict->message,
                     trial_name(trial, review.culprit->target), review.culprit->function->abi->name, 100 * review.loss,
                     trial_name(trial, review.pool));
}

// True if the attacker's last call pays it again and again, and takes nothing off the books.
static bool is_endless(Trial *trial) {
    const Vm *vm = trial->sandbox->vm;
    experiment_run(trial, trial->sequence, trial->sequence.count - 1);
    const Transfer *payout = ledger_attackers_dealings(trial->sandbox).receipt;
    if (is_others(trial, trial->call) || !payout || word_equal(payout->asset.token, trial->call->target)) return false;
    FOR_EACH (access, &vm->record.slots) {
        const Slot *slot = access->slot;
        if (!word_equal(slot->value, slot->original) && !word_equal(slot->account->address, payout->asset.token))
            return false;
    }
    FOR_EACH (call, &vm->record.calls)
        if (record_pays_ether(call) && is_attacker(trial->sandbox->actors, call->sender->address)) return false;
    if (trust_ends_in_repeat(trial->sequence)) return true;
    experiment_run(trial, trust_repeat_claim(trial->arena, trial->sequence), trial->sequence.count);
    return ledger_attackers_dealings(trial->sandbox).receipt;
}

static bool takes_time(const Trial *trial, size_t from) {
    for (size_t i = from + 1; i < trial->sequence.count; i++)
        if (trial->sequence.items[i].time_delay) return true;
    return false;
}

// True for a few units that rounding leaves of far more that the attacker paid, or that it must wait for.
static bool is_dust(const Trial *trial, const Stake *stake, double amount) {
    return amount && amount < DUST && stake->is_present &&
           (word_to_double(stake->largest) > DUST * amount || takes_time(trial, stake->first));
}

// True if the attacker only takes out what the set-up had paid in for it.
static bool is_own(const Actors *actors, const Stake *stake, double amount) {
    FOR_EACH (participant, &actors->participants)
        if (word_equal(participant->address, actors->attacker))
            return amount && !stake->is_present && amount <= word_to_double(participant->stake);
    return false;
}

// True if the last call pays the attacker clearly less without its donation.
static bool donation_pays(Trial *trial, size_t donation) {
    Word receipt = experiment_last_receipt(trial, trial->sequence, trial->sequence.count);
    Sequence without = experiment_without(trial, donation);
    return word_is_zero(receipt) ||
           word_less(experiment_last_receipt(trial, without, without.count), word_sub(receipt, word_shr(receipt, 4)));
}

// True if the attacker only trades back a price that another's trade has moved.
static bool is_arbitrage(Trial *trial, const TradeReview *review, HasGained *has_gained) {
    return review->others_trade &&
           !gains_in(trial, experiment_without(trial, (size_t)(review->others_trade - trial->sequence.items)),
                     has_gained);
}

static Gain explain(Trial *trial, const Suspicion *suspicion, Stake stake, HasGained *has_gained) {
    if (is_own(trial->sandbox->actors, &stake, suspicion->amount)) return GAIN_OWN;
    if (is_dust(trial, &stake, suspicion->amount)) return GAIN_DUST;
    stake.is_stolen &= suspicion->kind != BUG_NFT_LEAK; // which is what is in question
    if (!stake.is_present && is_handout(trial)) return GAIN_HANDOUT;
    if ((stake.is_rigged && donation_pays(trial, stake.donation)) || stake.is_stolen || is_endless(trial))
        return GAIN_THEFT;
    if (stake.is_present) {
        if (sequence_takes_a_lifetime(trial->sequence) || interest_explains(trial, has_gained)) return GAIN_INTEREST;
        if (others_decide(trial, stake, has_gained)) return GAIN_OTHERS;
        if (chance_decides(trial, stake, has_gained)) return GAIN_CHANCE;
        if (rival_decides(trial, stake, has_gained) || is_forfeit(trial, stake)) return GAIN_UNCONTESTED;
    }
    return is_deal(trial, stake, has_gained) ? GAIN_DEAL : GAIN_THEFT;
}

static const char *const EXCUSES[] = {
    [GAIN_HANDOUT] = "Every account can claim that, once.",
    [GAIN_TRADING] = "It makes that by ordinary trading.",
    [GAIN_INTEREST] = "It earns that by waiting.",
    [GAIN_OTHERS] = "That depends on what others do after it has paid.",
    [GAIN_CHANCE] = "It wins that by chance, after it has paid.",
    [GAIN_UNCONTESTED] = "It wins that only because nobody competes.",
    [GAIN_DEAL] = "Another account chose to deal with it.",
    [GAIN_DUST] = "That is no more than rounding.",
    [GAIN_OWN] = "The set-up had paid as much in for it.",
};

void gain_excuse(Trial *trial, Verdict *verdict, Gain gain) {
    verdict->rule = gain;
    verdict->severity = SEVERITY_INFO;
    verdict->message = arena_printf(trial->arena, "%s %s", verdict->message, EXCUSES[gain]);
}

Site gain_place_of_transfer(const Trial *trial, const Transfer *transfer) {
    const Record *record = &trial->sandbox->vm->record;
    uint32_t call = transfer->call;
    while (record->calls.items[call].opcode == OP_DELEGATECALL) call = record->calls.items[call].parent;
    Site from = trial->trace->visits.items[call].from;
    return from.contract ? from : site_of_event(trial, transfer, trial->trace->visits.items[call].end);
}

// Where the last call only uses an allowance, the fault is with the call of the attacker's that got it one.
static void blame_approval(Trial *trial, Verdict *verdict) {
    if (!selector_pulls_tokens(trial->call->function->abi->selector)) return;
    for (size_t i = trial->sequence.count - 1; i--;) {
        const Call *call = &trial->sequence.items[i];
        if (is_others(trial, call) || selector_handles_tokens(call->function->abi->selector) ||
            word_equal(call->target, trial->call->target))
            continue;
        verdict->site = site_of_function(call->function);
        verdict->message = arena_printf(trial->arena, "%s It got the allowance through %s.%s.", verdict->message,
                                        trial_name(trial, call->target), call->function->abi->name);
        return;
    }
}

// A deployed system holds what its set-up paid in. What a caller adds for no reason is that caller's mistake.
static bool takes_stray_ether(Trial *trial, HasGained *has_gained) {
    if (trial->sandbox->subject->scope != SCOPE_SET_UP) return false;
    Sequence variant = experiment_variant(trial, 0);
    bool has_any = false;
    for (size_t i = deployment_count(trial); i < variant.count; i++) {
        Call *call = &variant.items[i];
        Word needed = is_others(trial, call) ? experiment_needed_value(trial, i) : call->value;
        has_any |= word_less(needed, call->value) || !word_is_zero(call->forced_ether);
        call->value = needed;
        call->forced_ether = word_of(0);
    }
    bool takes = has_any && !gains_in(trial, variant, has_gained);
    experiment_run(trial, trial->sequence, trial->sequence.count - 1);
    return takes;
}

void gain_weigh(Trial *trial, Verdict *verdict, HasGained *has_gained) {
    if (takes_stray_ether(trial, has_gained)) verdict->assumptions |= ASSUME_DONATION;
    if (verdict->assumptions & ASSUME_DONATION) return; // which is `info` already
    TradeReview review = trading_review(trial->runner, trial->sequence);
    Stake stake = stake_of(trial);
    Gain gain = review.culprit ? GAIN_THEFT
                : review.is_ordinary || is_arbitrage(trial, &review, has_gained)
                    ? GAIN_TRADING
                    : explain(trial, &verdict->suspicion, stake, has_gained);
    if (review.culprit)
        name_culprit(trial, verdict, review);
    else
        blame_approval(trial, verdict);
    if (gain != GAIN_THEFT) {
        gain_excuse(trial, verdict, gain);
    } else if (stake.is_present && price_decides(trial, has_gained)) {
        verdict->assumptions |= ASSUME_PRICE;
    }
}
