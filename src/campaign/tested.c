#include "campaign/tested.h"

#include "base/log.h"
#include "report/terminal.h"

static bool has_role(const Subject *subject, Role role) {
    FOR_EACH (function, &subject->functions)
        if (function->role == role &&
            (subject_is_about(subject, function->contract) || subject->rules.checks_all_contracts))
            return true;
    return false;
}

bool tested_for_something(const Subject *subject, Kinds kinds, Error *error) {
    const Rules *rules = &subject->rules;
    bool has_properties = has_role(subject, ROLE_PROPERTY) || has_role(subject, ROLE_TEST) || rules->fails_on_fault;
    bool has_no_tests = !rules->checks_properties && !rules->optimises && !rules->failing_panics;
    Kinds applicable = kinds;
    applicable.has[BUG_PROPERTY] &= has_properties;
    if (kinds_any(applicable) || has_role(subject, ROLE_OBJECTIVE) || rules->only_explores) return true;

    error_format(error, "there is nothing to check in %s: ", subject->name);
    Strings prefixes = rules->checks_properties ? rules->property_prefixes : rules->optimisation_prefixes;
    if (!kinds.has[BUG_PROPERTY]) {
        text_add(&error->text, "--kinds and --skip-kinds leave no kind that applies to it");
    } else if (has_no_tests || !prefixes.count) {
        text_add(&error->text, "its configuration makes no function a test");
    } else {
        text_printf(&error->text, "assertions are off, and no function that returns %s and takes nothing starts with",
                    rules->checks_properties ? "bool" : "int256");
        FOR_EACH (prefix, &prefixes) text_printf(&error->text, "%s %s", prefix == prefixes.items ? "" : " or", *prefix);
    }
    return false;
}

bool tested_by_findings(const Findings *findings, const Subject *subject) {
    FOR_EACH (reported, &findings->list)
        if (reported->finding->subject == subject && reported->finding->severity > SEVERITY_INFO) return true;
    return false;
}

// True if a target that can change state succeeded, or any at all if none can: the contract's, or with null, anyone's.
// Otherwise gives the reason.
static bool has_succeeded(const Testing *testing, const Contract *contract, Text *why) {
    const Subject *subject = testing->attempt->subject;
    Functions functions = contract ? subject_functions(subject, contract) : subject->functions;
    bool has_writers = false;
    FOR_EACH (function, &functions)
        has_writers |= testing->tallies[function->id].is_target && !function_only_reads(function);
    text_clear(why);
    text_add(why, testing->why_idle);
    FOR_EACH (function, &functions) {
        const Tally *tally = &testing->tallies[function->id];
        if (!tally->is_target || (has_writers && function_only_reads(function))) continue;
        if (tally->calls > tally->reverts || tally_successes(tally) || (contract && tally->is_reached)) return true;
        if (!tally->calls) continue;
        text_clear(why);
        text_printf(why, "every call%s failed, such as %s with: %s", has_writers ? " that can change it" : "",
                    function->abi->name, tally_commonest_reason(tally));
    }
    return false;
}

// Through a function, or with null, any of the contract's.
static bool has_finding(const Findings *findings, const Contract *contract, const Function *function) {
    FOR_EACH (reported, &findings->list) {
        const Function *entry = reported->finding->function;
        if (reported->finding->severity > SEVERITY_INFO && entry->contract == contract &&
            (!function || entry->id == function->id))
            return true;
    }
    return false;
}

static bool has_target(const Testing *testing, const Contract *contract) {
    const Subject *subject = testing->attempt->subject;
    Functions functions = contract ? subject_functions(subject, contract) : subject->functions;
    FOR_EACH (function, &functions)
        if (testing->tallies[function->id].is_target) return true;
    return false;
}

// False if it was not even deployed.
static bool account_for_contract(Checklist *checklist, const Testing *testing, const Contract *contract) {
    const Tally *deploying = &testing->tallies[subject_functions(testing->attempt->subject, contract).items->id];
    bool is_deployed = deploying->calls > deploying->reverts || testing->attempt->subject->scope != SCOPE_PROJECT;
    Text why = {0};
    if (!is_deployed)
        text_printf(&why, "it could not be deployed: %s",
                    deploying->calls ? tally_commonest_reason(deploying) : testing->why_idle);
    if (!has_finding(testing->findings, contract, NULL) &&
        (!is_deployed || (has_target(testing, contract) && !has_succeeded(testing, contract, &why))))
        checklist_omit(checklist, contract->unique_name, text_string(&why), false);
    text_free(&why);
    return is_deployed;
}

static Trials trials_of(const Testing *testing, const Function *function) {
    Trials sum = {0};
    FOR_EACH (search, &testing->searches) {
        const Trials *own = &(*search)->trials[function->id];
        sum.verdicts += own->verdicts;
        sum.dropped += own->dropped;
        sum.too_costly += own->too_costly;
        sum.is_skipped |= own->is_skipped;
    }
    return sum;
}

// Null if the property or test had a fair trial.
static const char *why_untried(Arena *arena, const Testing *testing, const Function *function, const Trials *trials) {
    const Tally *tally = &testing->tallies[function->id];
    if (has_finding(testing->findings, function->contract, function)) return NULL;
    if (function->role == ROLE_TEST) {
        if (tally->calls > tally->reverts) return NULL;
        const char *reason = tally->calls ? tally_commonest_reason(tally) : testing->why_idle;
        return arena_printf(arena, "no call of it ran to its end: %s", reason);
    }
    if (trials->too_costly > trials->verdicts) return "most of its checks took too much time or memory";
    if (trials->dropped > trials->verdicts)
        return arena_printf(arena, "most of its checks could not be made, since %s",
                            chains_fault(testing->attempt->subject->project->chains));
    return trials->verdicts ? NULL : "no check of it ran to its end";
}

static void account_for_check(Checklist *checklist, const Testing *testing, const Function *function) {
    Trials trials = trials_of(testing, function);
    const char *name = checklist_name_of(&checklist->arena, function);
    const char *why = why_untried(&checklist->arena, testing, function, &trials);
    if (!testing->attempt->kinds.has[BUG_PROPERTY])
        checklist_omit(checklist, name, "the kind `property` is left out", true);
    else if (why)
        checklist_omit(checklist, name, trials.is_skipped ? "it calls vm.skip()" : why, trials.is_skipped);
}

static size_t count_harnesses(const Rules *rules) {
    size_t count = 0;
    FOR_EACH (deployment, &rules->deployments) count += deployment->is_harness;
    return count;
}

static void account_for_parts(Checklist *checklist, const Testing *testing) {
    const Subject *subject = testing->attempt->subject;
    FOR_EACH (contract, &subject->project->contracts) {
        bool is_own = subject_is_about(subject, *contract);
        bool answers_for_itself = subject->rules.has_attacker || count_harnesses(&subject->rules) > 1;
        if (is_own && answers_for_itself && !account_for_contract(checklist, testing, *contract)) continue;
        bool is_child = subject->rules.checks_all_contracts && !subject->rules.has_attacker &&
                        contract_creates(subject->contract, *contract);
        Functions functions = subject_functions(subject, *contract);
        FOR_EACH (function, &functions)
            if (function->role == ROLE_PROPERTY ? is_own || is_child || testing->tallies[function->id].is_check
                                                : function->role == ROLE_TEST && is_own)
                account_for_check(checklist, testing, function);
    }
}

// False if calls or checks failed for want of something that is not the subject's fault.
static bool check_gaps(const Testing *testing, Error *error) {
    const Subject *subject = testing->attempt->subject;
    const char *cheatcode = NULL;
    uint64_t too_costly = 0;
    FOR_EACH (search, &testing->searches) {
        if ((*search)->unknown_cheatcode) cheatcode = (*search)->unknown_cheatcode;
        too_costly += (*search)->gaps.too_costly;
    }
    if (too_costly)
        log_warning("%s call%s took more time or memory than assay gives one, and showed nothing",
                    count_text(too_costly).text, plural(too_costly));
    FOR_EACH (sentence, &subject->rules.unsupported) return FAIL(error, "%s: %s", subject->name, *sentence);
    return !cheatcode || FAIL(error, "%s", cheatcode);
}

// False if the run ended too soon to tell whether a subject that would otherwise pass holds.
static bool check_length(const Testing *testing, Error *error) {
    const Subject *subject = testing->attempt->subject;
    const Function *unproved = NULL;
    bool was_cut = subject->rules.depth && rules_count_idle_calls(&subject->rules), was_checked = false;
    FOR_EACH (search, &testing->searches) {
        if (!unproved) unproved = (*search)->unproved;
        was_cut |= (*search)->gaps.has_cut_checks;
        was_checked |= (*search)->gaps.has_checked_a_call;
    }
    // In an audit, an assertion may turn out to be one of the compiler's own checks.
    if (unproved && !has_finding(testing->findings, unproved->contract, unproved) &&
        (!subject->rules.has_attacker || unproved->role == ROLE_PROPERTY))
        return FAIL(error, "%s seems to fail, but the run ended before that was proved", unproved->abi->signature);
    return !was_cut || was_checked || tested_by_findings(testing->findings, subject) ||
           FAIL(error, "the run ended before the properties of %s had been checked after any call", subject->name);
}

// A function of the subject, or of a contract that it creates, that could have changed the state; or null.
static const Function *find_writer(const Subject *subject) {
    FOR_EACH (contract, &subject->project->own) {
        Functions functions = subject_functions(subject, *contract);
        if (*contract != subject->contract && !contract_creates(subject->contract, *contract)) continue;
        FOR_EACH (function, &functions)
            if (function->role == ROLE_TARGET && function->abi->role == ABI_FUNCTION && !function_only_reads(function))
                return function;
    }
    return NULL;
}

// Tests answer each for itself, and properties of a state that nothing could change need no call.
static bool check_calls(const Testing *testing, Error *error) {
    const Subject *subject = testing->attempt->subject;
    if (subject->rules.is_stateless || !subject->rules.depth) return true;
    if (!has_target(testing, NULL)) {
        const Function *writer = tested_by_findings(testing->findings, subject) ? NULL : find_writer(subject);
        return !writer ||
               FAIL(error, "nothing of %s was tested: its configuration makes no function a target, not even %s.%s",
                    subject->name, writer->contract->name, writer->abi->signature);
    }
    Text why = {0};
    bool is_tested = tested_by_findings(testing->findings, subject) || has_succeeded(testing, NULL, &why) ||
                     FAIL(error, "nothing of %s was tested: %s", subject->name, text_string(&why));
    text_free(&why);
    return is_tested;
}

bool tested_account(Checklist *checklist, const Testing *testing, Error *error) {
    if (!check_gaps(testing, error) || !check_length(testing, error) || !check_calls(testing, error)) return false;
    account_for_parts(checklist, testing);
    return true;
}

void tested_require_success(Checklist *checklist, const Statistics *statistics) {
    FOR_EACH (row, &statistics->functions) {
        const Tally *tally = &row->tally;
        if (!tally->is_target || row->function->role != ROLE_TARGET || (tally->calls && !tally_never_succeeds(tally)))
            continue;
        const char *why =
            tally->calls ? arena_printf(&checklist->arena, "it never succeeded: %s", tally_chief_reason(tally)->text)
                         : "it was never called";
        checklist_omit(checklist, checklist_name_of(&checklist->arena, row->function), why, false);
    }
}
