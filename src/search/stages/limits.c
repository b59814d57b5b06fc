#include "search/stages/limits.h"

#include "search/execute.h"

enum { ROUGH_STEPS = 14, EXACT_STEPS = 128 };

typedef struct Bisection {
    Executor *ex;
    Call call;
    size_t position;
    Input input;
} Bisection;

static bool accepts(Bisection *b, Word amount) {
    runner_truncate(&b->ex->runner, b->position);
    if (executor_is_done(b->ex) || !input_set(&b->ex->gen->scratch, (Sequence){&b->call, 1}, &b->input, amount))
        return false;
    execute_call(b->ex, &b->call);
    return b->ex->was_effective;
}

static bool choose_amount(Bisection *b) {
    Generator *gen = b->ex->gen;
    size_t seen = 0;
    inputs_list_arguments(&gen->inputs, gen->subject, &b->call);
    FOR_EACH (input, &gen->inputs)
        if (input->type->kind == ABI_UINT && !input->type->members && one_in(gen, ++seen)) b->input = *input;
    return b->input.type != NULL;
}

// Their geometric mean while they are far apart.
static Word between(Word low, Word high) {
    unsigned apart = word_bit_length(high) - word_bit_length(low);
    return apart > 2 ? word_shr(high, apart / 2) : word_add(low, word_shr(word_sub(high, low), 1));
}

void limits_push_last_call(Executor *ex) {
    Bisection b = {ex, *vector_last(&ex->runner.calls), .position = ex->runner.calls.count - 1};
    if (!is_on(ex->gen, USE_LIMITS) || !choose_amount(&b)) return;
    Word low = input_get((Sequence){&b.call, 1}, &b.input), high = low, most = word_mask(b.input.type->bits);
    if (secrets_are_in(ex->subject->project->secrets, low)) return;
    Stage stage = executor_enter(ex, STAGE_LIMITS);
    Word original = low;
    for (unsigned shift = 4; word_equal(low, high) && !word_equal(low, most); shift *= 2) {
        bool fits = word_bit_length(low) + shift < b.input.type->bits;
        high = fits ? word_shl(word_or(low, word_of(1)), shift) : most;
        if (accepts(&b, high)) low = high;
    }
    if (word_equal(low, most)) low = high = original;
    for (int left = one_in(ex->gen, 4) ? EXACT_STEPS : ROUGH_STEPS; left && word_clamp(word_sub(high, low)) > 1;) {
        left -= word_bit_length(high) - word_bit_length(low) <= 2;
        Word middle = between(low, high);
        *(accepts(&b, middle) ? &low : &high) = middle;
    }
    // Only a logged run sees that a comparison is at its edge.
    ex->sandbox->vm->feedback.logging = true;
    accepts(&b, low);
    ex->sandbox->vm->feedback.logging = false;
    executor_enter(ex, stage);
}
