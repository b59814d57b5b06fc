#include "report/properties.h"

// A harness that is not asked for its targets is itself what the tool calls, and lists. A getter asserts nothing.
static bool is_asserting(const Attempt *attempt, const Function *function) {
    const Rules *rules = &attempt->subject->rules;
    const AbiFunction *abi = function->abi;
    bool is_getter =
        function_only_reads(function) && abi->outputs->count && !has_prefix_among(rules->property_prefixes, abi->name);
    return attempt->kinds.has[BUG_ASSERTION] && !rules->has_attacker && !rules->asks_harness &&
           function->role == ROLE_TARGET && abi->role == ABI_FUNCTION && !is_getter &&
           (rules->targets_readers || !function_only_reads(function)) &&
           subject_is_about(attempt->subject, function->contract) && rules_pass_filter(rules, function->contract, abi);
}

static const ReportedFinding *failure_of(const Findings *findings, const Subject *subject, const Function *function) {
    FOR_EACH (reported, &findings->list) {
        const Finding *finding = reported->finding;
        // An audit's property has failed too if a saved finding shows under other rules.
        bool is_same = finding->subject == subject
                           ? finding->function == function
                           : subject->rules.has_attacker && function_is_namesake(finding->function, function);
        if (is_same && finding->severity > SEVERITY_INFO &&
            (finding->kind == BUG_PROPERTY || (finding->kind == BUG_ASSERTION && !subject->rules.has_attacker)))
            return reported;
    }
    return NULL;
}

static const char *why_untested(Arena *arena, const Report *report, const Attempt *attempt, const Function *function) {
    const char *name = checklist_name_of(arena, function);
    FOR_EACH (omission, &report->checklist.omissions)
        if (string_equal(omission->what, name)) return omission->why;
    if (attempt->failure || attempt->is_skipped) return "its suite could not be run in full";
    if (attempt->is_stopped) return "the run stopped at a finding";
    const Tally *tally = function->role == ROLE_TARGET ? statistics_tally(&report->statistics, function) : NULL;
    if (tally && !tally->calls) return "it was never called";
    return tally && tally_never_succeeds(tally) ? "it never succeeded" : NULL;
}

PropertyRows properties_of(Arena *arena, const Report *report, const Attempt *attempt) {
    const Subject *subject = attempt->subject;
    VECTOR(PropertyRow) list = {0};
    FOR_EACH (function, &subject->functions) {
        const ReportedFinding *finding = failure_of(&report->findings, subject, function);
        bool is_check = subject_checks(subject, function) || (attempt->checks && attempt->checks[function->id]);
        if (!finding && !(is_check && attempt->kinds.has[BUG_PROPERTY]) && !is_asserting(attempt, function)) continue;
        const char *why = finding ? NULL : why_untested(arena, report, attempt, function);
        PropertyState otherwise = why ? PROPERTY_UNTESTED : PROPERTY_PASSED;
        vector_push(&list, (PropertyRow){function, finding ? PROPERTY_FAILED : otherwise, why, finding});
    }
    PropertyRows rows = {ARENA_COPY_ITEMS(arena, list), list.count};
    vector_free(&list);
    return rows;
}

const char *property_state_name(PropertyState state) {
    return (const char *const[]){"passed", "failed", "untested"}[state];
}

const char *property_name(PropertyRows rows, const PropertyRow *row) {
    const AbiFunction *abi = row->function->abi;
    FOR_EACH (other, &rows)
        if (other != row && string_equal(other->function->abi->name, abi->name)) return abi->signature;
    return abi->name;
}
