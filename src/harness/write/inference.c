#include "harness/write/inference.h"

#include "harness/write/guess.h"
#include "harness/write/numbers.h"
#include "sandbox/attacker/market.h"
#include "sandbox/probe.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"
#include "sandbox/transcript.h"
#include "subject/parameter.h"
#include "subject/selectors.h"
#include "subject/wiring.h"

enum { SAMPLE_LIMIT = 3, LITERAL_LIMIT = 128 };

typedef struct Inference {
    Binder *binder;
    Arena *arena; // the harness's
    Samples samples;
    size_t leaf; // the next
} Inference;

static void add_approval(CallBounds *bounds, Approval approval) {
    FOR_EACH (known, &bounds->approvals)
        if (word_equal(known->token, approval.token) &&
            (approval.spender_view ? known->spender_view == approval.spender_view
                                   : word_equal(known->spender, approval.spender)))
            return;
    if (bounds->approvals.count < APPROVAL_LIMIT) bounds->approvals.items[bounds->approvals.count++] = approval;
}

// The target's view that gives this contract for the sender, as where each user has a proxy; or null.
static const AbiFunction *find_spender_view(Sandbox *sandbox, Arena *arena, const Call *call, Address spender) {
    FOR_EACH (abi, &call->function->contract->abi.functions)
        if (abi->mutability <= ABI_VIEW && abi->inputs->count == 1 && abi->outputs->count == 1 &&
            string_equal(abi->inputs->items->internal_type, "address") &&
            word_equal(
                word_at(sandbox_ask(sandbox, call->target, market_encode(arena, abi->selector, &call->sender, 1)), 0),
                spender))
            return abi;
    return NULL;
}

// Whatever pulls the sender's tokens must be allowed to.
static void find_approvals(CallBounds *bounds, const Binder *binder, Runner *runner, const Example *example) {
    Sandbox *sandbox = runner->sandbox;
    example_reach(runner, example->before);
    Transcript transcript = transcript_new(NULL);
    Probe probe = probe_begin_unseen(sandbox, &transcript.observer);
    sandbox_run(sandbox, &example->call);
    probe_end(&probe);
    FOR_EACH (seen, &transcript.calls) {
        Approval approval = {seen->recipient, seen->sender, NULL,
                             targets_find(sandbox, seen->recipient, SELECTOR_APPROVE_ALL)};
        if (!seen->depth || seen->opcode != OP_CALL || seen->is_undone ||
            !selector_pulls_tokens(abi_selector_of(seen->data)) ||
            !word_equal(word_at(seen->data, SELECTOR_SIZE), example->call.sender) ||
            !binder_find(binder, approval.token) ||
            !(approval.is_for_all || targets_find(sandbox, approval.token, SELECTOR_APPROVE)))
            continue;
        if (!binder_find(binder, approval.spender))
            approval.spender_view = find_spender_view(sandbox, &transcript.arena, &example->call, approval.spender);
        if (approval.spender_view || binder_find(binder, approval.spender)) add_approval(bounds, approval);
    }
    transcript_free(&transcript);
}

static bool is_contract(Binder *binder, const Binding *binding) {
    return !binding->is_word &&
           (is_stand_in(binding->value) || sandbox_account(binder->sandbox, binding->value)->code->bytes.size);
}

static void infer_address(Inference *in, Bound *bound) {
    Sample *sample = in->samples.items;
    Harness *harness = in->binder->harness;
    const AbiType *type = bound->value->type;
    Address own = bound->value->word, sender = sample->example.call.sender;
    Address other = harness->bindings.items[word_equal(harness->bindings.items->value, sender)].value;
    bool takes_accounts = !wants_contract(type) || harness_has_actor(harness, own);
    if (takes_accounts &&
        ((harness_has_actor(harness, own) && !word_equal(own, sender)) || sample_works_with(sample, in->leaf, other))) {
        bound->kind = BOUND_ACTOR;
        if (!wants_contract(type)) return;
    } else if (takes_accounts && sample_works_with(sample, in->leaf, sender)) {
        bound->kind = BOUND_SENDER;
        return;
    } else {
        bound->kind = binder_can_bind(in->binder, own, false) ? BOUND_FIXED : BOUND_NONE;
    }
    // Where any address will do, the tokens are the ones that mean something.
    const Catalog *catalog = &in->binder->sandbox->catalog;
    Address *choices = ARENA_ARRAY(in->arena, Address, CHOICE_LIMIT);
    bound->choices.items = choices;
    for (int is_likely = 1; is_likely >= 0 && !bound->choices.count; is_likely--)
        FOR_EACH (binding, &harness->bindings) {
            bool fits = (binding->contract && word_equal(binding->value, own)) ||
                        (parameter_is_token(type) && LISTS_ADDRESS(&catalog->tokens, binding->value)) ||
                        (binding->contract && wiring_fits(harness->audit->project, type, binding->contract));
            if (fits == is_likely && bound->choices.count < CHOICE_LIMIT && is_contract(in->binder, binding) &&
                sample_works_with(sample, in->leaf, binding->value))
                choices[bound->choices.count++] = binding->value;
        }
    if (bound->choices.count) bound->kind = BOUND_AMONG;
}

// What an earlier call had to bring about is no constant.
static BoundKind fix_if_constant(const Inference *in, bool is_plain) {
    return is_plain || in->samples.items->is_at_start ? BOUND_FIXED : BOUND_NONE;
}

static BoundKind infer_word(Inference *in, const AbiValue *value) {
    if (sample_works_with(in->samples.items, in->leaf, word_xor(value->word, word_shl(word_of(1), WORD_BITS - 1))))
        return BOUND_NONE;
    return fix_if_constant(in, word_is_zero(value->word) || binder_can_bind(in->binder, value->word, true));
}

static BoundKind infer_bytes(Inference *in, const AbiValue *value) {
    if (sample_works_with_bytes(in->samples.items, in->leaf, bytes_of_string("any"))) return BOUND_NONE;
    if (!sample_works_with_bytes(in->samples.items, in->leaf, (Bytes){0}))
        return value->bytes.size <= LITERAL_LIMIT ? fix_if_constant(in, false) : BOUND_NONE;
    in->samples.items->leaves.items[in->leaf]->bytes.size = 0;
    return BOUND_FIXED;
}

static void infer_signed(Inference *in, Bound *bound) {
    const AbiValue *value = bound->value;
    Word most = word_mask(value->type->bits - 1),
         size = word_is_negative(value->word) ? word_negate(value->word) : value->word;
    bound->high = word_shl(word_of(16), word_bit_length(size));
    if (word_is_zero(size)) size = most; // it tells nothing
    bool is_free =
        word_bit_length(size) + 6 > value->type->bits || sample_works_with(in->samples.items, in->leaf, most);
    bound->kind = is_free ? BOUND_NONE : BOUND_MAGNITUDE;
}

static void infer(Inference *in, Bound *bound) {
    const AbiType *type = bound->value->type;
    FOR_EACH (item, bound) infer(in, item);
    if (type->kind >= ABI_FIXED_ARRAY) return;
    if (bound->value == in->samples.items->tied)
        bound->kind = BOUND_PAID;
    else if (type->kind == ABI_BOOL || type->members)
        bound->kind = BOUND_NONE;
    else if (type->kind == ABI_ADDRESS)
        infer_address(in, bound);
    else if (type->kind == ABI_UINT)
        numbers_infer(bound, in->binder, in->samples, in->leaf);
    else if (type->kind == ABI_INT)
        infer_signed(in, bound);
    else
        bound->kind = (type->kind == ABI_FIXED_BYTES ? infer_word : infer_bytes)(in, bound->value);
    in->leaf++;
}

// Another way to call the function: a zero where the bounds fix a number, or the reverse, as for assets or else shares.
// With `is_strict`, any other value where they fix one.
static bool is_another_way(const Bound *bound, const AbiValue *value, bool is_strict) {
    bool is_fixed = bound->kind == BOUND_FIXED && abi_is_scalar(value->type);
    if (!is_strict)
        return is_fixed && value->type->kind == ABI_UINT &&
               word_is_zero(bound->value->word) != word_is_zero(value->word);
    for (size_t i = 0; i < MIN(bound->count, value->count); i++)
        if (is_another_way(&bound->items[i], &value->items[i], true)) return true;
    return is_fixed && !word_equal(bound->value->word, value->word);
}

// A value that needs more calls before it than the first example did is most likely one that those calls made up.
static void remove_covered(Arena *arena, Examples *examples, const CallBounds *bounds) {
    size_t kept = 0, length = examples->items->before.count;
    for (size_t i = 1; i < examples->count; i++) {
        Example example = examples->items[i];
        AbiValue arguments;
        bool is_other = false;
        if (!abi_decode(arena, &arguments, example.call.function->abi->inputs, call_arguments(&example.call))) continue;
        for (size_t j = 0; j < arguments.count; j++)
            is_other |=
                is_another_way(&bounds->arguments.items[j], &arguments.items[j], example.before.count <= length);
        if (is_other) examples->items[kept++] = example;
    }
    examples->count = kept;
}

static bool is_shaped_alike(const Sample *a, const Sample *b) {
    bool is_alike = a->leaves.count == b->leaves.count && !a->tied == !b->tied;
    for (size_t i = 0; is_alike && i < a->leaves.count; i++)
        is_alike = a->leaves.items[i]->type->name == b->leaves.items[i]->type->name &&
                   word_is_zero(a->leaves.items[i]->word) == word_is_zero(b->leaves.items[i]->word);
    return is_alike;
}

static bool needs_only_approvals(const Harness *harness, const Example *example) {
    for (size_t i = harness->opening.count; i < example->before.count; i++)
        if (!selector_approves(example->before.items[i].function->abi->selector)) return false;
    return true;
}

CallBounds inference_run(Binder *binder, Runner *runner, Examples *examples) {
    Arena *arena = &binder->harness->arena, scratch = {0};
    Inference in = {binder, arena, {ARENA_ARRAY(arena, Sample, SAMPLE_LIMIT), 0}, 0};
    CallBounds bounds = {examples->items->call.sender, examples->items->call.target,
                         .approvals.items = ARENA_ARRAY(arena, Approval, APPROVAL_LIMIT)};
    FOR_EACH (example, examples) find_approvals(&bounds, binder, runner, example);
    FOR_EACH (example, examples) {
        if (in.samples.count == SAMPLE_LIMIT) break;
        Sample *sample = &in.samples.items[in.samples.count];
        *sample = (Sample){runner, &scratch, .is_at_start = needs_only_approvals(binder->harness, example)};
        Example approved = *example; // so that an allowance is not taken for the limit
        approved.before = example_approve(&scratch, runner->sandbox, example->before, &bounds, example->call.sender);
        if (sample_open(sample, arena, approved) && is_shaped_alike(in.samples.items, sample))
            in.samples.count++;
        else
            vector_free(&sample->leaves);
    }
    if (in.samples.count) {
        bounds.arguments = bound_of_value(arena, &in.samples.items->arguments);
        bounds.paid = bound_of_value(arena, &in.samples.items->paid);
        infer(&in, &bounds.arguments);
        if (examples->items->call.function->abi->mutability == ABI_PAYABLE) infer(&in, &bounds.paid);
        bounds.is_at_start = in.samples.items->is_at_start;
        remove_covered(&scratch, examples, &bounds);
    } else {
        bounds = guess_bounds(binder, (Target){examples->items->call.target, examples->items->call.function});
        examples->count = 0;
    }
    FOR_EACH (sample, &in.samples) vector_free(&sample->leaves);
    runner_restart(runner, binder->harness->opening);
    example_reach(runner, binder->harness->opening);
    arena_free(&scratch);
    return bounds;
}
