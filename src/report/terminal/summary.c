// What a run ends with.
#include "report/properties.h"
#include "report/terminal/parts.h"

enum { COVERAGE_ROWS = 12, LEFT_OUT_ROWS = 10 };

static double percent(size_t part, size_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 100;
}

static bool is_set_up(const Report *report, const Contract *contract) {
    FOR_EACH (subject, &report->checklist.subjects)
        if (subject_is_set_up_by(*subject, contract)) return true;
    return false;
}

static void add_bytecode_coverage(Text *text, const Report *report) {
    Arena arena = {0};
    Coverages coverages = report_coverages(report, &arena);
    size_t kept = 0;
    FOR_EACH (item, &coverages)
        if (coverage_is_relevant(&report->statistics.coverage, *item) && !is_set_up(report, (*item)->contract) &&
            !(report->statistics.lines.files.count && (*item)->contract->runtime_map))
            coverages.items[kept++] = *item;
    size_t shown = MIN(kept, COVERAGE_ROWS);
    for (size_t i = 0; i < shown; i++) {
        CoverageCounts counts = coverage_count(coverages.items[i]);
        text_printf(text, "  %4s of instructions  %4s of branches  ",
                    percent_text((double)counts.instructions_covered, (double)counts.instructions).text,
                    percent_text((double)counts.branches_covered, (double)counts.branches).text);
        text_add_printable(text, coverages.items[i]->contract->name);
        text_add(text, "\n");
    }
    if (kept > shown) text_printf(text, "  and %zu more contracts\n", kept - shown);
    arena_free(&arena);
}

static void add_counts(Text *text, SourceCounts counts, const char *name) {
    text_printf(text, "  %4s of lines  %4s of branches  ",
                percent_text((double)counts.lines_covered, (double)counts.lines).text,
                counts.branches ? percent_text((double)counts.branches_covered, (double)counts.branches).text : "-");
    text_add_printable(text, name);
    text_add(text, "\n");
}

// Those that ran come first, and of those, the ones that are missing the most.
static int by_lines_missed(const void *left, const void *right) {
    const FileCoverage *a = left, *b = right;
    size_t missed_a = a->counts.lines - a->counts.lines_covered, missed_b = b->counts.lines - b->counts.lines_covered;
    if (!a->counts.lines_covered != !b->counts.lines_covered) return a->counts.lines_covered ? -1 : 1;
    return missed_a == missed_b ? strcmp(a->source->path, b->source->path) : missed_a > missed_b ? -1 : 1;
}

static void add_coverage(Text *text, const Report *report) {
    Arena arena = {0};
    LineCoverage coverage = report->statistics.lines;
    coverage.files.items = ARENA_COPY_ITEMS(&arena, coverage.files);
    SORT(&coverage.files, by_lines_missed);
    size_t count = coverage.files.count, shown = MIN(count, COVERAGE_ROWS);
    for (size_t i = 0; i < shown; i++)
        add_counts(text, coverage.files.items[i].counts, coverage.files.items[i].source->path);
    if (count > 1) add_counts(text, coverage.counts, arena_printf(&arena, "in all %zu files", count));
    add_bytecode_coverage(text, report);
    arena_free(&arena);
}

static void add_properties(Text *text, const Report *report, const Attempt *attempt, const Style *style) {
    const char *colours[] = {
        [PROPERTY_PASSED] = style->good, [PROPERTY_FAILED] = style->bad, [PROPERTY_UNTESTED] = style->dim};
    Arena arena = {0};
    PropertyRows rows = properties_of(&arena, report, attempt);
    if (rows.count) {
        text_add(text, "\nProperties of ");
        text_add_printable(text, attempt->subject->name);
        text_add(text, attempt->is_cut_short ? ", so far:\n" : ":\n");
    }
    FOR_EACH (row, &rows) {
        text_printf(text, "  %s%-8s%s  %s%s", colours[row->state], property_state_name(row->state), style->plain,
                    property_name(rows, row), row->why ? ": " : "");
        text_add_printable(text, row->why ?: "");
        text_add(text, row->finding && row->finding->is_accepted ? ", which the baseline accepts\n" : "\n");
    }
    arena_free(&arena);
}

static void add_optima(Text *text, const Statistics *statistics, const Style *style) {
    FOR_EACH (optimum, &statistics->optima) {
        text_printf(text, "\n%s%s%s reached %s%s\n", style->bold, optimum->function->abi->name, style->plain,
                    optimum->shown, optimum->steps.count ? ":" : "");
        add_steps(text, optimum->steps);
    }
}

static void add_model(Text *text, const ModelUsage *model, const Findings *findings) {
    Spending total = model_usage_total(model);
    text_add(text, "\nThe model ");
    text_add_printable(text, model->name);
    text_printf(text, ": %s tokens read and %s written, in %.1f s\n", count_text(total.prompt_tokens).text,
                count_text(total.answer_tokens).text, total.seconds);
    text_add(text, "          requests  failed  cached  proposals  valid  findings\n");
    for (Method method = METHOD_HARNESS; method < METHOD_COUNT; method++) {
        const Spending *spent = &model->methods[method];
        text_printf(text, "  %-7s %8s %7s %7s %10s %6s %9zu\n", method_name(method), count_text(spent->requests).text,
                    count_text(spent->failures).text, count_text(spent->cached).text, count_text(spent->proposals).text,
                    count_text(spent->valid).text, findings_count_led_by(findings, method));
    }
    if (!total.proposals && !total.failures)
        text_add(text, "  It proposed nothing before the run ended. A slow model needs a longer --time.\n");
}

static void add_left_out(Text *text, const Checklist *checklist) {
    size_t count = 0;
    FOR_EACH (omission, &checklist->omissions) {
        if (!omission->is_chosen) continue;
        if (!count) text_add(text, "\nLeft out:\n");
        if (count++ >= LEFT_OUT_ROWS) continue;
        text_add(text, "  ");
        text_add_printable(text, omission->what);
        text_add(text, ": ");
        text_add_printable(text, omission->why);
        text_add(text, "\n");
    }
    if (count > LEFT_OUT_ROWS) text_printf(text, "  and %zu more, which the report names\n", count - LEFT_OUT_ROWS);
}

static void add_sites(Text *text, const Findings *findings, const Style *style) {
    const Finding *previous = NULL;
    FOR_EACH (reported, &findings->list) {
        const Finding *finding = reported->finding;
        if (!findings_is_open(findings, reported)) continue;
        if (previous && findings_share_site(previous, finding) && previous->subject == finding->subject) {
            text_printf(text, ", %s", finding->function->abi->name);
            continue;
        }
        text_printf(text, "%s  %s%-6s%s  %-16s  ", previous ? "\n" : "", style->severity[finding->severity],
                    severity_name(finding->severity), style->plain, kind_name(finding->kind));
        add_place(text, finding);
        text_add(text, "  ");
        add_function(text, finding->function);
        previous = finding;
    }
    text_add(text, "\n");
}

static void add_verdict(Text *text, const Report *report, bool is_whole, const Style *style) {
    const Findings *findings = &report->findings;
    bool is_cut_short = checklist_is_cut_short(&report->checklist);
    size_t count = findings_count_at_least(findings, findings_least_listed(findings));
    size_t unaccepted = findings_count_at_least(findings, SEVERITY_INFO), patterns = unaccepted - count;
    size_t accepted = findings->list.count - unaccepted, saved = findings->saved.showing + findings->saved.gone;
    if (count) {
        text_printf(text, "\n%s%zu finding%s:%s\n", style->bold, count, plural(count), style->plain);
        add_sites(text, findings, style);
    } else if (!is_whole) {
        text_printf(text, "\n%sNo findings, but the run %s.%s\n", style->bad,
                    is_cut_short ? "was cut short" : "is incomplete", style->plain);
    } else {
        text_printf(text, "\n%sNo %sfindings.%s\n", style->good, accepted ? "new " : "", style->plain);
    }
    if (count && is_cut_short) text_add(text, "The run was cut short, so there may be more.\n");
    if (count && !findings_count_at_least(findings, findings->fail_on))
        text_add(text, "None of them is severe enough for --fail-on.\n");
    if (accepted) text_printf(text, "The baseline accepts %zu finding%s.\n", accepted, plural(accepted));
    if (saved)
        text_printf(text, "Saved findings, replayed first: %zu still showing, %zu gone.\n", findings->saved.showing,
                    findings->saved.gone);
    if (patterns)
        text_printf(text, "%zu pattern%s often intended (info) %s in the report.\n", patterns,
                    patterns > 1 ? "s that are" : " that is", patterns > 1 ? "are" : "is");
}

static void add_next_steps(Text *text, const Findings *findings, bool is_whole) {
    const ReportedFinding *first = NULL;
    FOR_EACH (reported, &findings->list)
        if (!first && findings_is_open(findings, reported)) first = reported;
    text_add(text, "\nReport: ");
    add_output(text, findings, "report.html");
    text_add(text, "\n");
    if (!first) {
        if (is_whole)
            text_add(text,
                     "Next: run again with a longer --time; the search goes on from here.\n"
                     "`assay blocked` says what it did not reach, and `assay mutate` what a suite would not notice.\n");
        return;
    }
    if (first->test) {
        text_add(text, "As a Foundry test: ");
        add_output(text, findings, first->test);
        text_add(text, "\n");
    }
    text_add(text, "Next: fix the code, then check the fix with\n  assay replay ");
    add_output(text, findings, first->replay);
    text_add(text, "\n");
}

void terminal_print_summary(const Report *report) {
    const Statistics *statistics = &report->statistics;
    const Style *style = style_of_output();
    Text text = {0};
    text_printf(&text, "\n%s calls in %.1f s (%.0f%% reverted), seed %llu\n", count_text(statistics->calls).text,
                statistics->seconds, statistics->calls ? percent(statistics->reverts, statistics->calls) : 0,
                (unsigned long long)statistics->seed);
    if (statistics->chain)
        text_printf(&text, "Fork: block %llu, %s requests, %.0f%% of calls dropped for want of its state\n",
                    (unsigned long long)chain_header(statistics->chain)->number,
                    count_text(chains_request_count(report->checklist.project->chains)).text,
                    statistics->calls ? percent(statistics->dropped_calls, statistics->calls) : 0);
    add_coverage(&text, report);
    if (statistics->model) add_model(&text, statistics->model, &report->findings);
    add_optima(&text, statistics, style);
    add_blocked(&text, statistics);
    add_left_out(&text, &report->checklist);
    FOR_EACH (attempt, &report->checklist.attempts) add_properties(&text, report, attempt, style);
    bool is_whole = !checklist_count_errors(&report->checklist);
    add_verdict(&text, report, is_whole, style);
    add_next_steps(&text, &report->findings, is_whole);
    format_print_text(&text);
}
