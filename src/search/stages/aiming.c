#include "search/stages/aiming.h"

#include "search/execute.h"
#include "search/mutate/operands.h"

enum { AIM_LIMIT = 8, REPAIR_LIMIT = 4, LAST_CALL_INPUTS = 20, EARLIER_INPUTS = 8 };

// After the check that fails come those of the code that builds its message, on sizes that are small.
const Comparison *aiming_failed_check(const Executor *ex) {
    enum { LOOKBACK = 12, MESSAGE_SIZE = 128 };
    for (size_t i = ex->before_failure, seen = 0; i-- && seen++ < LOOKBACK;) {
        const Comparison *comparison = &ex->sandbox->vm->feedback.comparisons.items[i];
        bool is_small = word_clamp(comparison->left) < MESSAGE_SIZE && word_clamp(comparison->right) < MESSAGE_SIZE;
        if (comparison->test != TEST_ZERO && (comparison->test == TEST_EQUAL || !is_small)) return comparison;
    }
    return NULL;
}

void aiming_run_repairing(Executor *ex, Draft *draft) {
    for (int round = 0; execute_logged(ex, draft_sequence(draft)) && ex->before_failure && round < REPAIR_LIMIT;
         round++) {
        const Comparison *check = is_on(ex->gen, USE_OPERANDS) ? aiming_failed_check(ex) : NULL;
        if (!check || !operands_copy(ex->gen, draft, check)) return;
    }
}

typedef struct Aims {
    Comparison items[AIM_LIMIT];
    size_t count;
} Aims;

// The last run of each branch that has a side left to cover, the latest first.
static Aims aims_of(const Executor *ex) {
    Aims aims = {0};
    for (size_t i = ex->gen->comparisons.count; i-- && aims.count < AIM_LIMIT;) {
        const Comparison *comparison = &ex->gen->comparisons.items[i];
        bool is_wanted = comparison->branch->covered != SIDE_BOTH;
        FOR_EACH (aim, &aims) is_wanted &= aim->branch != comparison->branch;
        if (is_wanted) aims.items[aims.count++] = *comparison;
    }
    return aims;
}

static Word gap_of(const Comparison *comparison) {
    return word_sub(comparison->left, comparison->right);
}

// Runs the draft with one input changed, and puts it back.
static bool run_with(Executor *ex, Draft *draft, const Input *input, Word word, bool is_logged) {
    Sequence sequence = draft_sequence(draft);
    Call original = draft->items[input->call];
    bool ran = input_set(&ex->gen->scratch, sequence, input, word) &&
               (is_logged ? execute_logged(ex, sequence) : execute_sequence(ex, sequence));
    draft->items[input->call] = original;
    return ran;
}

// How far each aim's gap moves when the input does. False if none was seen to move.
static bool measure_slopes(Executor *ex, Draft *draft, const Input *input, Word word, const Aims *aims, Word *slopes) {
    if (!run_with(ex, draft, input, word, true)) return false;
    const Feedback *feedback = &ex->sandbox->vm->feedback;
    bool has_moved = false;
    for (size_t i = 0; i < aims->count; i++) {
        slopes[i] = word_of(0);
        FOR_EACH (comparison, &feedback->comparisons)
            if (comparison->branch == aims->items[i].branch)
                slopes[i] = word_sub(gap_of(comparison), gap_of(&aims->items[i]));
        has_moved |= !word_is_zero(slopes[i]);
    }
    return has_moved;
}

static void extrapolate(Executor *ex, Draft *draft, const Input *input, const Aims *aims) {
    Word origin = input_get(draft_sequence(draft), input), slopes[AIM_LIMIT];
    if (secrets_are_in(ex->subject->project->secrets, origin)) return; // see values.c
    bool is_padded = input->type->kind == ABI_FIXED_BYTES;
    Word unit = word_shl(word_of(1), is_padded ? WORD_BITS - input->type->bits : 0);
    // A step of one is lost in a division, and may leave a range that the input is at the edge of.
    Word steps[] = {unit, word_negate(unit),
                    word_is_zero(word_shr(origin, 4)) ? word_shl(unit, 60) : word_shr(origin, 3)};
    const Word *step = steps;
    while (!measure_slopes(ex, draft, input, word_add(origin, *step), aims, slopes))
        if (++step == steps + COUNT_OF(steps) || (input->type->kind >= ABI_ADDRESS && step > steps)) return;
    for (size_t i = 0; i < aims->count; i++) {
        const Comparison *aim = &aims->items[i];
        if (word_is_zero(slopes[i]) || aim->branch->covered == SIDE_BOTH) continue;
        Word gap = gap_of(aim), scaled;
        bool is_small = word_bit_length(word_is_negative(gap) ? word_negate(gap) : gap) < WORD_BITS / 2;
        scaled = is_small ? word_signed_div(word_mul(gap, *step), slopes[i])
                          : word_mul(word_signed_div(gap, slopes[i]), *step);
        Word root = word_sub(origin, scaled);
        Word guesses[] = {root, word_add(root, *step), word_sub(root, *step)};
        for (size_t g = 0; g < COUNT_OF(guesses) && aim->branch->covered != SIDE_BOTH; g++)
            if (!g || aim->test >= TEST_LESS) run_with(ex, draft, input, guesses[g], false);
    }
}

static void extrapolate_some(Executor *ex, Draft *draft, size_t call, size_t limit, const Aims *aims) {
    Inputs inputs = {0};
    inputs_list(&inputs, ex->subject, draft_sequence(draft), call, INPUT_BLOCK_DELAY);
    size_t count = 0;
    FOR_EACH (input, &inputs)
        if (operands_may_come_from(ex->gen, &draft->items[call], input)) inputs.items[count++] = *input;
    for (size_t i = 0, start = below(ex->gen, count); i < MIN(count, limit); i++)
        extrapolate(ex, draft, &inputs.items[(start + i) % count], aims);
    inputs_free(&inputs);
}

void aiming_extrapolate(Executor *ex, Draft *draft) {
    Aims aims = aims_of(ex);
    if (!aims.count) return;
    size_t last = draft->count - 1, fixed = deployment_count(ex->gen);
    extrapolate_some(ex, draft, last, LAST_CALL_INPUTS, &aims);
    if (last > fixed)
        extrapolate_some(ex, draft, last - 1 - below(ex->gen, MIN(last - fixed, 3)), EARLIER_INPUTS, &aims);
    if (fixed && one_in(ex->gen, 16)) extrapolate_some(ex, draft, below(ex->gen, fixed), 2, &aims);
}
