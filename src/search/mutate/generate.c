#include "search/mutate/generate.h"

#include "evm/address.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/rule_check.h"
#include "sandbox/setup/fixtures.h"
#include "search/mutate/values.h"

enum { READER_RARITY = 8, SLOW_WORK = 16, ELEMENT_LIMIT = 1024, LOAN_RARITY = 8 };

static bool is_passed_over(Search *search, const Function *function) {
    uint64_t calls = search->results.tallies[function->id].calls;
    if (search->subject->rules.shares_calls_evenly)
        return function_only_reads(function) && function->role != ROLE_TEST && !one_in(search, 2);
    if ((function_only_reads(function) || !function->is_declared) && calls && !one_in(search, READER_RARITY))
        return true;
    uint64_t work = search->call_stats[function->id].work;
    return work > SLOW_WORK * calls && below(search, work) > SLOW_WORK * calls;
}

const Target *generate_target(Search *search) {
    const Target *target;
    do target = &RANDOM_ITEM(&search->random, &search->sandbox->targets);
    while (is_passed_over(search, target->function));
    return target;
}

// Valid UTF-8, of every length of character.
static void fill_with_characters(Search *search, uint8_t *data, size_t size) {
    // The first bytes after which any continuation is valid.
    static const uint8_t firsts[] = {0x00, 0xc2, 0xe1, 0xf1}, counts[] = {0x80, 0x1e, 0x0c, 0x03};
    for (size_t at = 0; at < size;) {
        size_t more = below(search, MIN(size - at, COUNT_OF(firsts)));
        data[at++] = (uint8_t)(firsts[more] + below(search, counts[more]));
        while (more--) data[at++] = (uint8_t)(0x80 + below(search, 0x40));
    }
}

static void fill_bytes(Search *search, uint8_t *data, size_t size, bool is_text) {
    if (is_text && search->subject->rules.needs_valid_text && one_in(search, 4)) {
        fill_with_characters(search, data, size);
        return;
    }
    if (is_text && (search->subject->rules.needs_valid_text || !one_in(search, 4))) {
        // From few letters, so that two calls often give the same name.
        for (size_t i = 0; i < size; i++)
            data[i] = size < 3 ? (uint8_t) "ab1"[below(search, 3)] : (uint8_t)(' ' + below(search, 95));
        return;
    }
    for (size_t at = 0; at < size; at += WORD_SIZE) {
        uint8_t bytes[WORD_SIZE];
        Word word = values_number(search, WORD_BITS);
        size_t length = MIN(size - at, WORD_SIZE);
        word_store(bytes, word);
        memcpy(data + at, word_bit_length(word) <= 8 * length ? bytes + WORD_SIZE - length : bytes, length);
    }
}

// What a generated value may still take, so that nested arrays stay small.
typedef struct Allowance {
    size_t elements;
    size_t shared_length; // for arrays that must match one another; 0 if each has its own
    bool may_nest_call;
} Allowance;

static Bytes arguments_for(Search *search, const Call *call, const AbiFunction *abi, bool may_nest_call);

static Bytes byte_string(Search *search, const Call *call, const AbiType *type, const Allowance *allowance) {
    static const size_t usual[] = {4, 20, 31, 32, 33, 64, 65, 96};
    if (type->kind == ABI_BYTES && allowance->may_nest_call && search->sandbox->targets.count && one_in(search, 4))
        return arguments_for(search, call, generate_target(search)->function->abi, false);
    size_t size = one_in(search, 3) ? usual[below(search, COUNT_OF(usual))] : values_length(search);
    uint8_t *data = arena_take(&search->scratch, size);
    fill_bytes(search, data, size, type->kind == ABI_STRING);
    return (Bytes){data, size};
}

static AbiValue value_within(Search *search, const Call *call, const AbiType *type, Allowance *allowance) {
    AbiValue value = {.type = type, .count = type->count};
    if (abi_is_scalar(type)) return (AbiValue){.type = type, .word = values_scalar(search, call, type)};
    if (abi_is_byte_string(type)) return (AbiValue){.type = type, .bytes = byte_string(search, call, type, allowance)};
    if (type->kind == ABI_ARRAY) {
        size_t length = allowance->shared_length ? allowance->shared_length : values_length(search);
        size_t each = MAX(type->items->head_size / WORD_SIZE, 1);
        value.count = MIN(length, allowance->elements / each);
        allowance->elements -= value.count * each;
    }
    value.items = arena_take(&search->scratch, value.count * sizeof(AbiValue));
    for (size_t i = 0; i < value.count; i++)
        value.items[i] = value_within(search, call, abi_item_type(type, i), allowance);
    return value;
}

AbiValue generate_value(Search *search, const Call *call, const AbiType *type) {
    return value_within(search, call, type, &(Allowance){ELEMENT_LIMIT, 0, true});
}

void generate_resize(Search *search, const Call *call, AbiValue *value, size_t length) {
    if (abi_is_byte_string(value->type)) {
        uint8_t *data = arena_take(&search->scratch, length);
        size_t kept = MIN(length, value->bytes.size);
        if (kept) memcpy(data, value->bytes.data, kept);
        fill_bytes(search, data + kept, length - kept, value->type->kind == ABI_STRING);
        value->bytes = (Bytes){data, length};
        return;
    }
    const AbiType *type = value->type->items;
    length = MIN(length, ELEMENT_LIMIT / MAX(type->head_size / WORD_SIZE, 1) + 1);
    AbiValue *items = arena_take(&search->scratch, length * sizeof(AbiValue));
    Allowance allowance = {ELEMENT_LIMIT, 0, false};
    bool repeats = value->count && one_in(search, 2);
    for (size_t i = 0; i < length; i++)
        items[i] =
            i < value->count || repeats ? value->items[i % value->count] : value_within(search, call, type, &allowance);
    value->items = items;
    value->count = length;
}

static uint8_t *fill_static(Search *search, const Call *call, const AbiType *type, uint8_t *place) {
    if (abi_is_scalar(type)) {
        word_store(place, values_scalar(search, call, type));
        return place + WORD_SIZE;
    }
    for (size_t i = 0; i < type->count; i++) place = fill_static(search, call, abi_item_type(type, i), place);
    return place;
}

// With the function's selector before them.
static Bytes arguments_for(Search *search, const Call *call, const AbiFunction *abi, bool may_nest_call) {
    const AbiType *inputs = abi->inputs;
    if (!inputs->count) return abi->prefix;
    if (inputs->dynamic || search->sandbox->fixtures.count) {
        Allowance allowance = {ELEMENT_LIMIT, one_in(search, 4) ? 0 : values_length(search), may_nest_call};
        AbiValue arguments = value_within(search, call, inputs, &allowance);
        FOR_EACH (argument, &arguments) {
            const Fixture *fixture = fixtures_for(search->sandbox, argument->type);
            if (fixture && one_in(search, 2)) *argument = RANDOM_ITEM(&search->random, fixture);
        }
        return abi_encode(&search->scratch, abi->prefix, &arguments);
    }
    uint8_t *data = arena_take(&search->scratch, abi->prefix.size + inputs->head_size);
    if (abi->prefix.size) memcpy(data, abi->prefix.data, SELECTOR_SIZE);
    fill_static(search, call, inputs, data + abi->prefix.size);
    return (Bytes){data, abi->prefix.size + inputs->head_size};
}

// Data that reaches the fallback function, and neither `receive` nor another function.
static Bytes fallback_data(Search *search, const Call *call) {
    const Abi *abi = &call->function->contract->abi;
    if (one_in(search, 2) && !abi_find_signature(abi->functions, "receive")) return (Bytes){0};
    size_t size = one_in(search, 2) ? 1 + below(search, 8) : SELECTOR_SIZE + WORD_SIZE * below(search, 3);
    uint8_t *data = arena_take(&search->scratch, size);
    do fill_bytes(search, data, size, false);
    while (size >= SELECTOR_SIZE && abi_find_selector(abi->functions, abi_selector_of((Bytes){data, size})));
    return (Bytes){data, size};
}

void generate_sender(Search *search, Call *call, const Call *before) {
    if (before && !before->function->opens && one_in(search, 3)) {
        call->sender = before->sender;
        call->relayed = before->relayed && is_attacker(before->sender);
    } else if (!search->subject->rules.has_attacker) {
        Sandbox *sandbox = search->sandbox;
        call->sender = RANDOM_ITEM(&search->random, &sandbox->senders);
        if (!sandbox->takes_any_sender || !one_in(search, 4)) return;
        // Any address that turns up may be the one that a contract trusts.
        Address other = values_address(search, call);
        if (rule_allows_sender(sandbox, other)) call->sender = other;
    } else {
        uint64_t lot = below(search, 16);
        // Contracts that are already on a chain were deployed by someone else.
        Address first = search->subject->scope == SCOPE_CHAIN ? ATTACKER : search->subject->rules.deployer;
        call->sender = lot < 5 ? first : lot < 8 ? ALICE : lot < 9 ? BOB : ATTACKER;
        call->relayed = lot >= 13;
        if (lot < 3 && search->dictionary.owners.count)
            call->sender = RANDOM_ITEM(&search->random, &search->dictionary.owners);
    }
}

void generate_delays(Search *search, Call *call) {
    enum { BLOCK_TIME = 12 };
    const Rules *rules = &search->subject->rules;
    call->time_delay = values_delay(search, rules->max_time_delay);
    uint32_t blocks = one_in(search, 2) ? call->time_delay / BLOCK_TIME + 1 : values_delay(search, UINT8_MAX);
    if (!rules->waits_for_dates && one_in(search, 4)) blocks = values_delay(search, rules->max_block_delay);
    call->block_delay = MIN(blocks, rules->max_block_delay);
    call_fit_delays(call, rules);
}

static void generate_inputs(Search *search, Call *call) {
    const AbiFunction *abi = call->function->abi;
    call->data = abi->role == ABI_FALLBACK ? fallback_data(search, call) : arguments_for(search, call, abi, true);
    if (abi->mutability == ABI_PAYABLE && rules_send_value(&search->subject->rules) && !one_in(search, 8))
        call->value = values_ether(search);
}

Reply generate_reply(Search *search, const Call *call) {
    switch (below(search, 8)) {
    case 0: return (Reply){.kind = REPLY_USUAL};
    case 1: return (Reply){.kind = REPLY_REVERT};
    case 2: return (Reply){.kind = REPLY_DATA, .size = WORD_SIZE};
    case 3: return (Reply){REPLY_DATA, 8 * WORD_SIZE, values_number(search, WORD_BITS), NULL};
    case 4: return (Reply){REPLY_DATA, WORD_SIZE, values_address(search, call), NULL};
    default: break;
    }
    Call *reentry = ARENA_NEW(&search->scratch, Call);
    const Target *target = one_in(search, 2) ? &(Target){call->target, call->function} : generate_target(search);
    *reentry = (Call){.function = target->function, .target = target->address, .sender = ATTACKER, .relayed = true};
    if (target->function == call->function && !one_in(search, 4))
        reentry->data = call->data;
    else
        generate_inputs(search, reentry);
    return (Reply){.kind = REPLY_REENTER, .reentry = reentry};
}

bool generate_loan(Search *search, Call *call) {
    Sandbox *sandbox = search->sandbox;
    if (!loan_is_available(sandbox) || !is_attacker(call->sender) || call->relayed) return false;
    Loan loan = {.token = RANDOM_ITEM(&search->random, &sandbox->tokens)};
    loan.amount = word_round_down(word_shr(loan_limit(sandbox, loan.token), below(search, 24)));
    call->loan = arena_copy(&search->scratch, &loan, sizeof loan);
    return true;
}

Call generate_attack(Search *search, const Target *target) {
    Call call = {.function = target->function, .target = target->address, .sender = ATTACKER};
    generate_inputs(search, &call);
    return call;
}

Call generate_call(Search *search, const Target *target, const Call *before) {
    const Rules *rules = &search->subject->rules;
    const CallStats *call_stats = &search->call_stats[target->function->id];
    Call call = {.function = target->function, .target = target->address};
    generate_sender(search, &call, before);
    generate_inputs(search, &call);
    bool reads_time = call_stats->observed & (OBSERVED_TIMESTAMP | OBSERVED_NUMBER);
    if ((rules->max_time_delay || rules->max_block_delay) && one_in(search, reads_time ? 3 : 16))
        generate_delays(search, &call);
    // The attacker has no other way to come by most real tokens. Where there is a pool, trades borrow for themselves.
    bool borrows = search->subject->chain || (!search->sandbox->pools.count && loan_is_available(search->sandbox));
    if (borrows && !search->sandbox->sequence_state.loan_slot && one_in(search, LOAN_RARITY))
        generate_loan(search, &call);
    return call;
}

// Where the runner's deployments have put a contract.
static Address deployed_at(const Search *search, const Contract *contract) {
    const Subject *subject = search->subject;
    size_t nonce = 0;
    while (subject->deployed.items[nonce]->contract != contract) nonce++;
    return address_of_create(subject->rules.deployer, nonce);
}

Call generate_deployment(Search *search, const Function *function, bool in_the_past) {
    Call call = {.function = function, .sender = search->subject->rules.deployer};
    if (!function_is_constructor(function)) call.target = deployed_at(search, function->contract);
    generate_inputs(search, &call);
    if (one_in(search, 2)) call.value = word_of(0);
    if (in_the_past)
        call.start_time =
            EARLIEST_TIME + (uint32_t)below(search, search->subject->rules.block.timestamp.limb[0] - EARLIEST_TIME);
    return call;
}
