// Logs that must be emitted. The log that follows vm.expectEmit() is the model, and the next call must emit its like.
#include "sandbox/cheats/cheat.h"

static bool is_like(const Vm *vm, const ExpectedEmit *expected, const Log *log) {
    const Log *model = &vm->record.logs.items[expected->model];
    if (log->topic_count != model->topic_count) return false;
    for (uint32_t i = 0; i < log->topic_count; i++)
        if (expected->checks_topic[i] && !word_equal(log->topics[i], model->topics[i])) return false;
    return (!expected->checks_data || bytes_equal(log->data, model->data)) &&
           (!expected->checks_emitter || word_equal(cheat_emitter(vm, log), expected->emitter));
}

static bool is_model(const CheatState *state, size_t log) {
    FOR_EACH (expected, &state->emits)
        if (expected->model == log) return true;
    return false;
}

// True if the logs hold what the expectations from `first` on ask for, in their order.
static bool are_met(const Sandbox *sandbox, size_t first) {
    const CheatState *state = sandbox->cheats.state;
    const Record *record = &sandbox->vm->record;
    size_t next = 0;
    for (size_t i = first; i < state->emits.count; i++) {
        const ExpectedEmit *expected = &state->emits.items[i];
        if (expected->model >= record->logs.count) return false;
        uint64_t found = 0;
        size_t log = MAX(next, expected->model + 1);
        for (; log < record->logs.count && found < MAX(expected->count, 1); log++)
            found += !is_model(state, log) && is_like(sandbox->vm, expected, &record->logs.items[log]);
        if (found != expected->count) return false;
        if (found) next = log;
    }
    return true;
}

void emits_after_call(Sandbox *sandbox, const Message *message, Result *result) {
    CheatState *state = sandbox->cheats.state;
    uint32_t depth = sandbox->vm->depth, set_at = vector_last(&state->emits)->depth;
    bool is_awaited = depth == set_at && !message->is_static && !opcode_is_create(message->opcode);
    if (!is_awaited && depth >= set_at) return;
    size_t first = state->emits.count;
    while (first && state->emits.items[first - 1].depth >= set_at) first--;
    bool met = are_met(sandbox, first);
    state->emits.count = first;
    if (met || sandbox->cheats.is_discarded) return;
    if (is_awaited)
        cheat_overrule(sandbox, result, "log != expected log");
    else if (result->status == STATUS_SUCCESS)
        cheat_overrule(sandbox, result,
                       "expected an emit, but no logs were emitted afterwards. "
                       "you might have mismatched events or not enough events were emitted");
}

// Each of the four checks, an emitter and a count is optional, and has a type of its own.
static Status expect_emit(const Cheat *cheat) {
    ExpectedEmit expected = {.depth = cheat->frame->depth,
                             .model = cheat->vm->record.logs.count,
                             .count = 1,
                             .checks_topic = {true, true, true, true},
                             .checks_data = true};
    if (cheat->state->emits.count) expected.model = MAX(expected.model, vector_last(&cheat->state->emits)->model + 1);
    for (size_t i = 0; i < cheat_argument_count(cheat); i++) {
        AbiKind kind = cheat_type(cheat, i)->kind;
        if (kind == ABI_BOOL) {
            *(i < 3 ? &expected.checks_topic[i + 1] : &expected.checks_data) = cheat_bool(cheat, i);
        } else if (kind == ABI_ADDRESS) {
            expected.checks_emitter = true;
            expected.emitter = cheat_address(cheat, i);
        } else {
            expected.count = word_clamp(cheat_word(cheat, i));
        }
    }
    vector_push(&cheat->state->emits, expected);
    cheat->vm->memory_used += sizeof expected;
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

const CheatRow EMIT_CHEATS[] = {
    {"expectEmit()", expect_emit, 0},
    {"expectEmit(address)", expect_emit, 0},
    {"expectEmit(uint64)", expect_emit, 0},
    {"expectEmit(address,uint64)", expect_emit, 0},
    {"expectEmit(bool,bool,bool,bool)", expect_emit, 0},
    {"expectEmit(bool,bool,bool,bool,address)", expect_emit, 0},
    {"expectEmit(bool,bool,bool,bool,uint64)", expect_emit, 0},
    {"expectEmit(bool,bool,bool,bool,address,uint64)", expect_emit, 0},
    {0},
};
