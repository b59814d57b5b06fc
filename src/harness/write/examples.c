#include "harness/write/examples.h"

#include "sandbox/attacker/market.h"
#include "sandbox/targets.h"
#include "subject/selectors.h"
#include "subject/tree.h"

enum {
    KEPT_LIMIT = 12,
    ALIKE_LIMIT = 3,
    TRIMMED_LENGTH = 24,
    TRIFLE = 1000,
    AMOUNT_BITS = 128,
    NOTHING_COST = 6,
    PRIVILEGE_COST = 2
};

typedef struct Candidate {
    Example example;
    uint64_t shape; // whose it is, and which of its words are zero
    size_t cost;
} Candidate;

typedef VECTOR(Candidate) Candidates;

typedef struct Collector {
    Arena *arena;
    Runner *runner;
    const Harness *harness;
    Candidates *candidates; // by target
    size_t target_count;
} Collector;

void example_reach(Runner *runner, Sequence sequence) {
    for (size_t i = runner_seek(runner, sequence); i < sequence.count; i++) runner_push(runner, &sequence.items[i]);
}

bool example_works(Runner *runner, Sequence before, const Call *call) {
    example_reach(runner, before);
    bool works = runner_push(runner, call).status == STATUS_SUCCESS;
    runner_truncate(runner, before.count);
    return works;
}

Sequence example_approve(Arena *arena, const Sandbox *sandbox, Sequence sequence, const CallBounds *bounds,
                         Address owner) {
    FOR_EACH (approval, &bounds->approvals) {
        uint32_t selector = approval->is_for_all ? SELECTOR_APPROVE_ALL : SELECTOR_APPROVE;
        Word words[] = {approval->spender, approval->is_for_all ? word_of(1) : WORD_MAX};
        Call call = {targets_find(sandbox, approval->token, selector)->function, approval->token, owner,
                     .data = market_encode(arena, selector, words, COUNT_OF(words))};
        sequence = sequence_join(arena, sequence, (Sequence){&call, 1});
    }
    return sequence;
}

// A call that moves nothing works in any state, and so tells little.
static Candidate candidate_of(const Harness *harness, Sequence before, const Call *call) {
    Candidate candidate = {.shape = hash_mix(harness_has_actor(harness, call->sender), call->data.size)};
    Word largest = call->value;
    AbiLeaves leaves = {0};
    abi_find_leaves(&leaves, call->function->abi->inputs, call_arguments(call));
    FOR_EACH (leaf, &leaves) {
        Word word = leaf->type->kind == ABI_UINT || leaf->type->kind == ABI_INT
                        ? word_at(call_arguments(call), leaf->offset)
                        : word_of(0);
        candidate.shape = hash_mix(candidate.shape, word_is_zero(word));
        if (word_less(largest, word) && word_bit_length(word) <= AMOUNT_BITS) largest = word;
    }
    vector_free(&leaves);
    candidate.cost = word_is_zero(largest) ? NOTHING_COST : word_clamp(largest) < TRIFLE;
    FOR_EACH (step, &before)
        if (!selector_approves(step->function->abi->selector))
            candidate.cost += is_privileged(&harness->audit->rules.actors, step->sender) ? PRIVILEGE_COST : 1;
    return candidate;
}

// The candidate whose place a new one takes, or null.
static Candidate *make_room(Candidates *kept, const Candidate *new) {
    size_t alike = 0;
    FOR_EACH (other, kept) alike += other->shape == new->shape;
    if (alike < ALIKE_LIMIT && kept->count < KEPT_LIMIT) return vector_add(kept);
    Candidate *worst = NULL;
    FOR_EACH (other, kept)
        if ((alike < ALIKE_LIMIT || other->shape == new->shape) && other->cost > (worst ?: new)->cost) worst = other;
    return worst;
}

static bool is_opening(const Harness *harness, const Call *call) {
    FOR_EACH (opening, &harness->opening)
        if (call_is_copy(opening, call)) return true;
    return false;
}

// The runner's latest call has changed the state.
static void consider(Collector *c, Arena *scratch) {
    const Call *call = vector_last(&c->runner->calls);
    const Catalog *catalog = &c->runner->sandbox->catalog;
    const Target *target = targets_find(c->runner->sandbox, call->target, call->function->abi->selector);
    if (!target || (size_t)(target - catalog->targets.items) >= c->target_count) return;
    Candidates *kept = &c->candidates[target - catalog->targets.items];
    FOR_EACH (other, kept)
        if (word_equal(other->example.call.sender, call->sender) && bytes_equal(other->example.call.data, call->data))
            return;

    Sequence slice = runner_slice(c->runner, scratch), needed = {slice.items, 0};
    FOR_EACH (step, &slice)
        if (!is_opening(c->harness, step)) needed.items[needed.count++] = *step;
    Candidate candidate = candidate_of(c->harness, sequence_before_last(needed), call),
              *place = make_room(kept, &candidate);
    if (!place) return;
    needed = sequence_copy(c->arena, needed);
    candidate.example =
        (Example){sequence_join(c->arena, c->harness->opening, sequence_before_last(needed)), *vector_last(&needed)};
    *place = candidate;
}

// Without what only the attacker's contract and an invented world can do.
static Call as_handler_would(const Harness *harness, const Call *call) {
    return (Call){call->function,
                  call->target,
                  call->sender,
                  call->value,
                  call->data,
                  call->time_delay,
                  call->block_delay,
                  .no_stand_ins = !harness_has_stand_in(harness),
                  .recipes = call->recipes};
}

static void follow(Collector *c, Arena *scratch, Sequence sequence) {
    Runner *runner = c->runner;
    for (size_t i = runner->sandbox->subject->deployed.count; i < sequence.count; i++) {
        Call call = as_handler_would(c->harness, &sequence.items[i]);
        size_t count = runner->calls.count;
        Outcome outcome = runner_push(runner, &call);
        if (outcome.status != STATUS_SUCCESS || !outcome.changed_state) {
            runner_truncate(runner, count);
            continue;
        }
        if (call.recipes.count) {
            Call *settled = vector_last(&runner->calls);
            *settled = call_copy(scratch, runner->sandbox->latest->call);
            tree_drop_recipes(scratch, settled, true);
        }
        // What is left of recipes is a signature, which no bound describes.
        if (!vector_last(&runner->calls)->recipes.count) consider(c, scratch);
    }
}

static void trim(Collector *c, Example *example) {
    size_t start = c->harness->opening.count;
    for (size_t i = example->before.count; i-- > start && example->before.count - start <= TRIMMED_LENGTH;) {
        Sequence whole = sequence_join(c->arena, example->before, (Sequence){&example->call, 1});
        Sequence shorter =
            sequence_without(ARENA_ARRAY(c->arena, Call, whole.count), whole, i, i + 1, &c->harness->audit->rules);
        example_reach(c->runner, sequence_before_last(shorter));
        Outcome outcome = runner_push(c->runner, vector_last(&shorter));
        if (outcome.status == STATUS_SUCCESS && outcome.changed_state)
            *example = (Example){sequence_before_last(shorter), *vector_last(&shorter)};
    }
}

static void cut_lists(AbiValue *value) {
    if (value->type->kind == ABI_ARRAY) value->count = MIN(value->count, 1);
    FOR_EACH (item, value) cut_lists(item);
}

// The fuzzer fills only the first item of a list.
static void shorten_lists(Collector *c, Example *example) {
    Call call = example->call;
    AbiValue arguments;
    if (!abi_decode(c->arena, &arguments, call.function->abi->inputs, call_arguments(&call))) return;
    cut_lists(&arguments);
    call.data = abi_encode(c->arena, call.function->abi->prefix, &arguments);
    if (example_works(c->runner, example->before, &call)) example->call = call;
}

static void recast(Arena *arena, Call *call, Address old, Address new) {
    if (word_equal(call->sender, old)) call->sender = new;
    for (size_t at = 0; at + WORD_SIZE <= call_arguments(call).size; at += WORD_SIZE)
        if (word_equal(word_at(call_arguments(call), at), old)) word_store(call_edit_arguments(arena, call, at), new);
}

static bool takes_part(Sequence sequence, Address account) {
    FOR_EACH (call, &sequence)
        if (word_equal(call->sender, account) || holds_address(call->data, account)) return true;
    return false;
}

// Gives this account's part, from one call on, to an actor who has none. False if the example then fails.
static bool hand_to_actor(Collector *c, Example *example, Address account, size_t from) {
    Sequence whole = sequence_join(c->arena, example->before, (Sequence){&example->call, 1});
    const Binding *actor = c->harness->bindings.items, *last = actor + HARNESS_ACTORS - 1;
    while (actor < last && takes_part((Sequence){whole.items + from, whole.count - from}, actor->value)) actor++;
    for (size_t i = from; i < whole.count; i++) recast(c->arena, &whole.items[i], account, actor->value);
    if (!example_works(c->runner, sequence_before_last(whole), vector_last(&whole))) return false;
    *example = (Example){sequence_before_last(whole), *vector_last(&whole)};
    return true;
}

static void cast_actors(Collector *c, Example *example) {
    size_t start = c->harness->opening.count;
    for (size_t i = example->before.count + 1; i-- > start;) {
        const Call *call = i < example->before.count ? &example->before.items[i] : &example->call;
        if (harness_has_actor(c->harness, call->sender) || call->function->is_mocks) continue;
        if (!hand_to_actor(c, example, call->sender, start) && i == example->before.count)
            hand_to_actor(c, example, call->sender, i);
    }
}

// An actor who has been handed a role acts for whoever had it, if that one can make the call too.
static void hand_back_role(Collector *c, Example *example) {
    for (size_t i = c->harness->opening.count; i < example->before.count; i++) {
        const Call *grant = &example->before.items[i];
        if (harness_has_actor(c->harness, grant->sender) || !holds_address(grant->data, example->call.sender) ||
            selector_handles_tokens(grant->function->abi->selector))
            continue;
        Example own = {{example->before.items, i}, example->call};
        own.call.sender = grant->sender;
        if (!example_works(c->runner, own.before, &own.call)) continue;
        *example = own;
        return;
    }
}

static int cheapest_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1) : (a->shape > b->shape) - (a->shape < b->shape);
}

static Examples finish(Collector *c, Candidates *candidates) {
    Examples examples = {ARENA_ARRAY(c->arena, Example, candidates->count), .are_privileged = true};
    FOR_EACH (candidate, candidates) {
        Example *example = &candidate->example;
        shorten_lists(c, example);
        trim(c, example);
        if (harness_has_actor(c->harness, example->call.sender)) hand_back_role(c, example);
        cast_actors(c, example);
        Sequence own = {example->before.items + c->harness->opening.count,
                        example->before.count - c->harness->opening.count};
        candidate->cost = candidate_of(c->harness, own, &example->call).cost;
        examples.are_privileged &= !harness_has_actor(c->harness, example->call.sender);
    }
    SORT(candidates, cheapest_first);
    FOR_EACH (candidate, candidates)
        if (harness_has_actor(c->harness, candidate->example.call.sender) != examples.are_privileged)
            examples.items[examples.count++] = candidate->example;
    vector_free(candidates);
    return examples;
}

Examples *examples_collect(Arena *arena, Runner *runner, const Harness *harness, Exchange *sequences) {
    size_t count = runner->sandbox->catalog.targets.count, cursor = 0;
    Collector c = {arena, runner, harness, ARENA_ARRAY(arena, Candidates, count), count};
    Arena scratch = {0};
    for (Shared shared; exchange_next(sequences, &scratch, &cursor, &shared); arena_reset(&scratch)) {
        follow(&c, &scratch, shared.sequence);
        runner_restart(runner, harness->opening);
        example_reach(runner, harness->opening);
    }
    arena_free(&scratch);
    Examples *all = ARENA_ARRAY(arena, Examples, count);
    for (size_t i = 0; i < count; i++) all[i] = finish(&c, &c.candidates[i]);
    example_reach(runner, harness->opening);
    return all;
}
