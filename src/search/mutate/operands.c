#include "search/mutate/operands.h"

#include "sandbox/rule_check.h"
#include "search/execute.h"
#include "search/mutate/inputs.h"

enum { AIM_LIMIT = 8, REPAIR_LIMIT = 4, LAST_CALL_INPUTS = 20, EARLIER_INPUTS = 8 };

// The address that sends a call may be what was compared.
static bool copy_to_sender(Search *search, Call *call, Word from, Word to) {
    if (!word_equal(call->sender, from) || call->function->opens) return false;
    // An account that the code names, such as a fixed owner, is as trusted as the deployer.
    bool is_plausible = sandbox_has_sender(search->sandbox, to) || (looks_like_address(to) && !is_stand_in(to));
    if (!is_plausible || !rule_allows_sender(search->sandbox, to)) return false;
    call->sender = to;
    call->relayed = false;
    return true;
}

// Makes the last call wait longer, or less. What is too long for one call, the calls before it wait, and then repeats
// of it, if there is room for enough of them.
static bool add_wait(Search *search, Draft *draft, Input delay, Word change) {
    Sequence sequence = draft_sequence(draft);
    for (delay.call = (uint32_t)draft->count; delay.call-- && !word_is_zero(change);) {
        Word wanted = word_add(input_get(sequence, &delay), change);
        if (!input_set(search, sequence, &delay, wanted)) return delay.call + 1 < draft->count;
        change = word_sub(wanted, input_get(sequence, &delay));
    }
    delay.call = (uint32_t)draft->count - 1;
    uint64_t longest = word_clamp(input_get(sequence, &delay));
    uint64_t repeats = longest ? (word_clamp(change) + longest - 1) / longest : 0;
    if (repeats > draft->capacity - draft->count) return true;
    while (repeats--) draft->items[draft->count++] = draft->items[delay.call];
    return true;
}

// A date that the code waits for is reached by a delay; one that has passed, only by an earlier deployment.
static bool copy_to_clock(Search *search, Draft *draft, Word from, Word to) {
    const Rules *rules = &search->subject->rules;
    Call *first = draft->items;
    uint64_t time = first->start_time ? first->start_time : rules->block.timestamp.limb[0], time_passed = 0;
    uint64_t number = first->start_block ? first->start_block : rules->block.number.limb[0], blocks_passed = 0;
    FOR_EACH (call, draft) {
        time_passed += call->time_delay;
        blocks_passed += call->block_delay;
    }
    bool is_time = word_clamp(from) == time + time_passed;
    if (!is_time && word_clamp(from) != number + blocks_passed) return false;
    if (add_wait(search, draft, (Input){.kind = is_time ? INPUT_TIME_DELAY : INPUT_BLOCK_DELAY}, word_sub(to, from)))
        return true;
    uint64_t start = word_clamp(to) - (is_time ? time_passed : blocks_passed);
    if (!search->subject->rules.has_attacker || !word_less(to, from) || start > UINT32_MAX ||
        (is_time && start < EARLIEST_TIME))
        return false;
    *(is_time ? &first->start_time : &first->start_block) = (uint32_t)start;
    return true;
}

// A short string is compared as a word, padded on the right.
static bool copy_to_string(Search *search, Call *call, Word from, Word to) {
    uint8_t old[WORD_SIZE], new[WORD_SIZE];
    word_store(old, from);
    word_store(new, to);
    bool is_byte = word_clamp(from) <= UINT8_MAX && word_clamp(to) <= UINT8_MAX;
    size_t first = is_byte ? WORD_SIZE - 1 : 0, end = WORD_SIZE;
    while (end > first + 1 && !old[end - 1] && !new[end - 1]) end--;
    if (!call_arguments(call).data) return false;
    FOR_EACH (leaf, &search->leaves) {
        const uint8_t *data = call_arguments(call).data + leaf->offset;
        const uint8_t *found =
            abi_is_byte_string(leaf->type) ? memmem(data, leaf->size, old + first, end - first) : NULL;
        if (!found) continue;
        memcpy(call_edit_arguments(&search->scratch, call, leaf->offset + (size_t)(found - data)), new + first,
               end - first);
        return true;
    }
    return false;
}

static bool copy_to_call(Search *search, Draft *draft, size_t index, Word from, Word to) {
    Sequence sequence = draft_sequence(draft);
    Inputs inputs = inputs_of(search, sequence, index);
    const Input *chosen = NULL;
    size_t matches = 0;
    FOR_EACH (input, &inputs)
        if (word_equal(input_get(sequence, input), from) && one_in(search, ++matches)) chosen = input;
    if (chosen) return input_set(search, sequence, chosen, to);
    return copy_to_string(search, &draft->items[index], from, to) ||
           copy_to_sender(search, &draft->items[index], from, to);
}

// Finds one operand of the comparison among the inputs, and puts the other there.
static bool copy_operand(Search *search, Draft *draft, const Comparison *comparison) {
    Word sides[2] = {comparison->left, comparison->right};
    for (size_t turn = 0, side = below(search, 2); turn < 2; turn++, side = !side) {
        Word from = sides[side], to = sides[!side];
        if (comparison->test >= TEST_LESS || comparison->holds)
            to = word_add(to, word_sub(word_of(below(search, 3)), word_of(1)));
        if (copy_to_clock(search, draft, from, to)) return true;
        for (size_t i = draft->count, tried = 0; i-- && tried++ < EARLIER_INPUTS;)
            if ((!i || !one_in(search, 8)) && copy_to_call(search, draft, i, from, to)) return true;
    }
    return false;
}

bool mutate_copy_operand(Search *search, Draft *draft) {
    size_t count = search->comparisons.count;
    if (!count || !search_uses(search, USE_OPERANDS)) return false;
    return copy_operand(
        search, draft,
        &search->comparisons.items[count - 1 - below(search, one_in(search, 2) ? count : MIN(count, 3))]);
}

// After the check that fails come those of the code that builds its message, on sizes that are small.
static const Comparison *failed_check(const Feedback *feedback) {
    enum { LOOKBACK = 12, MESSAGE_SIZE = 128 };
    for (size_t i = feedback->comparisons.count, seen = 0; i-- && seen++ < LOOKBACK;) {
        const Comparison *comparison = &feedback->comparisons.items[i];
        bool is_small = word_clamp(comparison->left) < MESSAGE_SIZE && word_clamp(comparison->right) < MESSAGE_SIZE;
        if (comparison->test != TEST_ZERO && (comparison->test == TEST_EQUAL || !is_small)) return comparison;
    }
    return NULL;
}

void operands_run_repairing(Search *search, Draft *draft) {
    for (int round = 0; execute_logged(search, draft_sequence(draft)) && search->has_failed && round < REPAIR_LIMIT;
         round++) {
        const Comparison *check =
            search_uses(search, USE_OPERANDS) ? failed_check(&search->sandbox->vm->feedback) : NULL;
        if (!check || !copy_operand(search, draft, check)) return;
    }
}

typedef struct Aims {
    Comparison items[AIM_LIMIT];
    size_t count;
} Aims;

// The last run of each branch that has a side left to cover, the latest first.
static Aims aims_of(const Search *search) {
    Aims aims = {0};
    for (size_t i = search->comparisons.count; i-- && aims.count < AIM_LIMIT;) {
        const Comparison *comparison = &search->comparisons.items[i];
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
static bool run_with(Search *search, Draft *draft, const Input *input, Word word, bool is_logged) {
    Sequence sequence = draft_sequence(draft);
    Call original = draft->items[input->call];
    bool ran = input_set(search, sequence, input, word) &&
               (is_logged ? execute_logged(search, sequence) : execute_sequence(search, sequence));
    draft->items[input->call] = original;
    return ran;
}

// How far each aim's gap moves when the input does. False if none was seen to move.
static bool measure_slopes(Search *search, Draft *draft, const Input *input, Word word, const Aims *aims,
                           Word *slopes) {
    if (!run_with(search, draft, input, word, true)) return false;
    const Feedback *feedback = &search->sandbox->vm->feedback;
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

static void extrapolate(Search *search, Draft *draft, const Input *input, const Aims *aims) {
    Word origin = input_get(draft_sequence(draft), input), slopes[AIM_LIMIT];
    if (secrets_are_in(search->subject->project->secrets, origin)) return; // see values.c
    bool is_padded = input->type && input->type->kind == ABI_FIXED_BYTES;
    Word unit = word_shl(word_of(1), is_padded ? WORD_BITS - input->type->bits : 0);
    // A step of one is lost in a division, and may leave a range that the input is at the edge of.
    Word steps[] = {unit, word_negate(unit),
                    word_is_zero(word_shr(origin, 4)) ? word_shl(unit, 60) : word_shr(origin, 3)};
    const Word *step = steps;
    while (!measure_slopes(search, draft, input, word_add(origin, *step), aims, slopes))
        if (++step == steps + COUNT_OF(steps) || (input->type && input->type->kind >= ABI_ADDRESS && step > steps))
            return;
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
            if (!g || aim->test >= TEST_LESS) run_with(search, draft, input, guesses[g], false);
    }
}

static void extrapolate_some(Search *search, Draft *draft, size_t call, size_t limit, const Aims *aims) {
    Inputs inputs = inputs_of(search, draft_sequence(draft), call);
    for (size_t i = 0, start = below(search, inputs.count); i < MIN(inputs.count, limit); i++)
        extrapolate(search, draft, &inputs.items[(start + i) % inputs.count], aims);
}

void operands_extrapolate(Search *search, Draft *draft) {
    Aims aims = aims_of(search);
    if (!aims.count) return;
    size_t last = draft->count - 1, fixed = deployment_count(search);
    extrapolate_some(search, draft, last, LAST_CALL_INPUTS, &aims);
    if (last > fixed)
        extrapolate_some(search, draft, last - 1 - below(search, MIN(last - fixed, 3)), EARLIER_INPUTS, &aims);
    if (fixed && one_in(search, 16)) extrapolate_some(search, draft, below(search, fixed), 2, &aims);
}
