// An assertion fails: INVALID runs, a call reverts with Panic(0x01), or an AssertionFailed event is emitted.
#include "abi/print.h"
#include "analysis/bytecode/invalid.h"
#include "oracle/suite_rules.h"
#include "sandbox/print/names.h"

enum { RULE_PANIC, RULE_INVALID, RULE_COMPILER_CHECK, RULE_EVENT, RULE_TEST_HELPER };

enum { BY_EVENT = 1 << 30 };

static bool has_panicked(const CallRecord *call) {
    return call->status == STATUS_REVERT && call->output_selector == SELECTOR_PANIC &&
           call->output_tail == PANIC_ASSERT;
}

// A panic is passed up by the calls around it, so only the innermost is an assertion. The attacker may return one.
static bool passes_on_panic(const Record *record, size_t index) {
    const CallRecord *last = NULL;
    for (size_t i = index + 1;
         i < record->calls.count && record->calls.items[i].depth > record->calls.items[index].depth; i++)
        if (record->calls.items[i].parent == index) last = &record->calls.items[i];
    return last && last->output_selector == SELECTOR_PANIC && last->output_tail == PANIC_ASSERT;
}

// The topics of the project's events that are called AssertionFailed.
static const Map *failure_topics(Watch *watch) {
    if (watch->memory[BUG_ASSERTION]) return watch->memory[BUG_ASSERTION];
    Map *topics = watch->memory[BUG_ASSERTION] = NEW(Map);
    FOR_EACH (contract, &watch->sandbox->subject->project->contracts)
        FOR_EACH (event, &(*contract)->abi.events)
            if (string_equal(event->name, "AssertionFailed")) map_add(topics, word_hash(event->topic));
    return topics;
}

static void screen_calls(Watch *watch) {
    const Record *record = &watch->sandbox->vm->record;
    for (size_t i = 0; record->has_failure && i < record->calls.count; i++) {
        const CallRecord *call = &record->calls.items[i];
        if (call->status == STATUS_SUCCESS || !call->code || call->code_account->native) continue;
        if (call->status == STATUS_INVALID || (has_panicked(call) && !passes_on_panic(record, i)))
            watch_suspect(watch, BUG_ASSERTION, hash_mix(code_site(call->code, call->halt_pc), call->last_branch), i);
    }
}

static void screen(Watch *watch) {
    const Subject *subject = watch->sandbox->subject;
    const Record *record = &watch->sandbox->vm->record;
    size_t known = watch->suspicions.count;
    if (subject->rules.judges_inner_calls)
        screen_calls(watch);
    else if (suite_breach(watch->sandbox, watch->call, &watch->outcome) == BREACH_ASSERTION)
        watch_suspect(watch, BUG_ASSERTION,
                      watch->sandbox->latest->has_failure_flag
                          ? record_way(record, watch->sandbox->latest->cheats.flag_call)
                          : suite_failure_site(record),
                      suite_origin_of_failure(record));
    if (!subject->rules.heeds_assertion_events || !(subject->rules.failing_panics & PANIC_BIT(PANIC_ASSERT))) return;
    // Test helpers emit the event and then assert: that is one failure.
    const Map *topics = failure_topics(watch);
    if (watch->suspicions.count > known || !topics->count) return;
    FOR_EACH (log, &record->logs) {
        const Code *code = record->calls.items[log->call].code;
        if (code && log->topic_count && map_find(topics, word_hash(log->topics[0])))
            watch_suspect(watch, BUG_ASSERTION,
                          hash_mix(code_site(code, log->pc), record_way(record, log->call) ^ log->way),
                          BY_EVENT + (size_t)(log - record->logs.items));
    }
}

static void judge_event(Trial *trial, Verdict *verdict, size_t index) {
    const Log *log = &trial->sandbox->vm->record.logs.items[index];
    const AbiEvent *event = suite_event_of(trial->sandbox, log);
    Text text = {0};
    text_add(&text, "AssertionFailed");
    AbiValue arguments;
    if (event && log->topic_count == 1 && abi_decode(trial->arena, &arguments, event->inputs, log->data))
        abi_print_value(&text, &arguments, names_of(trial->sandbox));
    text_add(&text, " is emitted.");
    verdict->rule = RULE_EVENT;
    verdict->site = trial->trace->log_sites.items[index];
    verdict->symptom = (Symptom){.sign = SIGN_EMITTED, .key = log->topics[0], .log = (uint32_t)index};
    verdict->message = text_finish(&text, trial->arena);
}

// True for the usual guard of receive(), which takes ether from one contract alone.
static bool refuses_ether(const CallRecord *call, Site site) {
    static const char guard[] = "assert(msg.sender ==";
    Bytes text = span_text(site_own_span(site));
    return !call->selector && text.size > strlen(guard) && !memcmp(text.data, guard, strlen(guard));
}

static bool judge(Trial *trial, Verdict *verdict) {
    bool is_suite = !trial->sandbox->subject->rules.judges_inner_calls;
    uint32_t index = verdict->suspicion.index;
    verdict->severity = is_suite ? SEVERITY_HIGH : SEVERITY_MEDIUM;
    if (index >= BY_EVENT) {
        judge_event(trial, verdict, index - BY_EVENT);
        return true;
    }
    const CallRecord *call = &trial->sandbox->vm->record.calls.items[index];
    if (!is_suite && call->status != STATUS_INVALID && !has_panicked(call)) return false;
    verdict->site = suite_site_of_failure(trial, index, trial->call->function);
    verdict->failed_call = index;
    verdict->rule = call->status == STATUS_INVALID ? RULE_INVALID : has_panicked(call) ? RULE_PANIC : RULE_TEST_HELPER;
    if (call->code) verdict->symptom = symptom_of_call(SIGN_FAILURE, call);
    verdict->symptom.sign = verdict->rule == RULE_INVALID ? SIGN_INVALID : SIGN_FAILURE;
    verdict->message = arena_printf(trial->arena, "An assertion fails%s.", is_suite ? suite_last_remarks(trial) : "");
    if (is_suite && verdict->rule == RULE_TEST_HELPER)
        verdict->message = arena_printf(trial->arena, "%s %s.", trial->call->function->abi->name,
                                        suite_describe_failure(trial, trial->outcome.status, trial->outcome.output));
    if (!is_suite && refuses_ether(call, verdict->site)) {
        verdict->severity = SEVERITY_INFO;
        verdict->message = "An assertion refuses ether from anyone but a chosen sender.";
        return true;
    }
    // In Vyper, only what the author calls UNREACHABLE ends so.
    if (call->status != STATUS_INVALID || is_suite || (verdict->site.contract && verdict->site.contract->is_vyper))
        return true;
    if (invalid_is_assert(call->code, 0, call->halt_pc, site_own_span(verdict->site))) {
        verdict->severity = SEVERITY_LOW; // old code often asserts what it should require
    } else {
        verdict->rule = RULE_COMPILER_CHECK;
        verdict->severity = SEVERITY_INFO;
        verdict->message = "One of the compiler's own checks fails, and uses up all the gas.";
    }
    return true;
}

const Oracle assertion_oracle = {
    .title = "Failed assertion",
    .summary = "An assertion in the code can be made to fail.",
    .remedy = "Reject the input with require, or repair the logic that broke the assertion.",
    .rules = {[RULE_PANIC] = "panic",
              [RULE_INVALID] = "invalid",
              [RULE_COMPILER_CHECK] = "compiler-check",
              [RULE_EVENT] = "event",
              [RULE_TEST_HELPER] = "test-helper"},
    .evidence = EVIDENCE_SCREEN,
    .sees_failures = true,
    .screen = screen,
    .judge = judge,
    .forget = watch_forget_map,
};
