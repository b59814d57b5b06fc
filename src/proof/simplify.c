#include "proof/simplify.h"

#include "subject/input.h"
#include "subject/recipe.h"

enum { BISECTION_LIMIT = 24 };

static const Word ONE_ETHER = {{1000000000000000000}};

typedef struct Simplifier {
    Shrinker *shrinker;
    const Sandbox *sandbox;
    Arena *arena;
    size_t index; // a success may cut the sequence short of it
    Call call;
} Simplifier;

static bool try_call(Simplifier *s, Call changed) {
    call_fit_delays(&changed, &s->sandbox->subject->rules);
    if (s->index >= s->shrinker->best->sequence.count || call_is_copy(&changed, &s->call)) return false;
    size_t count = copy_best(s->shrinker);
    s->shrinker->variant[s->index] = changed;
    if (!try_variant(s->shrinker, count)) return false;
    s->call = changed;
    return true;
}

// Tries the call with one field changed.
#define TRY_WITH(s, field, ...)      \
    ({                               \
        Call changed = (s)->call;    \
        changed.field = __VA_ARGS__; \
        try_call(s, changed);        \
    })

static Word value_of(Simplifier *s, const Input *input) {
    return input_get((Sequence){&s->call, 1}, input);
}

static bool try_input(Simplifier *s, const Input *input, Word word) {
    Call changed = s->call;
    return !word_equal(word, value_of(s, input)) && input_set(s->arena, (Sequence){&changed, 1}, input, word) &&
           try_call(s, changed);
}

// Towards 0, then the least power of ten that will do, then one or two significant digits.
static void shrink_number(Simplifier *s, const Input *input) {
    Word value = value_of(s, input);
    if (word_is_zero(value) || try_input(s, input, word_of(0))) return;
    Word powers[78], ten = word_of(10);
    size_t count = 0;
    for (Word power = word_of(1); count < COUNT_OF(powers) && word_less(power, value); power = word_mul(power, ten))
        powers[count++] = power;
    if (!count || try_input(s, input, powers[0])) return;
    size_t fails = 0;
    for (size_t works = count; works - fails > 1;) {
        size_t middle = (fails + works) / 2;
        if (try_input(s, input, powers[middle]))
            value = powers[works = middle];
        else
            fails = middle;
    }
    Word unit = powers[fails];
    for (int digits = 0; digits < 2 && !word_is_zero(unit); digits++, unit = word_div(unit, ten)) {
        Word low = word_div(value, unit);
        for (uint64_t multiple = digits ? word_clamp(low) : 2; multiple <= word_clamp(low); multiple++) {
            Word candidate = word_mul(unit, word_of(multiple));
            if (word_equal(candidate, value) || try_input(s, input, candidate)) return;
        }
    }
}

// One ether reads better than one wei, where either will do.
static void shrink_ether(Simplifier *s, const Input *input) {
    Word value = value_of(s, input);
    if (word_is_zero(value) || try_input(s, input, word_of(0))) return;
    if (!word_equal(value, ONE_ETHER) && !try_input(s, input, ONE_ETHER)) shrink_number(s, input);
}

// In whole days, hours or minutes if that is possible.
static void shrink_time_delay(Simplifier *s) {
    static const uint32_t units[] = {86400, 3600, 60, 1};
    if (!s->call.time_delay || TRY_WITH(s, time_delay, 0)) return;
    uint32_t fails = 0;
    for (size_t i = 0; i < COUNT_OF(units) && !fails; i++) {
        for (int turn = 0; turn < BISECTION_LIMIT; turn++) {
            uint32_t middle = (uint32_t)(((uint64_t)fails + s->call.time_delay) / 2 / units[i] * units[i]);
            if (middle <= fails) middle = fails + units[i];
            if (middle <= fails || middle >= s->call.time_delay) break;
            if (!TRY_WITH(s, time_delay, middle)) fails = middle;
        }
    }
}

// The attacker shows that anyone can make a call; a user, that the deployer's powers are not needed.
static void shrink_sender(Simplifier *s, const Input *input) {
    const Sandbox *sandbox = s->sandbox;
    const Actors *actors = sandbox->actors;
    TRY_WITH(s, relayed, false);
    bool is_deposit = !word_is_zero(s->call.value);
    if (!sandbox->subject->rules.has_attacker) {
        if (s->call.function != sandbox->catalog.closing.function) try_input(s, input, sandbox->senders.items[0]);
    } else if (!is_attacker(actors, s->call.sender)) {
        if (is_deposit || !try_input(s, input, actors->attacker)) try_input(s, input, actors->alice);
    } else if (is_deposit) {
        // The attacker's own deposit can hide a theft until an honest refund, which would then get the blame.
        Call deposit = s->call;
        deposit.sender = actors->alice;
        deposit.relayed = false;
        try_call(s, deposit);
    }
}

// A theft of one wei convinces nobody, where a larger argument would take more.
static void raise_harm(Simplifier *s, const Input *input) {
    Shrinker *shrinker = s->shrinker;
    if (!shrinker->least_harm || input->type->kind != ABI_UINT || input->type->bits < 64) return;
    shrinker->least_harm++;
    try_input(s, input, ONE_ETHER);
    shrinker->least_harm = shrinker->best->verdict.suspicion.harm;
}

static void shrink_scalar(Simplifier *s, const Input *input) {
    AbiKind kind = input->type->kind;
    raise_harm(s, input);
    Word value = value_of(s, input);
    // How the contracts were wired together is part of the story, even where the bug does not need it.
    if (s->call.function->opens && kind == ABI_ADDRESS && s->sandbox->subject->deployed.count > 1) return;
    // Nobody gives away what they have paid for.
    if (kind == ABI_ADDRESS && s->sandbox->subject->rules.has_attacker && is_user(s->sandbox->actors, s->call.sender) &&
        !input->node && (word_equal(value, s->call.sender) || try_input(s, input, s->call.sender)))
        return;
    if (word_equal(value, ATTACKER_CONTRACT)) try_input(s, input, s->sandbox->actors->attacker);
    if (kind == ABI_UINT || (kind == ABI_INT && !word_is_negative(value)))
        shrink_number(s, input);
    else if (!word_is_zero(value) && !try_input(s, input, word_of(0)) && kind == ABI_INT)
        try_input(s, input, WORD_MAX);
}

static void shrink_input(Simplifier *s, const Input *input) {
    switch (input->kind) {
    case INPUT_ARGUMENT:
        s->shrinker->least_harm = s->shrinker->best->verdict.suspicion.harm;
        if (abi_is_scalar(input->type) && input->type != &SELECTOR_TYPE) shrink_scalar(s, input);
        s->shrinker->least_harm = 0;
        break;
    case INPUT_VALUE:
    case INPUT_FORCED_ETHER: shrink_ether(s, input); break;
    case INPUT_SENDER: shrink_sender(s, input); break;
    case INPUT_TIME_DELAY: shrink_time_delay(s); break;
    case INPUT_REPLY:
    case INPUT_BLOCK_DELAY:
    case INPUT_LOAN: shrink_number(s, input); break;
    default: try_input(s, input, word_of(0));
    }
}

static void simplify_results(Simplifier *s, size_t node) {
    for (size_t i = SIZE_MAX; (i = MIN(i, tree_call(&s->call, node)->replies.count)) && i--;) {
        Reply reply = tree_call(&s->call, node)->replies.items[i];
        Call changed = s->call, *call = tree_edit(s->arena, &changed, node);
        *call_edit_reply(s->arena, call, reply.ask) = (Reply){.ask = reply.ask, .calls = reply.calls};
        call_prune_replies(s->arena, call);
        bool is_plain = reply.result == REPLY_USUAL && reply.calls.count;
        if (is_plain || try_call(s, changed) || reply.size <= WORD_SIZE) continue;
        changed = s->call;
        call_edit_reply(s->arena, tree_edit(s->arena, &changed, node), reply.ask)->size = WORD_SIZE;
        try_call(s, changed);
    }
}

// From the last node to the first, so that each keeps its number until its turn.
static void prune_tree(Simplifier *s) {
    if (s->call.replies.count) TRY_WITH(s, replies, (Replies){0});
    for (size_t node = tree_size(&s->call); node--;) {
        Call changed = s->call;
        if (node) tree_remove(s->arena, &changed, node);
        if (!try_call(s, changed)) simplify_results(s, node);
    }
}

static bool try_arguments(Simplifier *s, size_t node, const AbiValue *arguments) {
    Call changed = s->call;
    arguments_set(s->arena, s->sandbox->subject, tree_edit(s->arena, &changed, node), arguments);
    return bytes_equal(tree_call(&changed, node)->data, tree_call(&s->call, node)->data) || try_call(s, changed);
}

// Tries, in the place of an inner call, each call that lies within it. True if one will do.
static bool unwrap(Simplifier *s, size_t node, const AbiValue *arguments, AbiValue *call, AbiValue within) {
    AbiValue whole = *call;
    FOR_EACH (item, &within) {
        if (arguments_callee(s->sandbox->subject, item)) {
            *call = *item;
            call->type = whole.type;
            if (try_arguments(s, node, arguments)) return true;
            *call = whole;
        }
        if (unwrap(s, node, arguments, call, *item)) return true;
    }
    return false;
}

// Shortens the arrays and strings in a part of the arguments. An inner call goes whole, or not at all.
static void shorten(Simplifier *s, size_t node, const AbiValue *arguments, AbiValue *part) {
    AbiValue whole = *part;
    bool is_call = arguments_callee(s->sandbox->subject, part), is_string = abi_is_byte_string(part->type);
    if (is_call) {
        *part = (AbiValue){.type = part->type};
        if (!try_arguments(s, node, arguments)) *part = whole;
        while (unwrap(s, node, arguments, part, *part)) continue;
    }
    size_t *length = is_string ? &part->bytes.size : &part->count;
    for (size_t cut = *length; cut && !is_call && (is_string || part->type->kind == ABI_ARRAY);
         cut = MIN(cut, *length)) {
        *length -= cut;
        if (try_arguments(s, node, arguments)) continue;
        *length += cut;
        cut /= 2;
    }
    // What matters in a list may come last, as in a batch of calls.
    while (part->type->kind == ABI_ARRAY && part->count > 1) {
        part->items++, part->count--;
        if (try_arguments(s, node, arguments)) continue;
        part->items--, part->count++;
        break;
    }
    FOR_EACH (item, part) shorten(s, node, arguments, item);
}

// Calldata that is cut short, or laid out oddly, may do as a proper inner call. True if some did.
static bool mend_inner_call(Simplifier *s, size_t node, const AbiValue *arguments, AbiValue *part) {
    FOR_EACH (item, part)
        if (mend_inner_call(s, node, arguments, item)) return true;
    Bytes given = part->bytes;
    bool is_raw = part->type->kind == ABI_BYTES && !part->count && given.size >= SELECTOR_SIZE;
    const Function *function = is_raw ? subject_find_selector(s->sandbox->subject, abi_selector_of(given)) : NULL;
    if (!function) return false;
    const AbiFunction *abi = function->abi;
    size_t missing = abi_heads_size(abi->inputs, abi->inputs->count) + WORD_SIZE;
    Bytes padded =
        bytes_join(s->arena, bytes_after(given, SELECTOR_SIZE), (Bytes){arena_alloc(s->arena, missing), missing});
    AbiValue inner;
    if (!abi_decode(s->arena, &inner, abi->inputs, padded)) return false;
    part->bytes = abi_encode(s->arena, abi->prefix, &inner);
    if (!bytes_equal(part->bytes, given) && try_arguments(s, node, arguments)) return true;
    part->bytes = given;
    return false;
}

static void shorten_arguments(Simplifier *s, size_t node) {
    AbiValue arguments;
    const Subject *subject = s->sandbox->subject;
    do
        if (!arguments_decode(s->arena, &arguments, subject, tree_call(&s->call, node))) return;
    while (mend_inner_call(s, node, &arguments, &arguments));
    if (try_arguments(s, node, &arguments)) shorten(s, node, &arguments, &arguments);
}

static void drop_signatures(Simplifier *s, size_t node) {
    Call changed = s->call;
    Recipes recipes = tree_call(&changed, node)->recipes;
    if (!recipes.count) return;
    Call *call = tree_edit(s->arena, &changed, node);
    *call = call_copy(s->arena, call);
    FOR_EACH (recipe, &recipes) recipe_write_signature(call, recipe, (Signature){0});
    call->recipes = (Recipes){0};
    try_call(s, changed);
}

void simplify_call(Shrinker *shrinker, size_t index) {
    Replayer *replayer = shrinker->replayer;
    Simplifier s = {shrinker, replayer->sandbox, &replayer->arena, index, shrinker->best->sequence.items[index]};
    if (shrinker->best->verdict.assumptions & ASSUME_REPLY) TRY_WITH(&s, no_stand_ins, true);
    prune_tree(&s);
    Call prompt = s.call;
    prompt.time_delay = prompt.block_delay = 0;
    try_call(&s, prompt);

    // What surrounds the call comes first, and the most far-fetched of that before the rest.
    Inputs inputs = {0};
    inputs_list(&inputs, s.sandbox->subject, (Sequence){&s.call, 1}, 0, INPUT_KIND_COUNT - 1);
    for (size_t i = inputs.count; i--;)
        if (inputs.items[i].kind >= INPUT_SENDER) shrink_input(&s, &inputs.items[i]);
    for (size_t node = 0; node < tree_size(&s.call); node++) {
        drop_signatures(&s, node);
        shorten_arguments(&s, node);
    }
    inputs_list(&inputs, s.sandbox->subject, (Sequence){&s.call, 1}, 0, INPUT_VALUE);
    FOR_EACH (input, &inputs) shrink_input(&s, input);
    inputs_free(&inputs);
}
