#include "oracle/suite_rules.h"

#include "abi/print.h"
#include "oracle/sites.h"
#include "sandbox/print/names.h"

enum {
    TEXT_OFFSET = SELECTOR_SIZE + 2 * WORD_SIZE,
    REMARK_LIMIT = 3, // forge-std's old assertions log a heading and their two sides
};

static bool says_assertion_failed(const Rules *rules, Bytes output) {
    static const char phrase[] = "assertion failed";
    uint32_t selector = abi_selector_of(output);
    if (!rules->assertion_phrase || (selector != SELECTOR_ERROR && selector != SELECTOR_CHEATCODE_ERROR)) return false;
    Bytes text = bytes_after(output, TEXT_OFFSET);
    size_t length = strlen(phrase);
    if (text.size < length) return false;
    bool may_be_inside = rules->assertion_phrase == PHRASE_ANYWHERE && selector == SELECTOR_ERROR;
    return may_be_inside ? memmem(text.data, text.size, phrase, length) != NULL : !memcmp(text.data, phrase, length);
}

static bool is_assertion(const Sandbox *sandbox, const Outcome *outcome) {
    const Rules *rules = &sandbox->subject->rules;
    const CallRecord *call = sandbox->vm->record.calls.items;
    if (outcome->status == STATUS_REVERT && call->output_selector == SELECTOR_PANIC &&
        rules->failing_panics & PANIC_BIT(call->output_tail))
        return true;
    // An assertion that only set the flag has logged its text, which outlasts a revert.
    return rules->failing_panics & PANIC_BIT(PANIC_ASSERT) &&
           (outcome->status == STATUS_INVALID || sandbox->latest->has_failure_flag ||
            says_assertion_failed(rules, outcome->output) ||
            says_assertion_failed(rules, sandbox->latest->cheats.soft_failure));
}

// True if the call ends with a revert that began in another contract.
static bool passes_on_revert(const Sandbox *sandbox, const Call *call, const Outcome *outcome) {
    const Record *record = &sandbox->vm->record;
    return outcome->status == STATUS_REVERT &&
           !word_equal(record->calls.items[suite_origin_of_failure(record)].recipient->address, call->target);
}

Breach suite_breach(const Sandbox *sandbox, const Call *call, const Outcome *outcome) {
    const Rules *rules = &sandbox->subject->rules;
    if (outcome->status == STATUS_SUCCESS && !sandbox->latest->has_failure_flag) return BREACH_NONE;
    if (outcome->status == STATUS_NO_STATE || outcome->status == STATUS_NO_FUNDS) return BREACH_NONE;
    if (sandbox->latest->cheats.is_discarded || sandbox->latest->cheats.is_skipped) return BREACH_NONE;
    // A cheatcode that we lack is reported as that, and never as the suite's fault.
    Breach strict = sandbox->latest->cheats.met_unknown ? BREACH_NONE : BREACH_REVERT;
    if (call->function == sandbox->catalog.closing.function) return strict;
    if (!rules->judges_all_contracts && !LISTS_ADDRESS(&sandbox->catalog.harnesses, call->target)) return BREACH_NONE;
    if (call->function->role == ROLE_TEST)
        return rules->excuses_callees && passes_on_revert(sandbox, call, outcome) ? BREACH_NONE : strict;
    if (is_assertion(sandbox, outcome)) return BREACH_ASSERTION;
    bool is_fault = outcome->status != STATUS_REVERT && call->function->abi->inputs->count;
    return rules->fails_on_revert || (rules->fails_on_fault && is_fault) ? strict : BREACH_NONE;
}

size_t suite_origin_of_failure(const Record *record) {
    for (size_t origin = 0;;) {
        size_t last = record->calls.count - 1;
        while (last > origin && record->calls.items[last].parent != origin) last = record->calls.items[last].parent;
        if (last <= origin) return origin;
        const CallRecord *call = &record->calls.items[last], *outer = &record->calls.items[origin];
        if (!records_end_alike(call, outer) || call->status == STATUS_SUCCESS || !call->code ||
            !call->code->bytes.size || call->code_account->native)
            return origin;
        origin = last;
    }
}

uint64_t suite_failure_site(const Record *record) {
    const CallRecord *call = &record->calls.items[suite_origin_of_failure(record)];
    // A cheatcode's failure is passed up by shared code, so the place of the latest call tells more.
    const CallRecord *latest = vector_last(&record->calls);
    uint32_t place = latest->code_account && latest->code_account->native == NATIVE_CHEATS ? latest->pc : 0;
    uint64_t site = hash_mix(record_way(record, suite_origin_of_failure(record)),
                             call->code ? code_site(call->code, call->halt_pc) : 0);
    return hash_mix(site, (uint64_t)place << 32 | call->last_branch);
}

Site suite_site_of_failure(const Trial *trial, size_t origin, const Function *function) {
    const CheatEffects *cheats = &trial->sandbox->latest->cheats;
    if (cheats->soft_failure.size) return trial->trace->visits.items[cheats->flag_call].from;
    Site site = trial->trace->visits.items[origin].end;
    if (trial->sandbox->vm->record.calls.items[origin].status != STATUS_SUCCESS) return site;
    // The instruction that returns will not do: the optimiser shares it between functions.
    return site_of_heading(site, function->abi);
}

const AbiEvent *suite_event_of(Sandbox *sandbox, const Log *log) {
    const Code *code = sandbox->vm->record.calls.items[log->call].code;
    const Contract *contract = code && log->topic_count ? sandbox_contract_of(sandbox, code) : NULL;
    return contract ? abi_find_event(&contract->abi, log->topics[0]) : NULL;
}

// Null unless the event's first argument is a text.
static const char *remark_of(const Trial *trial, const Log *log) {
    const AbiEvent *event = suite_event_of(trial->sandbox, log);
    AbiValue arguments;
    if (!event || log->topic_count != 1 || !event->inputs->count || event->inputs->items->kind != ABI_STRING ||
        !abi_decode(trial->arena, &arguments, event->inputs, log->data))
        return NULL;
    Text text = {0};
    text_add(&text, event->name);
    abi_print_value(&text, &arguments, names_of(trial->sandbox));
    return text_finish(&text, trial->arena);
}

const char *suite_last_remarks(const Trial *trial) {
    const Record *record = &trial->sandbox->vm->record;
    const char *remarks = "";
    for (size_t i = 1; i <= MIN(record->logs.count, REMARK_LIMIT); i++) {
        const char *remark = remark_of(trial, &record->logs.items[record->logs.count - i]);
        if (!remark) break;
        remarks = arena_printf(trial->arena, ", %s%s", remark, remarks);
    }
    return *remarks ? arena_printf(trial->arena, " after%s", remarks + 1) : "";
}

const char *suite_describe_failure(const Trial *trial, Status status, Bytes output) {
    if (trial->sandbox->latest->cheats.soft_failure.size) {
        status = STATUS_REVERT;
        output = trial->sandbox->latest->cheats.soft_failure;
    }
    if (status == STATUS_SUCCESS)
        return arena_printf(trial->arena, "sets the failure flag%s", suite_last_remarks(trial));
    Text text = {0};
    text_add(&text, "fails: ");
    names_print_failure(&text, trial->sandbox, status, output);
    return text_finish(&text, trial->arena);
}
