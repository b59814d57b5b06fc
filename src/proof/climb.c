#include "proof/climb.h"

#include "subject/input.h"

enum { ROUND_LIMIT = 3, AMOUNT_LIMIT = 12, LEAST_BITS = 64, WORK_LIMIT = 200000 };

static const double LEAST_GROWTH = 1.05; // less is not worth a less round number

typedef struct Climber {
    Replayer *replayer;
    Case *best;
    VECTOR(Input) amounts;
    uint64_t work_limit;
} Climber;

static void list_amounts(Climber *c) {
    Sequence sequence = c->best->sequence;
    const Sandbox *sandbox = c->replayer->sandbox;
    Inputs inputs = {0};
    c->amounts.count = 0;
    for (size_t i = 0; i < sequence.count; i++) {
        if (!is_attacker(sandbox->actors, sequence.items[i].sender)) continue;
        inputs_list(&inputs, sandbox->subject, sequence, i, INPUT_LOAN);
        FOR_EACH (input, &inputs) {
            bool is_amount = input->kind == INPUT_ARGUMENT || input->kind == INPUT_VALUE || input->kind == INPUT_LOAN;
            if (is_amount && input->type->kind == ABI_UINT && input->type->bits >= LEAST_BITS &&
                !word_is_zero(input_get(sequence, input)) && c->amounts.count < AMOUNT_LIMIT)
                vector_push(&c->amounts, *input);
        }
    }
    inputs_free(&inputs);
}

// Multiplies the amounts that have a bit in the set by a number of hundredths, and keeps that if it gains more.
static bool try_scaling(Climber *c, unsigned set, Word hundredths) {
    Replayer *replayer = c->replayer;
    if (replayer_work(replayer) >= c->work_limit || (replayer->stop && *replayer->stop)) return false;
    Case trial = *c->best;
    trial.sequence.items = ARENA_COPY_ITEMS(&replayer->arena, c->best->sequence);
    for (size_t i = 0; i < c->amounts.count; i++) {
        if (!(set >> i & 1)) continue;
        const Input *input = &c->amounts.items[i];
        Word scaled = word_round_down(word_mul_div(input_get(trial.sequence, input), hundredths, word_of(100)));
        if (word_bit_length(scaled) > input->type->bits || !input_set(&replayer->arena, trial.sequence, input, scaled))
            return false;
    }
    if (!replayer_try(replayer, &trial, trial.sequence, 0) || trial.sequence.count < c->best->sequence.count ||
        trial.verdict.suspicion.amount < LEAST_GROWTH * c->best->verdict.suspicion.amount)
        return false;
    *c->best = trial;
    return true;
}

// Large steps first, each for as long as it gains.
static bool scale(Climber *c, unsigned set) {
    static const uint64_t steps[] = {100000000000000, 100000000, 100000, 1000, 500, 200, 150, 120, 110};
    bool has_grown = false;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        while (try_scaling(c, set, word_of(steps[i]))) has_grown = true;
    return has_grown;
}

// Those that are as large as this one, since they probably have to be.
static unsigned equals_of(const Climber *c, size_t index) {
    Word amount = input_get(c->best->sequence, &c->amounts.items[index]);
    unsigned set = 0;
    for (size_t i = 0; i < c->amounts.count; i++)
        set |= (unsigned)word_equal(input_get(c->best->sequence, &c->amounts.items[i]), amount) << i;
    return set;
}

bool climb(Replayer *replayer, Case *best) {
    if (!best->verdict.suspicion.amount) return false;
    Climber c = {replayer, best, .work_limit = replayer_work(replayer) + WORK_LIMIT};
    double first = best->verdict.suspicion.amount;
    list_amounts(&c);
    bool has_grown = c.amounts.count;
    for (int round = 0; round < ROUND_LIMIT && has_grown; round++) {
        has_grown = scale(&c, UINT32_MAX);
        for (size_t i = 0; i < c.amounts.count; i++) {
            unsigned equals = equals_of(&c, i);
            if (equals != 1u << i) has_grown |= scale(&c, equals);
            has_grown |= scale(&c, 1u << i);
        }
    }
    vector_free(&c.amounts);
    return best->verdict.suspicion.amount > first;
}
