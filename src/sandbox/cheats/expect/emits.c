// Logs that must be emitted. The log that follows vm.expectEmit() is the model, and the next call must emit its like.
#include "sandbox/cheats/cheat.h"

enum { ANONYMOUS = 1 };

static const char UNMET[] = "log != expected log";

static bool is_alike(const ExpectedEmit *expected, const Log *log) {
    const Log *model = &expected->model;
    if (log->topic_count != model->topic_count) return false;
    for (uint32_t i = 0; i < log->topic_count; i++)
        if (expected->checks_topic[i] && !word_equal(log->topics[i], model->topics[i])) return false;
    return !expected->checks_data || bytes_equal(log->data, model->data);
}

static bool matches(const ExpectedEmit *expected, const Log *log, Address emitter) {
    return is_alike(expected, log) && (!expected->checks_emitter || word_equal(emitter, expected->emitter));
}

static void print_mismatch(Text *text, const ExpectedEmit *expected, size_t parameter, Word wanted, Word actual) {
    if (word_equal(wanted, actual)) return;
    text_add(text, text->length ? ", " : expected->is_anonymous ? "anonymous log mismatch at " : "log mismatch at ");
    text_printf(text, "param %zu: expected=%s, got=%s", parameter, word_hex(wanted, 2 * WORD_SIZE).text,
                word_hex(actual, 2 * WORD_SIZE).text);
}

// How the latest log that was compared differs from the model, if it is the same event.
static const char *describe_mismatch(CheatState *state, const ExpectedEmit *expected) {
    const Log *model = &expected->model, *log = &expected->latest;
    if (expected->has_several_emitters) return "the logs that are counted must all come from one contract";
    if (!expected->has_latest) return UNMET;
    Text *text = cheat_scratch(state);
    if (is_alike(expected, log)) {
        text_printf(text, "log emitter mismatch: expected=%s, got=%s",
                    word_hex(expected->emitter, 2 * ADDRESS_SIZE).text,
                    word_hex(expected->latest_emitter, 2 * ADDRESS_SIZE).text);
        return text->data;
    }
    uint32_t first = !expected->is_anonymous;
    if (log->topic_count != model->topic_count || (first && !word_equal(log->topics[0], model->topics[0])) ||
        (expected->checks_data && log->data.size != model->data.size))
        return UNMET;
    for (uint32_t i = first; i < log->topic_count; i++)
        if (expected->checks_topic[i]) print_mismatch(text, expected, i - first, model->topics[i], log->topics[i]);
    for (size_t at = 0; expected->checks_data && at < log->data.size; at += WORD_SIZE)
        print_mismatch(text, expected, log->topic_count - first + at / WORD_SIZE, word_at(model->data, at),
                       word_at(log->data, at));
    return text->length ? text->data : UNMET;
}

// forge counts the logs of one emitter only.
static bool is_due(const ExpectedEmit *expected) {
    return expected->seen < expected->count || expected->has_several_emitters;
}

const char *emits_see(CheatState *state, const Log *log, Address emitter) {
    ExpectedEmit *next = NULL, *last = NULL;
    bool lacks_model = false;
    FOR_EACH (expected, &state->emits) {
        if (!expected->count && expected->has_model && matches(expected, log, emitter))
            return "log emitted but expected 0 times";
        lacks_model |= !expected->has_model;
        if (is_due(expected) || !expected->count) last = expected;
        if (is_due(expected) && !next) next = expected;
    }
    if (lacks_model) next = last;
    if (!next) return NULL;
    if (!next->has_model) {
        if (!log->topic_count && !next->is_anonymous) {
            state->emits.count--;
            return "use vm.expectEmitAnonymous to match anonymous events";
        }
        next->model = *log;
        next->has_model = true;
    } else if (matches(next, log, emitter)) {
        if (!next->seen++) next->counted_emitter = emitter;
        next->has_several_emitters |= !word_equal(emitter, next->counted_emitter);
    } else {
        next->latest = *log;
        next->latest_emitter = emitter;
        next->has_latest = true;
    }
    return NULL;
}

// The expectations are checked together, after the next call at the depth of any of them. One that has failed stays,
// so that catching the failure does not hide it.
const char *emits_fault_of_call(CheatState *state, uint32_t depth) {
    bool is_awaited = false;
    FOR_EACH (expected, &state->emits) is_awaited |= expected->depth == depth;
    if (!is_awaited) return NULL;
    FOR_EACH (expected, &state->emits)
        if (is_due(expected)) return describe_mismatch(state, expected);
    state->emits.count = 0;
    return NULL;
}

const char *emits_fault_at_end(const CheatState *state) {
    FOR_EACH (expected, &state->emits)
        if (is_due(expected))
            return "expected an emit, but no logs were emitted afterwards. "
                   "you might have mismatched events or not enough events were emitted";
    return NULL;
}

// The checks, an emitter and a count are each optional, and have a type of their own.
static Status expect_emit(const Cheat *cheat) {
    ExpectedEmit expected = {.depth = cheat->frame->depth,
                             .count = 1,
                             .checks_topic = {true, true, true, true},
                             .checks_data = true,
                             .is_anonymous = cheat->variant == ANONYMOUS};
    for (size_t i = 0; i < cheat_argument_count(cheat); i++) {
        AbiKind kind = cheat_type(cheat, i)->kind;
        size_t topic = i + !expected.is_anonymous;
        if (kind == ABI_BOOL) {
            *(topic < COUNT_OF(expected.checks_topic) ? &expected.checks_topic[topic] : &expected.checks_data) =
                cheat_bool(cheat, i);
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
    {"expectEmitAnonymous()", expect_emit, ANONYMOUS},
    {"expectEmitAnonymous(address)", expect_emit, ANONYMOUS},
    {"expectEmitAnonymous(bool,bool,bool,bool,bool)", expect_emit, ANONYMOUS},
    {"expectEmitAnonymous(bool,bool,bool,bool,bool,address)", expect_emit, ANONYMOUS},
    {0},
};
