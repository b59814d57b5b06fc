// Logs that must be emitted. The log that follows vm.expectEmit() is the model, and the next call must emit its like.
#include "sandbox/cheats/cheat.h"

static const char UNMET[] = "log != expected log";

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

static void print_mismatch(Text *text, size_t parameter, Word expected, Word actual) {
    if (word_equal(expected, actual)) return;
    text_printf(text, "%sparam %zu: expected=%s, got=%s", text->length ? ", " : "log mismatch at ", parameter,
                word_hex(expected, 2 * WORD_SIZE).text, word_hex(actual, 2 * WORD_SIZE).text);
}

// How a log differs from the model, if it is the same event.
static const char *describe_mismatch(Sandbox *sandbox, const ExpectedEmit *expected, const Log *log) {
    const Log *model = &sandbox->vm->record.logs.items[expected->model];
    if (!log->topic_count || log->topic_count != model->topic_count || !word_equal(log->topics[0], model->topics[0]))
        return UNMET;
    Text *text = cheat_scratch(sandbox->cheats.state);
    Address emitter = cheat_emitter(sandbox->vm, log);
    if (expected->checks_emitter && !word_equal(emitter, expected->emitter)) {
        text_printf(text, "log emitter mismatch: expected=%s, got=%s",
                    word_hex(expected->emitter, 2 * ADDRESS_SIZE).text, word_hex(emitter, 2 * ADDRESS_SIZE).text);
        return text->data;
    }
    for (uint32_t i = 1; i < log->topic_count; i++)
        if (expected->checks_topic[i]) print_mismatch(text, i - 1, model->topics[i], log->topics[i]);
    for (size_t at = 0; expected->checks_data && at < MIN(log->data.size, model->data.size); at += WORD_SIZE)
        print_mismatch(text, log->topic_count - 1 + at / WORD_SIZE, word_at(model->data, at), word_at(log->data, at));
    return text->length ? text->data : UNMET;
}

// Null if the logs hold what the expectations ask for, in their order; else what is wrong.
static const char *find_fault(Sandbox *sandbox) {
    const CheatState *state = sandbox->cheats.state;
    const Record *record = &sandbox->vm->record;
    size_t next = 0;
    for (size_t i = 0; i < state->emits.count; i++) {
        const ExpectedEmit *expected = &state->emits.items[i];
        if (expected->model >= record->logs.count) return UNMET;
        uint64_t found = 0;
        size_t start = MAX(next, expected->model + 1), log = start;
        for (; log < record->logs.count && found < MAX(expected->count, 1); log++)
            found += !is_model(state, log) && is_like(sandbox->vm, expected, &record->logs.items[log]);
        if (found != expected->count)
            return found || log == start || is_model(state, log - 1)
                       ? UNMET
                       : describe_mismatch(sandbox, expected, &record->logs.items[log - 1]);
        if (found) next = log;
    }
    return NULL;
}

// The expectations are checked together: after the next call at the depth of any of them, or else at the very end.
// One that has failed stays, so that catching the failure does not hide it.
void emits_after_call(Sandbox *sandbox, const Message *message, Result *result) {
    CheatState *state = sandbox->cheats.state;
    uint32_t depth = sandbox->vm->depth;
    bool is_awaited = false;
    FOR_EACH (expected, &state->emits) is_awaited |= expected->depth == depth;
    is_awaited &= !message->is_static && !opcode_is_create(message->opcode);
    if (!is_awaited && depth) return;
    const char *fault = find_fault(sandbox);
    if (!fault) state->emits.count = 0;
    if (!fault || bytes_equal(result->output, bytes_of_string(CHEAT_DISCARD))) return;
    if (is_awaited)
        cheat_overrule(sandbox, result, fault);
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
