#include "report/report.h"

#include "base/file.h"
#include "report/baseline.h"
#include "report/fingerprint.h"

void report_free(Report *report) {
    FOR_EACH (reported, &report->findings) finding_free(reported->finding);
    FOR_EACH (subject, &report->subjects) subject_free(*subject);
    FOR_EACH (subject, &report->former_subjects) subject_free(*subject);
    vector_free(&report->subjects);
    vector_free(&report->former_subjects);
    vector_free(&report->omissions);
    vector_free(&report->saved.sequences);
    vector_free(&report->functions);
    vector_free(&report->findings);
    vector_free(&report->attempts);
    vector_free(&report->timeline);
    vector_free(&report->optima);
    coverage_free(&report->coverage);
    arena_free(&report->arena);
}

static ReportedFinding *enter(const Report *report, ReportedFinding *reported, Finding *finding) {
    reported->finding = finding;
    reported->fingerprint = finding_fingerprint(finding);
    reported->is_accepted = baseline_accepts(report->baseline, reported->fingerprint.text, finding->severity);
    reported->is_shown = false;
    return reported;
}

ReportedFinding *report_add_finding(Report *report, Finding *finding) {
    FOR_EACH (known, &report->findings) {
        // Audits have the same rules, so a bug that two of them meet is one.
        const Subject *own = finding->subject, *other = known->finding->subject;
        if (own != other && !(own->rules.has_attacker && other->rules.has_attacker)) continue;
        if (finding_key(known->finding) != finding_key(finding)) continue;
        if (finding_rank(finding) <= finding_rank(known->finding)) {
            finding_free(finding);
            return NULL;
        }
        // A better witness of what the model led to takes no credit from it.
        if (!finding->lead.method && known->finding->severity > SEVERITY_INFO)
            finding->lead = (Lead){known->finding->lead.method, true};
        finding_free(known->finding);
        return enter(report, known, finding);
    }
    vector_push(&report->findings, (ReportedFinding){0});
    return enter(report, vector_last(&report->findings), finding);
}

void report_omit(Report *report, const char *what, const char *why, bool is_chosen) {
    FOR_EACH (known, &report->omissions)
        if (string_equal(known->what, what) && known->is_chosen <= is_chosen) return;
    vector_push(&report->omissions,
                (Omission){arena_string(&report->arena, what), arena_string(&report->arena, why), is_chosen});
}

const char *report_name_of(Arena *arena, const Function *function) {
    return arena_printf(arena, "%s.%s", function->contract->unique_name, function->abi->signature);
}

Strings report_errors(const Report *report, Arena *arena) {
    const char **errors = ARENA_ARRAY(arena, const char *, report->attempts.count + report->omissions.count);
    size_t count = 0;
    FOR_EACH (attempt, &report->attempts)
        if (attempt->failure) errors[count++] = attempt->failure;
    FOR_EACH (omission, &report->omissions)
        if (!omission->is_chosen)
            errors[count++] = arena_printf(arena, "%s was not tested: %s", omission->what, omission->why);
    return (Strings){errors, count};
}

static FunctionReport *row_for(Report *report, const Function *function) {
    FOR_EACH (row, &report->functions)
        if (row->function->abi == function->abi && row->function->contract == function->contract) return row;
    vector_push(&report->functions, (FunctionReport){.function = function});
    return vector_last(&report->functions);
}

static WordText signed_text(Word value) {
    WordText text = word_decimal(word_is_negative(value) ? word_negate(value) : value);
    if (!word_is_negative(value)) return text;
    memmove(text.text + 1, text.text, strlen(text.text) + 1);
    text.text[0] = '-';
    return text;
}

static void add_optimum(Report *report, Optimum optimum) {
    const char **steps = ARENA_ARRAY(&report->arena, const char *, optimum.steps.count);
    for (size_t i = 0; i < optimum.steps.count; i++) steps[i] = arena_string(&report->arena, optimum.steps.items[i]);
    optimum.steps.items = steps;
    optimum.sequence = (Sequence){0};
    optimum.shown = secrets_masked(&report->arena, report->project->secrets, signed_text(optimum.value).text);
    FOR_EACH (known, &report->optima) {
        if (known->function != optimum.function) continue;
        if (word_signed_less(known->value, optimum.value)) *known = optimum;
        return;
    }
    vector_push(&report->optima, optimum);
}

void report_add_tallies(Report *report, const Subject *subject, const SearchResults *results) {
    FOR_EACH (optimum, &results->optima) add_optimum(report, *optimum);
    effort_add(&report->effort, &results->effort);
    if (results->chain) report->chain = results->chain;
    report->dropped_calls += results->gaps.dropped_calls;
    report->calls += results->calls;
    report->reverts += results->reverts;
    FOR_EACH (function, &subject->functions) {
        const Tally *tally = &results->tallies[function->id];
        if (!tally->is_target && !tally->calls) continue;
        tally_add(&row_for(report, function)->tally, tally, &report->arena);
    }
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

void report_sort(Report *report) {
    if (report->findings.count)
        qsort(report->findings.items, report->findings.count, sizeof(ReportedFinding), compare_findings);
}

size_t report_count_at_least(const Report *report, Severity severity) {
    size_t count = 0;
    FOR_EACH (reported, &report->findings) count += reported->finding->severity >= severity && !reported->is_accepted;
    return count;
}

size_t report_count_failures(const Report *report) {
    size_t count = 0;
    FOR_EACH (attempt, &report->attempts) count += attempt->failure != NULL;
    FOR_EACH (omission, &report->omissions) count += !omission->is_chosen;
    return count;
}

void report_add_moment(Report *report, double seconds) {
    CoveragePoint moment = {.seconds = seconds};
    FOR_EACH (item, &report->coverage)
        if (item->contract && !contract_is_test(item->contract))
            moment.branches += coverage_count(item).branches_covered;
    vector_push(&report->timeline, moment);
}

const char *report_path_from_here(Arena *arena, const char *absolute) {
    return path_within(arena, path_absolute(arena, "."), absolute);
}

size_t report_count_led_by(const Report *report, Method method) {
    size_t count = 0;
    FOR_EACH (reported, &report->findings)
        count += reported->finding->severity > SEVERITY_INFO && reported->finding->lead.method == method;
    return count;
}

static bool is_subject(const Report *report, const Contract *contract) {
    FOR_EACH (subject, &report->subjects)
        if ((*subject)->contract == contract) return true;
    return false;
}

Coverages report_coverages(const Report *report, Arena *arena) {
    Coverages list = {ARENA_ARRAY(arena, const ContractCoverage *, report->coverage.count), 0};
    for (int wants_subjects = 1; wants_subjects >= 0; wants_subjects--)
        FOR_EACH (item, &report->coverage)
            if (item->contract && is_subject(report, item->contract) == wants_subjects) list.items[list.count++] = item;
    return list;
}

Location site_location(Site site) {
    Span span = site_span(site);
    return (Location){span.source, span.source ? source_line_at(span.source, span.offset) : 0};
}

bool findings_share_site(const Finding *a, const Finding *b) {
    return a->kind == b->kind && a->kind != BUG_PROPERTY && a->severity == b->severity &&
           site_key(a->site) == site_key(b->site);
}
