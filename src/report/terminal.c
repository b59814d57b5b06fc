#include "report/terminal.h"

#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "report/style.h"

enum { LINE_LIMIT = 160, COVERAGE_ROWS = 12, STUCK_ROWS = 10, CHANGE_ROWS = 6 };

WordText count_text(uint64_t count) {
    WordText digits = word_decimal(word_of(count)), grouped = {0};
    char *next = grouped.text;
    for (size_t i = 0, length = strlen(digits.text); i < length; i++) {
        if (i && (length - i) % 3 == 0) *next++ = ',';
        *next++ = digits.text[i];
    }
    return grouped;
}

static void flush(Text *text) {
    log_clear_status();
    fputs(text_string(text), stdout);
    fflush(stdout);
    text_free(text);
}

static void add_trail(Text *text, const Finding *finding, const Style *style) {
    if (finding->trail.count) text_add(text, "\n  How:\n");
    FOR_EACH (step, &finding->trail) {
        Location location = site_location(step->site);
        text_printf(text, "    %s%s", step == finding->trail.items ? "" : "-> ", step->text);
        if (location.file) {
            text_printf(text, " %s(", style->dim);
            text_add_printable(text, path_name(location.file->path));
            text_printf(text, ":%u)%s", location.line, style->plain);
        }
        text_add(text, "\n");
    }
}

static void add_changes(Text *text, const Finding *finding) {
    if (finding->changes.count) text_add(text, "\n  Changed:\n");
    for (size_t i = 0; i < MIN(finding->changes.count, CHANGE_ROWS); i++) {
        const VariableChange *change = &finding->changes.items[i];
        text_printf(text, "    %s: %s -> %s\n", change->name, change->before, change->after);
    }
    if (finding->changes.count > CHANGE_ROWS) text_add(text, "    and more, in the report\n");
}

static void add_place(Text *text, const Finding *finding) {
    Location location = site_location(finding->site);
    text_add_printable(text, location.file ? location.file->path : finding_contract(finding)->name);
    if (location.file)
        text_printf(text, ":%u", location.line);
    else
        text_printf(text, ", pc %u%s", finding->site.pc, finding->site.in_creation ? " of its creation code" : "");
}

static void add_entry(Text *text, const Finding *finding) {
    text_add_printable(text, finding->function->contract->name);
    text_printf(text, ".%s", finding->function->abi->name);
}

static void add_source_line(Text *text, Location location, const Style *style) {
    Bytes line = source_line_text(location.file, location.line);
    while (line.size && (*line.data == ' ' || *line.data == '\t')) line = bytes_after(line, 1);
    text_printf(text, "  %s%5u |%s ", style->dim, location.line, style->plain);
    text_add_escaped(text, (Bytes){line.data, MIN(line.size, LINE_LIMIT)}, "");
    text_add(text, line.size > LINE_LIMIT ? "...\n" : "\n");
}

// The number goes on the call's own line, not on the notes around it.
static void add_step(Text *text, const char *step, size_t number, const Style *style) {
    for (const char *line = step, *end; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        if (*line == '(' || *line == ' ')
            text_printf(text, "        %s%.*s%s\n", style->dim, (int)(end - line), line, style->plain);
        else
            text_printf(text, "  %4zu. %.*s\n", number, (int)(end - line), line);
    }
}

void terminal_print_finding(const Finding *finding) {
    const Style *style = style_of_output();
    Text text = {0};
    text_printf(&text, "\n%s%s: %s%s in %s", style->severity[finding->severity], severity_name(finding->severity),
                kind_name(finding->kind), style->plain, style->bold);
    add_entry(&text, finding);
    text_printf(&text, "%s\n  %s\n\n  ", style->plain, finding->message);
    add_place(&text, finding);
    text_add(&text, "\n");
    Location location = site_location(finding->site);
    if (location.file) add_source_line(&text, location, style);
    if (finding->steps.count) text_add(&text, "\n");
    for (size_t i = 0; i < finding->steps.count; i++) add_step(&text, finding->steps.items[i], i + 1, style);
    add_trail(&text, finding, style);
    add_changes(&text, finding);
    Arena arena = {0};
    Strings assumed = assumption_texts(&arena, finding->assumptions);
    for (size_t i = 0; i < assumed.count; i++)
        text_printf(&text, "%s%s%s", i ? ", and " : "\n  This assumes ", assumed.items[i],
                    i + 1 == assumed.count ? ".\n" : "");
    if (finding->lead.method)
        text_printf(&text, "\n  The model's %s %s.\n", method_name(finding->lead.method),
                    finding->lead.is_mutated ? "proposed a sequence that led to this" : "proposed this");
    arena_free(&arena);
    flush(&text);
}

// A file of the run's, as one word of a shell command.
static void add_output(Text *text, const Findings *findings, const char *name) {
    Arena arena = {0};
    const char *path = path_join(&arena, findings->out, name);
    const char *quote = strpbrk(path, " \t$`\"'\\&;|<>()*?[]#~!{}") ? "\"" : "";
    text_add(text, quote);
    text_add_escaped(text, bytes_of_string(path), "$`\"\\");
    text_add(text, quote);
    arena_free(&arena);
}

static bool is_site_shown(const Findings *findings, const Finding *finding) {
    FOR_EACH (other, &findings->list)
        if (other->is_shown && findings_share_site(other->finding, finding)) return true;
    return false;
}

void terminal_show_findings(Findings *findings, Severity least, double found_by) {
    const Style *style = style_of_output();
    FOR_EACH (reported, &findings->list) {
        const Finding *finding = reported->finding;
        if (reported->is_shown || reported->is_accepted || finding->severity < least || finding->seconds > found_by)
            continue;
        if (!is_site_shown(findings, finding)) {
            terminal_print_finding(finding);
            Text text = {0};
            text_printf(&text, "\n  %sassay replay ", style->dim);
            add_output(&text, findings, reported->replay);
            text_printf(&text, "%s\n", style->plain);
            flush(&text);
        }
        reported->is_shown = true;
    }
}

static double percent(size_t part, size_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 100;
}

static bool is_set_up(const Report *report, const Contract *contract) {
    FOR_EACH (subject, &report->checklist.subjects)
        if ((*subject)->scope == SCOPE_SET_UP && (*subject)->contract == contract) return true;
    return false;
}

static void add_coverage(Text *text, const Report *report) {
    Arena arena = {0};
    Coverages coverages = report_coverages(report, &arena);
    // Most of a Foundry test contract is forge-std, which says nothing of the code under test. Nor does a set-up.
    size_t kept = 0;
    FOR_EACH (item, &coverages)
        if (!contract_is_test((*item)->contract) && !is_set_up(report, (*item)->contract))
            coverages.items[kept++] = *item;
    if (kept) coverages.count = kept;
    size_t shown = MIN(coverages.count, COVERAGE_ROWS), width = 0;
    for (size_t i = 0; i < shown; i++) width = MAX(width, strlen(coverages.items[i]->contract->name));
    for (size_t i = 0; i < shown; i++) {
        CoverageCounts counts = coverage_count(coverages.items[i]);
        const char *name = coverages.items[i]->contract->name;
        text_add(text, "  ");
        text_add_printable(text, name);
        text_printf(text, "%*s  %5.1f%% of instructions, %5.1f%% of branches\n", (int)(width - strlen(name)), "",
                    percent(counts.instructions_covered, counts.instructions),
                    percent(counts.branches_covered, counts.branches));
    }
    if (coverages.count > shown) text_printf(text, "  and %zu more contracts\n", coverages.count - shown);
    arena_free(&arena);
}

static void add_optima(Text *text, const Statistics *statistics, const Style *style) {
    FOR_EACH (optimum, &statistics->optima) {
        text_printf(text, "\n%s%s%s reached %s%s\n", style->bold, optimum->function->abi->name, style->plain,
                    optimum->shown, optimum->steps.count ? ":" : "");
        for (size_t i = 0; i < optimum->steps.count; i++) add_step(text, optimum->steps.items[i], i + 1, style);
    }
}

static void add_model(Text *text, const ModelUsage *model, const Findings *findings) {
    Spending total = model_usage_total(model);
    text_add(text, "\nThe model ");
    text_add_printable(text, model->name);
    text_printf(text, ": %s tokens read and %s written, in %.1f s\n", count_text(total.prompt_tokens).text,
                count_text(total.answer_tokens).text, total.seconds);
    text_add(text, "          requests  failed  cached  proposals  valid  findings\n");
    for (Method method = METHOD_SEEDS; method < METHOD_COUNT; method++) {
        const Spending *spent = &model->methods[method];
        text_printf(text, "  %-7s %8s %7s %7s %10s %6s %9zu\n", method_name(method), count_text(spent->requests).text,
                    count_text(spent->failures).text, count_text(spent->cached).text, count_text(spent->proposals).text,
                    count_text(spent->valid).text, findings_count_led_by(findings, method));
    }
    if (!total.proposals && !total.failures)
        text_add(text, "  It proposed nothing before the run ended. A slow model needs a longer --time.\n");
}

static void add_stuck_functions(Text *text, const Statistics *statistics) {
    size_t count = 0;
    FOR_EACH (row, &statistics->functions) {
        if (!row->function->is_declared || !row->tally.calls || row->tally.reverts < row->tally.calls ||
            row->tally.is_reached)
            continue;
        if (!count) text_add(text, "\nThese never succeeded, so the code behind them was not tested:\n");
        if (count++ >= STUCK_ROWS) continue;
        text_add(text, "  ");
        text_add_printable(text, row->function->contract->name);
        text_printf(text, ".%s: %s\n", row->function->abi->name, tally_commonest_reason(&row->tally));
    }
    if (count > STUCK_ROWS) text_printf(text, "  and %zu more\n", count - STUCK_ROWS);
}

static void add_left_out(Text *text, const Checklist *checklist) {
    size_t count = 0;
    FOR_EACH (omission, &checklist->omissions) {
        if (!omission->is_chosen) continue;
        if (!count) text_add(text, "\nLeft out:\n");
        if (count++ >= STUCK_ROWS) continue;
        text_add(text, "  ");
        text_add_printable(text, omission->what);
        text_add(text, ": ");
        text_add_printable(text, omission->why);
        text_add(text, "\n");
    }
    if (count > STUCK_ROWS) text_printf(text, "  and %zu more, which the report names\n", count - STUCK_ROWS);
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
        add_entry(text, finding);
        previous = finding;
    }
    text_add(text, "\n");
}

static void add_verdict(Text *text, const Findings *findings, bool is_whole, const Style *style) {
    size_t count = findings_count_at_least(findings, findings_least_listed(findings));
    size_t unaccepted = findings_count_at_least(findings, SEVERITY_INFO), patterns = unaccepted - count;
    size_t accepted = findings->list.count - unaccepted, saved = findings->saved.showing + findings->saved.gone;
    if (count) {
        text_printf(text, "\n%s%zu finding%s:%s\n", style->bold, count, count > 1 ? "s" : "", style->plain);
        add_sites(text, findings, style);
    } else if (!is_whole) {
        text_printf(text, "\n%sNo findings, but the run is incomplete.%s\n", style->bad, style->plain);
    } else {
        text_printf(text, "\n%sNo %sfindings.%s\n", style->good, accepted ? "new " : "", style->plain);
    }
    if (count && !findings_count_at_least(findings, findings->fail_on))
        text_add(text, "None of them is severe enough for --fail-on.\n");
    if (accepted) text_printf(text, "The baseline accepts %zu finding%s.\n", accepted, accepted > 1 ? "s" : "");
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
        if (is_whole) text_add(text, "Next: run again with a longer --time; the search goes on from here.\n");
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
    add_stuck_functions(&text, statistics);
    add_left_out(&text, &report->checklist);
    bool is_whole = !checklist_count_errors(&report->checklist);
    add_verdict(&text, &report->findings, is_whole, style);
    add_next_steps(&text, &report->findings, is_whole);
    flush(&text);
}
