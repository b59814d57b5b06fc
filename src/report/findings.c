#include "report/findings.h"

#include "proof/cause.h"
#include "report/baseline.h"
#include "report/fingerprint.h"

void findings_free(Findings *findings) {
    FOR_EACH (reported, &findings->list) finding_free(reported->finding);
    vector_free(&findings->list);
    vector_free(&findings->saved.sequences);
    arena_free(&findings->arena);
}

static ReportedFinding *enter(const Findings *findings, ReportedFinding *reported, Finding *finding) {
    reported->finding = finding;
    reported->fingerprint = finding_fingerprint(finding);
    reported->is_accepted = baseline_accepts(findings->baseline, reported->fingerprint.text, finding->severity);
    reported->is_shown = false;
    return reported;
}

ReportedFinding *findings_add(Findings *findings, Finding *finding) {
    FOR_EACH (known, &findings->list) {
        if (!findings_have_one_cause(known->finding, finding) || finding_is_better(finding, known->finding)) continue;
        finding_free(finding);
        return NULL;
    }
    ReportedFinding entry = {0};
    size_t kept = 0;
    FOR_EACH (known, &findings->list) {
        if (!findings_have_one_cause(known->finding, finding)) {
            findings->list.items[kept++] = *known;
            continue;
        }
        // A better witness of what the model led to takes no credit from it.
        if (!finding->lead.method && known->finding->severity > SEVERITY_INFO)
            finding->lead = (Lead){known->finding->lead.method, true};
        // Its files are named after the key.
        if (finding_key(known->finding) == finding_key(finding)) entry = *known;
        finding_free(known->finding);
    }
    findings->list.count = kept;
    vector_push(&findings->list, entry);
    return enter(findings, vector_last(&findings->list), finding);
}

static int compare_findings(const void *left, const void *right) {
    const Finding *a = ((const ReportedFinding *)left)->finding, *b = ((const ReportedFinding *)right)->finding;
    const long long differences[] = {
        (long long)b->severity - a->severity,
        (long long)a->kind - b->kind,
        (long long)finding_contract(a)->index - (long long)finding_contract(b)->index,
        (long long)site_location(a->site).line - site_location(b->site).line,
        (long long)a->site.pc - b->site.pc,
        (long long)a->sequence.count - (long long)b->sequence.count,
        (long long)a->function->id - b->function->id,
        (long long)a->subject->contract->index - (long long)b->subject->contract->index,
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i]) return differences[i] < 0 ? -1 : 1;
    return 0;
}

void findings_sort(Findings *findings) {
    SORT(&findings->list, compare_findings);
}

size_t findings_count_at_least(const Findings *findings, Severity severity) {
    size_t count = 0;
    FOR_EACH (reported, &findings->list) count += reported->finding->severity >= severity && !reported->is_accepted;
    return count;
}

size_t findings_count_led_by(const Findings *findings, Method method) {
    size_t count = 0;
    FOR_EACH (reported, &findings->list)
        count += reported->finding->severity > SEVERITY_INFO && reported->finding->lead.method == method;
    return count;
}

bool findings_share_site(const Finding *a, const Finding *b) {
    return a->kind == b->kind && a->kind != BUG_PROPERTY && a->subject->rules.has_attacker &&
           a->severity == b->severity && site_key(a->site) == site_key(b->site);
}

Location span_location(Span span) {
    return (Location){span.source, span.source ? source_line_at(span.source, span.offset) : 0};
}
