#include "harness/write/numbers.h"

#include "sandbox/attacker/market.h"
#include "sandbox/transact.h"
#include "subject/parameter.h"
#include "subject/selectors.h"

enum {
    SMALL = 256,
    USUAL_IDS = 8,
    HOUR = 60 * 60,
    YEAR = 365 * 24 * HOUR,
    PRECISION_BITS = 10,
    REAL_DATE = 1000000000
};

// Where calls stop succeeding, to a part in a thousand if that is far out.
typedef struct Edge {
    Word works, fails;
} Edge;

typedef struct Range {
    Edge low, high;
    bool is_endless;
} Range;

static Word power_of_ten(unsigned exponent) {
    return word_exp(word_of(10), word_of(exponent));
}

static Word least_of(Word a, Word b) {
    return word_less(a, b) ? a : b;
}

static Word greatest_of(Word a, Word b) {
    return word_less(a, b) ? b : a;
}

static Edge find_edge(Sample *sample, size_t leaf, Edge edge) {
    for (;;) {
        Word low = least_of(edge.works, edge.fails), high = greatest_of(edge.works, edge.fails),
             gap = word_sub(high, low);
        unsigned low_bits = word_bit_length(low), high_bits = word_bit_length(high);
        if (word_clamp(gap) < 2 || (low_bits > 64 && word_less(gap, word_shr(low, PRECISION_BITS)))) return edge;
        Word middle = high_bits > low_bits + 2 ? word_shl(word_of(1), (low_bits + high_bits) / 2)
                                               : word_add(low, word_shr(gap, 1));
        *(sample_works_with(sample, leaf, middle) ? &edge.works : &edge.fails) = middle;
    }
}

// The largest number itself often means "all there is".
static Range find_range(Sample *sample, size_t leaf) {
    const AbiValue *value = sample->leaves.items[leaf];
    Word own = value->word, top = word_sub(word_mask(value->type->bits), word_of(1));
    Range range = {.high = {top, top}, .is_endless = sample_works_with(sample, leaf, top)};
    if (!word_less(own, top)) own = word_of(1);
    if (!range.is_endless) {
        Word next = word_add(own, word_of(1));
        range.high =
            sample_works_with(sample, leaf, next) ? find_edge(sample, leaf, (Edge){next, top}) : (Edge){own, next};
    }
    if (!sample_works_with(sample, leaf, word_of(0)))
        range.low = sample_works_with(sample, leaf, word_of(1)) ? (Edge){word_of(1), word_of(0)}
                                                                : find_edge(sample, leaf, (Edge){own, word_of(1)});
    return range;
}

static Word input_value(const Sample *sample, int input) {
    const Call *call = &sample->example.call;
    return input == INPUT_SENDER   ? call->sender
           : input == INPUT_TARGET ? call->target
                                   : sample->arguments.items[input].word;
}

static bool tells_edge(Sample *sample, const Getter *view, Edge edge) {
    Word words[VIEW_INPUT_LIMIT];
    for (size_t i = 0; i < view->abi->inputs->count; i++) words[i] = input_value(sample, view->inputs[i]);
    example_reach(sample->runner, sample->example.before);
    Bytes answer = sandbox_ask(sample->runner->sandbox, view->account,
                               market_encode(sample->arena, view->abi->selector, words, view->abi->inputs->count));
    return answer.size && !word_less(word_at(answer, 0), edge.works) && !word_less(edge.fails, word_at(answer, 0));
}

typedef struct ViewSearch {
    Samples samples;
    const Range *ranges;
    const AbiValue *bounded;
    Getter view, best;
    int best_merit;
} ViewSearch;

static bool can_be_input(const ViewSearch *s, int input, const AbiType *wanted) {
    if (input < 0) return wanted->kind == ABI_ADDRESS;
    const AbiValue *argument = &s->samples.items->arguments.items[input];
    return argument != s->bounded && abi_is_scalar(wanted) &&
           string_equal(argument->type->canonical, wanted->canonical) &&
           (wanted->kind != ABI_UINT || parameter_is_id(argument->type));
}

// Views agree by chance where there is one user, so one about the sender is the likelier. A small number agrees with
// much, so there the name must fit too.
static int merit_of(const ViewSearch *s) {
    const AbiFunction *abi = s->view.abi;
    const AbiType name = {.name = abi->name}, *parameter = s->bounded->type;
    bool is_namesake = *parameter->name && strcasestr(abi->name, parameter->name + strspn(parameter->name, "_"));
    bool counts =
        parameter_is_id(parameter) && PARAMETER_NAMED(&name, "count", "length", "next", "last", "total", "num");
    if (word_less(s->ranges->high.works, word_of(SMALL)) && !is_namesake && !counts) return 0;
    int merit = 1 + 2 * (int)abi->inputs->count + PARAMETER_NAMED(&name, "max", "balance");
    for (size_t i = 0; i < abi->inputs->count; i++) {
        int input = s->view.inputs[i];
        const AbiType *given = input >= 0 ? s->samples.items->arguments.items[input].type : NULL;
        merit += input == INPUT_TARGET                                     ? -2
                 : !given                                                  ? 0
                 : given->kind != ABI_ADDRESS || parameter_is_giver(given) ? 1
                                                                           : -1;
    }
    return merit;
}

static void try_inputs(ViewSearch *s, size_t count) {
    const AbiType *inputs = s->view.abi->inputs;
    for (int input = INPUT_TARGET; count < inputs->count && input < (int)s->samples.items->arguments.count; input++) {
        s->view.inputs[count] = input;
        if (can_be_input(s, input, &inputs->items[count])) try_inputs(s, count + 1);
    }
    if (count < inputs->count || merit_of(s) <= s->best_merit) return;
    for (size_t i = 0; i < s->samples.count; i++)
        if (!tells_edge(&s->samples.items[i], &s->view, s->ranges[i].high)) return;
    s->best = s->view;
    s->best_merit = merit_of(s);
}

static bool gives_number(const AbiFunction *abi) {
    return abi->mutability <= ABI_VIEW && abi->outputs->count == 1 && abi->outputs->items->kind == ABI_UINT &&
           string_starts_with(abi->outputs->items->internal_type, "uint");
}

static bool calls_into(Sample *sample, Address account) {
    example_works(sample->runner, sample->example.before, &sample->example.call);
    FOR_EACH (call, &sample->runner->sandbox->vm->record.calls)
        if (word_equal(call->recipient->address, account)) return true;
    return false;
}

// The target's own views, and the balances of each token that the call touches.
static Getter find_view(const Binder *binder, Samples samples, const Range *ranges, size_t leaf) {
    ViewSearch s = {samples, ranges, samples.items->leaves.items[leaf], .best_merit = 0};
    for (int is_own = 1; is_own >= 0; is_own--) {
        FOR_EACH (binding, &binder->harness->bindings) {
            if (!binding->contract || word_equal(binding->value, samples.items->example.call.target) != is_own ||
                !(is_own || (market_is_token(binding->contract) && calls_into(samples.items, binding->value))))
                continue;
            FOR_EACH (abi, &binding->contract->abi.functions) {
                s.view = (Getter){binding->value, abi, {0}};
                if ((is_own || abi->selector == SELECTOR_BALANCE_OF) && gives_number(abi) &&
                    abi->inputs->count <= VIEW_INPUT_LIMIT)
                    try_inputs(&s, 0);
            }
        }
    }
    return s.best;
}

static bool is_date(const AbiType *type) {
    return PARAMETER_NAMED(type, "deadline", "expiry", "expiration", "expire", "until", "timestamp");
}

static bool is_amount(const AbiType *type) {
    return PARAMETER_NAMED(type, "amount", "amt", "asset", "share", "value", "wad", "liquidity", "quantity") &&
           !PARAMETER_NAMED(type, "min", "max");
}

// A limit on slippage.
static bool is_least_wanted(const AbiType *type) {
    return PARAMETER_NAMED(type, "min", "minimum") &&
           PARAMETER_NAMED(type, "amount", "out", "output", "share", "asset", "return");
}

static void set_range(Bound *bound, BoundKind kind, Word low, Word high) {
    bound->kind = kind;
    bound->low = low;
    bound->high = least_of(high, word_mask(bound->value->type->bits));
}

// A billion tokens of 18 decimals, or a million ether.
static Word usual_most(const AbiType *type) {
    return power_of_ten(type->bits == ETHER_BITS ? 24 : 27);
}

void numbers_guess(Bound *bound) {
    const AbiType *type = bound->value->type;
    if (is_date(type))
        set_range(bound, BOUND_FUTURE, word_of(0), word_of(YEAR));
    else if (parameter_is_id(type))
        set_range(bound, BOUND_RANGE, word_of(0), word_of(USUAL_IDS));
    else if (is_least_wanted(type))
        set_range(bound, BOUND_RANGE, word_of(0), word_of(SMALL));
    else if (is_amount(type))
        set_range(bound, BOUND_RANGE, word_of(1), usual_most(type));
    else
        bound->kind = BOUND_NONE;
}

// A limit is most likely the roundest number that it can be.
static Word roundest(Edge edge) {
    Word low = least_of(edge.works, edge.fails), high = greatest_of(edge.works, edge.fails);
    for (unsigned zeros = 77; zeros && word_clamp(word_sub(high, low)) > 1; zeros--) {
        Word round = word_sub(high, word_mod(high, power_of_ten(zeros)));
        if (!word_less(round, low)) return round;
    }
    return edge.works;
}

static bool is_round(Word number) {
    return word_equal(word_round_down(number), number) || word_is_zero(word_mod(number, word_of(HOUR)));
}

static void bound_by_constants(Bound *bound, Samples samples, const Range *ranges) {
    const AbiType *type = bound->value->type;
    Word low = roundest(ranges->low), high = roundest(ranges->high), highest = high;
    bool is_steady = samples.items->is_at_start || (samples.count > 1 && is_round(high));
    for (size_t i = 1; i < samples.count; i++) {
        is_steady &= word_equal(roundest(ranges[i].high), high);
        highest = greatest_of(highest, ranges[i].high.works);
        low = least_of(low, roundest(ranges[i].low));
    }
    bool is_small = word_less(highest, word_of(SMALL));
    if (parameter_is_id(type) && (is_small || !is_steady))
        set_range(bound, BOUND_RANGE, word_of(0), greatest_of(is_small ? highest : word_of(0), word_of(USUAL_IDS)));
    else if (!samples.items->is_at_start && !word_is_zero(highest) &&
             ((is_small && is_amount(type)) || is_least_wanted(type)))
        numbers_guess(bound);
    else if (is_small && !samples.items->is_at_start && !word_is_zero(highest))
        set_range(bound, BOUND_RANGE, word_of(0), word_add(word_shl(highest, 1), word_of(1)));
    else if (word_equal(low, highest) && (is_steady || is_small))
        bound->kind = BOUND_FIXED;
    else if (word_equal(ranges->low.works, ranges->high.works) && !is_small)
        bound->kind = BOUND_NONE; // it repeats something from an earlier call
    else if (word_less(low, usual_most(type)) && word_less(word_shl(usual_most(type), 16), highest))
        set_range(bound, BOUND_RANGE, low, usual_most(type)); // only an overflow stops it
    else if (is_steady)
        set_range(bound, BOUND_LIMIT, low, high);
    else
        set_range(bound, BOUND_RANGE, least_of(low, word_of(1)),
                  greatest_of(word_round_down(highest), power_of_ten(21)));
}

// What a setter replaces; zero if the call is none.
static Word replaced_value(Sample *sample, const AbiValue *argument) {
    const Call *call = &sample->example.call;
    Sandbox *sandbox = sample->runner->sandbox;
    FOR_EACH (abi, &call->function->contract->abi.functions) {
        if (!gives_number(abi) || abi->inputs->count) continue;
        example_reach(sample->runner, sample->example.before);
        Word before = word_at(sandbox_ask(sandbox, call->target, abi->prefix), 0);
        runner_push(sample->runner, call);
        Word after = word_at(sandbox_ask(sandbox, call->target, abi->prefix), 0);
        if (!word_equal(before, after) && word_equal(after, argument->word)) return before;
    }
    return word_of(0);
}

static void bound_endless(Bound *bound, Sample *sample, Edge low) {
    Word old = replaced_value(sample, bound->value);
    if (word_clamp(old) > SMALL && word_bit_length(old) < WORD_BITS - 2)
        set_range(bound, BOUND_RANGE, word_round_down(word_shr(old, 2)), word_round_down(word_shl(old, 2)));
    else if (word_clamp(low.works) > 1)
        set_range(bound, BOUND_RANGE, roundest(low),
                  greatest_of(usual_most(bound->value->type), word_shl(low.works, 1)));
    else
        numbers_guess(bound);
}

void numbers_infer(Bound *bound, const Binder *binder, Samples samples, size_t leaf) {
    const AbiType *type = bound->value->type;
    Sample *first = samples.items;
    Range *ranges = ARENA_ARRAY(first->arena, Range, samples.count);
    for (size_t i = 0; i < samples.count; i++) ranges[i] = find_range(&samples.items[i], leaf);
    example_reach(first->runner, first->example.before);
    Word now = word_add(first->runner->sandbox->vm->block.timestamp, word_of(first->example.call.time_delay));
    Word ahead = word_sub(ranges->low.works, now);
    if (word_clamp(ahead) <= YEAR && (is_date(type) || word_clamp(now) > REAL_DATE)) {
        set_range(bound, BOUND_FUTURE, ahead,
                  least_of(word_sub(ranges->high.works, now), word_add(ahead, word_of(YEAR))));
    } else if (ranges->is_endless) {
        bound_endless(bound, first, ranges->low);
    } else if (!word_is_zero(ranges->high.works) && (bound->view = find_view(binder, samples, ranges, leaf)).abi) {
        bool is_pinned = !word_less(ranges->low.works,
                                    word_sub(ranges->high.works, word_shr(ranges->high.works, PRECISION_BITS - 1)));
        bound->kind = is_pinned && !parameter_is_id(type) ? BOUND_VIEW : BOUND_UP_TO;
        bound->low = parameter_is_id(type) ? word_of(0) : least_of(ranges->low.works, word_of(1));
    } else {
        bound_by_constants(bound, samples, ranges);
    }
}
