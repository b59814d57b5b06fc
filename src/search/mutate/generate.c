#include "search/mutate/generate.h"

#include "evm/address.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/rule_check.h"
#include "sandbox/setup/fixtures.h"
#include "search/mutate/encoded.h"
#include "search/mutate/values.h"
#include "subject/tree.h"

enum { READER_RARITY = 8, IDLE_RARITY = 12, GETTER_WORK = 3, SLOW_WORK = 16, ELEMENT_LIMIT = 1024, LOAN_RARITY = 8 };

static bool is_passed_over(Generator *gen, const Function *function) {
    uint64_t calls = gen->call_stats[function->id].calls;
    if (gen->subject->rules.shares_calls_evenly)
        return function_only_reads(function) && function->role != ROLE_TEST && !one_in(gen, 2);
    if ((function_only_reads(function) || !function->is_declared) && calls && !one_in(gen, READER_RARITY)) return true;
    uint64_t work = gen->call_stats[function->id].work;
    return work > SLOW_WORK * calls && below(gen, work) > SLOW_WORK * calls;
}

const Target *generate_target(Generator *gen) {
    const Target *target;
    do target = &RANDOM_ITEM(&gen->random, &gen->catalog->targets);
    while (is_passed_over(gen, target->function));
    return target;
}

static bool is_idle(const CallStats *stats, const Function *function) {
    bool is_getter = !function->abi->inputs->count && stats->work <= GETTER_WORK * stats->calls;
    return stats->calls && !stats->has_changed && (stats->has_finding || is_getter);
}

const Target *generate_active_target(Generator *gen) {
    for (;;) {
        const Target *target = generate_target(gen);
        const CallStats *stats = &gen->call_stats[target->function->id];
        uint64_t usual = gen->usual_work * stats->calls;
        if (stats->work > 2 * usual && usual && below(gen, stats->work) > 2 * usual) continue;
        if (!is_idle(stats, target->function) || one_in(gen, IDLE_RARITY)) return target;
    }
}

const Target *generate_changer(Generator *gen) {
    for (;;) {
        const Target *target = generate_active_target(gen);
        if (gen->call_stats[target->function->id].has_changed || one_in(gen, IDLE_RARITY)) return target;
    }
}

// Valid UTF-8, of every length of character.
static void fill_with_characters(Generator *gen, uint8_t *data, size_t size) {
    // The first bytes after which any continuation is valid.
    static const uint8_t firsts[] = {0x00, 0xc2, 0xe1, 0xf1}, counts[] = {0x80, 0x1e, 0x0c, 0x03};
    for (size_t at = 0; at < size;) {
        size_t more = below(gen, MIN(size - at, COUNT_OF(firsts)));
        data[at++] = (uint8_t)(firsts[more] + below(gen, counts[more]));
        while (more--) data[at++] = (uint8_t)(0x80 + below(gen, 0x40));
    }
}

static void fill_bytes(Generator *gen, uint8_t *data, size_t size, bool is_text) {
    if (is_text && gen->subject->rules.needs_valid_text && one_in(gen, 4)) {
        fill_with_characters(gen, data, size);
        return;
    }
    if (is_text && (gen->subject->rules.needs_valid_text || !one_in(gen, 4))) {
        // From few letters, so that two calls often give the same name.
        for (size_t i = 0; i < size; i++)
            data[i] = size < 3 ? (uint8_t) "ab1"[below(gen, 3)] : (uint8_t)(' ' + below(gen, 95));
        return;
    }
    for (size_t at = 0; at < size; at += WORD_SIZE) {
        uint8_t bytes[WORD_SIZE];
        Word word = values_number(gen, WORD_BITS);
        size_t length = MIN(size - at, WORD_SIZE);
        word_store(bytes, word);
        memcpy(data + at, word_bit_length(word) <= 8 * length ? bytes + WORD_SIZE - length : bytes, length);
    }
}

// What a generated value may still take, so that nested arrays stay small.
typedef struct Allowance {
    size_t elements;
    size_t shared_length; // for arrays that must match one another; 0 if each has its own
    unsigned depth;       // of calls inside calls that there may still be
} Allowance;

static Bytes arguments_for(Generator *gen, const Call *call, const AbiFunction *abi, unsigned depth);

static Bytes byte_string(Generator *gen, const Call *call, const AbiType *type, const Allowance *allowance) {
    static const size_t usual[] = {4, 20, 31, 32, 33, 64, 65, 96};
    if (type->kind == ABI_BYTES && allowance->depth && gen->catalog->targets.count && one_in(gen, 4))
        return arguments_for(gen, call, generate_target(gen)->function->abi, allowance->depth - 1);
    size_t size = one_in(gen, 3) ? usual[below(gen, COUNT_OF(usual))] : values_length(gen);
    uint8_t *data = arena_take(&gen->scratch, size);
    fill_bytes(gen, data, size, type->kind == ABI_STRING);
    return (Bytes){data, size};
}

AbiValue generate_copy(Generator *gen, AbiValue value, const AbiType *type) {
    value.type = type;
    value.items = ARENA_COPY_ITEMS(&gen->scratch, value);
    for (size_t i = 0; i < value.count; i++)
        value.items[i] = generate_copy(gen, value.items[i], abi_item_type(type, i));
    return value;
}

static AbiValue value_within(Generator *gen, const Call *call, const AbiType *type, Allowance *allowance) {
    AbiValue value = {.type = type, .count = type->count};
    const AbiValue *known = precedents_value(&gen->precedents, &gen->random, type);
    if (UNLIKELY(known) && one_in(gen, 3)) return generate_copy(gen, *known, type);
    if (abi_is_scalar(type)) return (AbiValue){.type = type, .word = values_scalar(gen, call, type)};
    if (abi_is_byte_string(type)) return (AbiValue){.type = type, .bytes = byte_string(gen, call, type, allowance)};
    if (type->kind == ABI_ARRAY) {
        size_t length = allowance->shared_length ? allowance->shared_length : values_length(gen);
        size_t each = MAX(type->items->head_size / WORD_SIZE, 1);
        value.count = MIN(length, allowance->elements / each);
        allowance->elements -= value.count * each;
    }
    value.items = arena_take(&gen->scratch, value.count * sizeof(AbiValue));
    for (size_t i = 0; i < value.count; i++)
        value.items[i] = value_within(gen, call, abi_item_type(type, i), allowance);
    return value;
}

AbiValue generate_value(Generator *gen, const Call *call, const AbiType *type) {
    return value_within(gen, call, type, &(Allowance){ELEMENT_LIMIT, 0, 2});
}

Bytes generate_inner_call(Generator *gen, const Call *call) {
    return arguments_for(gen, call, generate_target(gen)->function->abi, 1);
}

void generate_resize(Generator *gen, const Call *call, AbiValue *value, size_t length) {
    if (abi_is_byte_string(value->type)) {
        uint8_t *data = arena_take(&gen->scratch, length);
        size_t kept = MIN(length, value->bytes.size);
        if (kept) memcpy(data, value->bytes.data, kept);
        fill_bytes(gen, data + kept, length - kept, value->type->kind == ABI_STRING);
        value->bytes = (Bytes){data, length};
        return;
    }
    const AbiType *type = value->type->items;
    length = MIN(length, ELEMENT_LIMIT / MAX(type->head_size / WORD_SIZE, 1) + 1);
    AbiValue *items = arena_take(&gen->scratch, length * sizeof(AbiValue));
    Allowance allowance = {ELEMENT_LIMIT, 0, 1};
    bool repeats = value->count && one_in(gen, 2);
    for (size_t i = 0; i < length; i++)
        items[i] =
            i < value->count || repeats ? value->items[i % value->count] : value_within(gen, call, type, &allowance);
    value->items = items;
    value->count = length;
}

static uint8_t *fill_static(Generator *gen, const Call *call, const AbiType *type, uint8_t *place) {
    if (abi_is_scalar(type)) {
        word_store(place, values_scalar(gen, call, type));
        return place + WORD_SIZE;
    }
    for (size_t i = 0; i < type->count; i++) place = fill_static(gen, call, abi_item_type(type, i), place);
    return place;
}

// With the function's selector before them.
static Bytes arguments_for(Generator *gen, const Call *call, const AbiFunction *abi, unsigned depth) {
    const AbiType *inputs = abi->inputs;
    if (!inputs->count) return abi->prefix;
    if (inputs->dynamic || gen->sandbox->catalog.fixtures.count || gen->precedents.values.count) {
        Allowance allowance = {ELEMENT_LIMIT, one_in(gen, 4) ? 0 : values_length(gen), depth};
        AbiValue arguments = value_within(gen, call, inputs, &allowance);
        FOR_EACH (argument, &arguments) {
            const Fixture *fixture = fixtures_for(gen->sandbox, argument->type);
            if (fixture && one_in(gen, 2)) *argument = RANDOM_ITEM(&gen->random, fixture);
        }
        return abi_encode(&gen->scratch, abi->prefix, &arguments);
    }
    uint8_t *data = arena_take(&gen->scratch, abi->prefix.size + inputs->head_size);
    if (abi->prefix.size) memcpy(data, abi->prefix.data, SELECTOR_SIZE);
    fill_static(gen, call, inputs, data + abi->prefix.size);
    return (Bytes){data, abi->prefix.size + inputs->head_size};
}

// Data that reaches the fallback function, and neither `receive` nor another function.
static Bytes fallback_data(Generator *gen, const Call *call) {
    const Abi *abi = &call->function->contract->abi;
    if (one_in(gen, 2) && !abi_find_signature(abi->functions, "receive")) return (Bytes){0};
    Bytes encoded = one_in(gen, 2) ? encoded_any(gen, call) : (Bytes){0};
    if (encoded.size && !abi_find_selector(abi->functions, abi_selector_of(encoded))) return encoded;
    size_t size = one_in(gen, 2) ? 1 + below(gen, 8) : SELECTOR_SIZE;
    uint8_t *data = arena_take(&gen->scratch, size);
    do fill_bytes(gen, data, size, false);
    while (size >= SELECTOR_SIZE && abi_find_selector(abi->functions, abi_selector_of((Bytes){data, size})));
    return (Bytes){data, size};
}

void generate_sender(Generator *gen, Call *call, const Call *before) {
    if (before && !before->function->opens && one_in(gen, 3)) {
        call->sender = before->sender;
        call->relayed = before->relayed && is_attacker(gen->sandbox->actors, before->sender);
    } else if (!gen->subject->rules.has_attacker) {
        Sandbox *sandbox = gen->sandbox;
        call->sender = RANDOM_ITEM(&gen->random, &sandbox->senders);
        if (!sandbox->senders.takes_any || !one_in(gen, 4)) return;
        // Any address that turns up may be the one that a contract trusts.
        Address other = values_address(gen, call);
        if (rule_allows_sender(sandbox, other)) call->sender = other;
    } else {
        uint64_t lot = below(gen, 16);
        // Contracts that are already on a chain were deployed by someone else.
        Address first =
            gen->subject->scope == SCOPE_CHAIN ? gen->sandbox->actors->attacker : gen->subject->rules.actors.deployer;
        call->sender = lot < 5   ? first
                       : lot < 8 ? gen->sandbox->actors->alice
                       : lot < 9 ? gen->sandbox->actors->bob
                                 : gen->sandbox->actors->attacker;
        call->relayed = lot >= 13;
        const Actors *actors = gen->sandbox->actors;
        if (lot && lot < 9 && lot % 2 && actors->participants.count)
            call->sender = RANDOM_ITEM(&gen->random, &actors->participants).address;
        if (UNLIKELY(call->function->is_mocks))
            *call = (Call){call->function, call->target, first, call->value, .data = call->data};
        if (lot < 3 && gen->dictionary.owners.count) call->sender = RANDOM_ITEM(&gen->random, &gen->dictionary.owners);
    }
}

void generate_delays(Generator *gen, Call *call) {
    const Rules *rules = &gen->subject->rules;
    call->time_delay = values_delay(gen, rules->max_time_delay);
    uint32_t blocks = one_in(gen, 2) ? call->time_delay / BLOCK_TIME + 1 : values_delay(gen, UINT8_MAX);
    if (!rules->waits_for_dates && one_in(gen, 4)) blocks = values_delay(gen, rules->max_block_delay);
    call->block_delay = MIN(blocks, rules->max_block_delay);
    call_fit_delays(call, rules);
}

// Delays now and then, and more often for a function that looks at the time.
static void generate_wait(Generator *gen, Call *call) {
    const Rules *rules = &gen->subject->rules;
    bool reads_time = call_stats_of(gen, call)->observed & (OBSERVED_TIMESTAMP | OBSERVED_NUMBER);
    if ((rules->max_time_delay || rules->max_block_delay) && one_in(gen, reads_time ? 3 : 16))
        generate_delays(gen, call);
}

static void generate_inputs(Generator *gen, Call *call) {
    const AbiFunction *abi = call->function->abi;
    const Call *precedent = precedents_call(&gen->precedents, &gen->random, call->function);
    if (UNLIKELY(precedent) && one_in(gen, 4)) {
        call->data = precedent->data;
        call->value = precedent->value;
        if (one_in(gen, 2)) inputs_rename(&gen->scratch, gen->subject, call, precedent->sender, call_caller(call));
        return;
    }
    call->data = abi->role == ABI_FALLBACK ? fallback_data(gen, call) : arguments_for(gen, call, abi, 2);
    if (abi->mutability == ABI_PAYABLE && rules_send_value(&gen->subject->rules) && !one_in(gen, 8))
        call->value = values_ether(gen);
}

// Random values, and calls that are overridden.
static void generate_suites_replies(Generator *gen, Call *call) {
    FOR_EACH (known, &call_stats_of(gen, call)->asks) {
        Ask ask = known_ask_for(known, call);
        if (word_equal(ask.callee, CHEATS_ADDRESS)) {
            Word word = values_number(gen, WORD_BITS);
            *call_edit_reply(&gen->scratch, call, ask) = (Reply){ask, {0}, REPLY_DATA, WORD_SIZE, word};
        } else if (gen->subject->rules.overrides_calls && !call_find_reply(call, ask) && one_in(gen, 2)) {
            Call inner = generate_attack(gen, generate_target(gen), true);
            inner.value = word_of(0);
            reply_insert(&gen->scratch, call_edit_reply(&gen->scratch, call, ask), 0, &inner);
        }
    }
}

bool generate_loan(Generator *gen, Call *call) {
    Sandbox *sandbox = gen->sandbox;
    if (!loan_is_available(sandbox) || !is_attacker(sandbox->actors, call->sender) || call->relayed) return false;
    Loan loan = {.token = RANDOM_ITEM(&gen->random, &gen->catalog->tokens)};
    loan.amount = word_round_down(word_shr(loan_limit(sandbox, loan.token), below(gen, 24)));
    call->loan = arena_copy(&gen->scratch, &loan, sizeof loan);
    return true;
}

Call generate_attack(Generator *gen, const Target *target, bool is_relayed) {
    Call call = {.function = target->function,
                 .target = target->address,
                 .sender = gen->sandbox->actors->attacker,
                 .relayed = is_relayed};
    generate_inputs(gen, &call);
    return call;
}

Call generate_call(Generator *gen, const Target *target, const Call *before) {
    const CallStats *call_stats = &gen->call_stats[target->function->id];
    Call call = {.function = target->function, .target = target->address};
    generate_sender(gen, &call, before);
    generate_inputs(gen, &call);
    if (UNLIKELY(call_stats->asks.count)) generate_suites_replies(gen, &call);
    generate_wait(gen, &call);
    // The attacker has no other way to come by most real tokens. Where there is a pool, trades borrow for themselves.
    bool borrows = gen->subject->chain || (!gen->sandbox->catalog.pools.count && loan_is_available(gen->sandbox));
    if (borrows && !gen->sandbox->sequence_state.loan_slot && one_in(gen, LOAN_RARITY)) generate_loan(gen, &call);
    return call;
}

// Where the runner's deployments have put a contract.
static Address deployed_at(const Generator *gen, const Contract *contract) {
    const Subject *subject = gen->subject;
    size_t nonce = 0;
    while (subject->deployed.items[nonce]->contract != contract) nonce++;
    return address_of_create(subject->rules.actors.deployer, nonce);
}

Call generate_deployment(Generator *gen, const Function *function, bool in_the_past) {
    Call call = {.function = function, .sender = gen->subject->rules.actors.deployer};
    if (!function_is_constructor(function)) call.target = deployed_at(gen, function->contract);
    generate_inputs(gen, &call);
    if (one_in(gen, 2)) call.value = word_of(0);
    if (in_the_past)
        call.start_time =
            EARLIEST_TIME + (uint32_t)below(gen, gen->subject->rules.block.timestamp.limb[0] - EARLIEST_TIME);
    return call;
}
