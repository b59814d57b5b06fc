#include "report/report.h"

void report_free(Report *report) {
    findings_free(&report->findings);
    statistics_free(&report->statistics);
    checklist_free(&report->checklist);
}

static bool is_subject(const Checklist *checklist, const Contract *contract) {
    FOR_EACH (subject, &checklist->subjects)
        if ((*subject)->contract == contract) return true;
    return false;
}

Coverages report_coverages(const Report *report, Arena *arena) {
    Coverages list = {ARENA_ARRAY(arena, const ContractCoverage *, report->statistics.coverage.count), 0};
    for (int wants_subjects = 1; wants_subjects >= 0; wants_subjects--)
        FOR_EACH (item, &report->statistics.coverage)
            if (item->contract && is_subject(&report->checklist, item->contract) == wants_subjects &&
                (item->contract->kind != CONTRACT_LIBRARY || coverage_is_relevant(&report->statistics.coverage, item)))
                list.items[list.count++] = item;
    return list;
}
