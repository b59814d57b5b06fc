#include "sandbox/start/history.h"

#include "config/foundry.h"
#include "config/set_up.h"
#include "sandbox/attacker/market.h"
#include "sandbox/probe.h"
#include "sandbox/run.h"
#include "sandbox/setup/genesis.h"
#include "sandbox/start/contracts.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"
#include "subject/input.h"
#include "subject/selectors.h"

enum {
    CALLS_PER_FUNCTION = 6,
    SEED_LIMIT = 1024,
    RELATIVE_LIMIT = 24,
    TEST_TOIL = 1 << 15, // some tenths of a second
    TOIL_LIMIT = 1 << 19,
};

typedef struct Reading {
    Arena *arena;
    Sandbox *sandbox;
    VECTOR(Call) calls;
    VECTOR(Sequence) seeds;
    Map seen, counts; // of calls and seeds; by target
    uint64_t toil;
} Reading;

static void add_calls(Reading *r, const Transcript *transcript) {
    FOR_EACH (seen, &transcript->calls) {
        Call call;
        if (!transcript_call(&call, r->sandbox, seen) || !map_add(&r->seen, sequence_hash((Sequence){&call, 1})))
            continue;
        if (map_at(&r->counts, hash_mix(word_hash(call.target), call.function->id))->number++ < CALLS_PER_FUNCTION)
            vector_push(&r->calls, call_copy(r->arena, &call));
    }
}

static void add_seed(Reading *r, Sequence seed) {
    if (seed.count && r->seeds.count < SEED_LIMIT && map_add(&r->seen, ~sequence_hash(seed)))
        vector_push(&r->seeds, sequence_copy(r->arena, seed));
}

// From this call on, one account's part is another's.
static void recast(Reading *r, Arena *arena, Sequence seed, size_t first, Address from, Address to) {
    for (Call *call = seed.items + first; call < seed.items + seed.count; call++) {
        if (word_equal(call->sender, from)) call->sender = to;
        inputs_rename(arena, r->sandbox->subject, call, from, to);
    }
}

// The attacker takes the whole part of whoever makes the last call, or only makes that call.
static void add_versions(Reading *r, Arena *arena, Sequence seed) {
    Address attacker = r->sandbox->actors->attacker, last = vector_last(&seed)->sender;
    Sequence whole = sequence_copy(arena, seed), ending = sequence_copy(arena, seed);
    recast(r, arena, whole, 0, last, attacker);
    recast(r, arena, ending, seed.count - 1, last, attacker);
    add_seed(r, seed);
    add_seed(r, whole);
    add_seed(r, ending);
    vector_last(&seed)->sender = attacker;
    add_seed(r, seed);
}

static uint32_t passed(Word later, Word *earlier) {
    uint64_t gap = word_less(later, *earlier) ? 0 : word_clamp(word_sub(later, *earlier));
    *earlier = later;
    return (uint32_t)MIN(gap, UINT32_MAX);
}

// A test may pay a contract by minting a mock to it. Anyone can do as much with a transfer.
static void turn_mint_into_transfer(Arena *arena, Sandbox *sandbox, Call *call, Word amount) {
    const Target *transfer = targets_find(sandbox, call->target, SELECTOR_TRANSFER);
    Word words[] = {word_at(call->data, SELECTOR_SIZE), amount};
    if (!call->function->is_mocks || !transfer || word_is_zero(amount) ||
        !sandbox_account(sandbox, word_to_address(words[0]))->code->bytes.size)
        return;
    call->function = transfer->function;
    call->data = market_encode(arena, SELECTOR_TRANSFER, words, COUNT_OF(words));
}

// The calls that the test itself makes. They are run, so that what they create is a target for the next. The users
// stand in for the accounts that the test makes up.
static void add_seeds(Reading *r, Transcript *transcript) {
    Sandbox *sandbox = r->sandbox;
    Block block = sandbox->genesis.snapshot.block;
    Sequence seed = {ARENA_ARRAY(&transcript->arena, Call, sandbox->subject->rules.depth), 0};
    Probe probe = probe_begin_unseen(sandbox, NULL);
    FOR_EACH (seen, &transcript->calls) {
        Call *call = &seed.items[seed.count];
        if (seen->depth != 1 || seed.count == sandbox->subject->rules.depth || !transcript_call(call, sandbox, seen))
            continue;
        call->time_delay = passed(seen->timestamp, &block.timestamp);
        call->block_delay = passed(seen->number, &block.number);
        sandbox_run(sandbox, call);
        turn_mint_into_transfer(&transcript->arena, sandbox, call, seen->moved);
        seed.count++;
    }
    probe_end(&probe);
    size_t strangers = 0;
    FOR_EACH (call, &seed)
        if (!LISTS_ADDRESS(&sandbox->senders, call->sender) &&
            !sandbox_account(sandbox, call->sender)->code->bytes.size)
            recast(r, &transcript->arena, seed, 0, call->sender,
                   strangers++ % 2 ? sandbox->actors->bob : sandbox->actors->alice);
    if (seed.count) add_versions(r, &transcript->arena, seed);
}

// Numbers of a common size, which differ, and accounts that the test does not know.
static void fill(AbiValue *value, uint64_t *drawn) {
    static const uint64_t UNIT = 1000000000000000000;
    const AbiType *type = value->type;
    if (type->kind == ABI_ADDRESS) value->word = word_of(0xa11ce00 + ++*drawn);
    if (type->kind == ABI_UINT && !type->members)
        value->word = type->bits > 64 ? word_mul(word_of(UNIT), word_of(1000 / ++*drawn)) : word_of(1);
    FOR_EACH (item, value) fill(item, drawn);
}

static void run_test(Reading *r, Sandbox *sandbox, const AbiFunction *test) {
    Transcript transcript = transcript_new(sandbox->vm);
    AbiValue arguments = abi_zero(&transcript.arena, test->inputs);
    fill(&arguments, &(uint64_t){0});
    Address sender = sandbox->subject->rules.set_up_sender;
    Governor *governor = &sandbox->vm->governor;
    uint64_t toil = governor->toil;
    governor->toil_limit = toil + TEST_TOIL;

    Probe probe = probe_begin_unseen(sandbox, &transcript.observer);
    Transaction transaction = {sender, sandbox_account(sandbox, sender),
                               sandbox_account(sandbox, start_address(sandbox)),
                               .data = abi_encode(&transcript.arena, test->prefix, &arguments), .gas = 1 << 30};
    bool passes = sandbox_transact(sandbox, &transaction, NULL).status == STATUS_SUCCESS;
    probe_end(&probe);
    governor->toil_limit = UINT64_MAX;
    r->toil += governor->toil - toil;

    if (passes) {
        add_seeds(r, &transcript);
        add_calls(r, &transcript);
    }
    transcript_free(&transcript);
}

static void run_tests(Reading *r, Sandbox *sandbox) {
    FOR_EACH (function, &sandbox->subject->contract->abi.functions)
        if (foundry_runs(function) && foundry_test_type(function) <= TEST_FUZZ && r->toil < TOIL_LIMIT)
            run_test(r, sandbox, function);
}

// True if it inherits the set-up's contract, or the same setUp() as that does.
static bool is_relative(const Contract *contract, const Contract *set_up) {
    FOR_EACH (parent, &set_up->parents)
        if (abi_find_signature((*parent)->abi.functions, "setUp()") && contract_inherits(contract, *parent))
            return true;
    return contract_inherits(contract, set_up);
}

static void run_relative(Reading *r, const Contract *contract) {
    const Subject *own = r->sandbox->subject;
    Error error = {0}; // a test that cannot be set up only gives no seeds
    Rules rules;
    Subject *subject = set_up_rules(r->arena, &rules, own->project, contract, &error)
                           ? subject_of_set_up(own->project, contract, &rules, own->audited, &error)
                           : NULL;
    if (subject) subject->is_discovering = subject->runs_tests = true;
    Sandbox *sandbox = subject ? sandbox_new(subject, &error) : NULL;
    if (sandbox) {
        r->toil += sandbox->vm->governor.toil;
        run_tests(r, sandbox);
    }
    sandbox_free(sandbox);
    subject_free(subject);
    error_free(&error);
}

History *start_read_history(Arena *arena, Sandbox *sandbox, const Transcript *set_up) {
    Reading r = {.arena = arena, .sandbox = sandbox};
    const Contract *own = sandbox->subject->contract;
    History *history = ARENA_NEW(arena, History);
    add_calls(&r, set_up);
    history->set_up_count = r.calls.count;
    run_tests(&r, sandbox);
    size_t relatives = 0;
    FOR_EACH (contract, &sandbox->subject->project->own)
        if (*contract != own && set_up_is_offered_by(*contract) && is_relative(*contract, own) && r.toil < TOIL_LIMIT &&
            relatives++ < RELATIVE_LIMIT)
            run_relative(&r, *contract);

    history->calls = (Sequence){ARENA_COPY_ITEMS(arena, r.calls), r.calls.count};
    history->seeds.items = ARENA_COPY_ITEMS(arena, r.seeds);
    history->seeds.count = r.seeds.count;
    vector_free(&r.calls);
    vector_free(&r.seeds);
    map_free(&r.seen);
    map_free(&r.counts);
    return history;
}
