#include "campaign/tested.h"

#include "base/log.h"
#include "report/terminal.h"
#include "sandbox/roles.h"

// Counts every contract that a configuration may make a harness.
static bool has_role(const Subject *subject, Role role) {
    const Settings *settings = &subject->settings;
    bool has_others = settings->targets_all_contracts || settings->fixtures.count > 1;
    FOR_EACH (contract, &subject->project->contracts)
        if ((has_others || *contract == subject->contract) && role_count(settings, *contract, role)) return true;
    return false;
}

bool tested_for_something(const Subject *subject, Kinds kinds, Error *error) {
    const Settings *settings = &subject->settings;
    bool has_properties = settings->dialect == DIALECT_FOUNDRY || has_role(subject, ROLE_PROPERTY);
    bool only_explores = !settings->checks_properties && !settings->optimises && !settings->failing_panics;
    if (kinds & ~(has_properties ? 0 : 1u << BUG_PROPERTY) || has_role(subject, ROLE_OBJECTIVE)) return true;
    if (only_explores && settings->dialect == DIALECT_ECHIDNA) return true;
    error_format(error, "there is nothing to check in %s: ", subject->name);
    Strings prefixes = settings->checks_properties ? settings->property_prefixes : settings->optimisation_prefixes;
    if (!(kinds & 1u << BUG_PROPERTY)) {
        text_add(&error->text, "--kinds and --skip-kinds leave no kind that applies to it");
    } else if (only_explores || !prefixes.count) {
        text_add(&error->text, "its configuration turns every test off");
    } else {
        text_printf(&error->text, "assertions are off, and no function that returns %s and takes nothing starts with",
                    settings->checks_properties ? "bool" : "int256");
        FOR_EACH (prefix, &prefixes) text_printf(&error->text, "%s %s", prefix == prefixes.items ? "" : " or", *prefix);
    }
    return false;
}

bool tested_by_findings(const Report *report, const Subject *subject) {
    FOR_EACH (reported, &report->findings)
        if (reported->finding->subject == subject && reported->finding->severity > SEVERITY_INFO) return true;
    return false;
}

bool tested_by_calls(const Subject *subject, const Tally *tallies, const char *why_idle, Error *error) {
    bool has_writers = false;
    FOR_EACH (function, &subject->functions)
        has_writers |=
            tallies[function->id].is_target && !function_only_reads(function) && subject->scope != SCOPE_TESTS;
    error_format(error, "nothing of %s was tested: %s", subject->name, why_idle);
    FOR_EACH (function, &subject->functions) {
        const Tally *tally = &tallies[function->id];
        if (!tally->is_target || !tally->calls || (has_writers && function_only_reads(function))) continue;
        if (tally->calls > tally->reverts) return true;
        error_format(error, "nothing of %s was tested: every call%s failed, such as %s with: %s", subject->name,
                     has_writers ? " that can change it" : "", function->abi->name, tally_commonest_reason(tally));
    }
    return false;
}

// False if calls or checks failed for want of something that is not the subject's fault.
static bool has_run_enough(const Subject *subject, Searches searches, Error *error) {
    const char *precompile = NULL, *cheatcode = NULL, *fault = NULL;
    uint64_t too_costly = 0;
    bool lacks_checks = false;
    FOR_EACH (search, &searches) {
        const SearchResults *results = *search;
        const Gaps *gaps = &results->gaps;
        if (results->missing_precompile) precompile = results->missing_precompile;
        if (results->unknown_cheatcode) cheatcode = results->unknown_cheatcode;
        lacks_checks |= gaps->costly_checks > gaps->checks / 2;
        too_costly += gaps->too_costly;
        if (gaps->dropped_checks > gaps->checks / 2) fault = chain_fault(results->chain);
    }
    if (precompile) log_warning("assay lacks the %s precompile, so each call to it failed", precompile);
    if (too_costly)
        log_warning("%s call%s took more time or memory than assay gives one, and showed nothing",
                    count_text(too_costly).text, too_costly > 1 ? "s" : "");
    if (lacks_checks) return FAIL(error, "most checks of %s took too much time or memory", subject->name);
    if (fault) return FAIL(error, "most checks of %s could not be made, since %s", subject->name, fault);
    return !cheatcode || FAIL(error, "assay lacks the cheatcode %s, so each call to it failed", cheatcode);
}

// False if the run ended too soon to tell whether a suite that would otherwise pass holds.
static bool has_run_long_enough(const Report *report, const Subject *subject, Searches searches, Error *error) {
    const Function *unproved = NULL;
    bool was_cut = false, was_checked = false;
    FOR_EACH (search, &searches) {
        if (!unproved) unproved = (*search)->unproved;
        was_cut |= (*search)->gaps.has_cut_checks;
        was_checked |= (*search)->gaps.has_checked_a_call;
    }
    bool would_pass = subject->is_suite && !tested_by_findings(report, subject);
    if (unproved) {
        error_format(error, "%s seems to fail, but the run ended before that was proved", unproved->abi->signature);
        if (would_pass) return false;
        log_warning("%s", error_message(error));
        error_free(error);
    }
    return !would_pass || !was_cut || was_checked ||
           FAIL(error, "the run ended before the properties of %s had been checked after any call", subject->name);
}

bool tested_despite_gaps(const Report *report, const Subject *subject, Searches searches, Error *error) {
    return has_run_enough(subject, searches, error) && has_run_long_enough(report, subject, searches, error);
}
