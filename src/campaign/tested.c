#include "campaign/tested.h"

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
