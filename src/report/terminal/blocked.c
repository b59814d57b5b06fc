// What was not reached: briefly in a summary, and in full for `assay blocked`.
#include "report/terminal/parts.h"

enum { STUCK_ROWS = 10, PLACE_ROWS = 5, UNCALLED_ROWS = 6, REASON_ROWS = 4 };

static bool is_stuck(const FunctionReport *row, bool never) {
    return row->function->is_declared && tally_seldom_succeeds(&row->tally) &&
           tally_never_succeeds(&row->tally) == never;
}

static void add_obstacle_place(Text *text, const Obstacle *obstacle) {
    if (obstacle->span.source) {
        add_location(text, span_location(obstacle->span));
        text_add(text, ", in ");
    }
    text_add(text, obstacle->function);
    if (!obstacle->span.source) text_printf(text, ", pc %u", obstacle->pc);
    if (!obstacle->caller.source) return;
    text_add(text, ", from ");
    add_location(text, span_location(obstacle->caller));
}

static void add_size(Text *text, const BlockedCode *code) {
    size_t size = code->lines.count ?: code->instructions;
    text_printf(text, "%zu %s%s", size, code->lines.count ? "line" : "instruction", plural(size));
}

static void add_stuck_briefly(Text *text, const Statistics *statistics) {
    size_t count = 0;
    FOR_EACH (row, &statistics->functions) {
        if (!is_stuck(row, true)) continue;
        if (!count) text_add(text, "\nThese never succeeded, so the code behind them was not tested:\n");
        if (count++ >= STUCK_ROWS) continue;
        text_add(text, "  ");
        add_function(text, row->function);
        text_printf(text, ": %s\n", tally_chief_reason(&row->tally)->text);
    }
    if (count > STUCK_ROWS) text_printf(text, "  and %zu more\n", count - STUCK_ROWS);
}

static void add_places_briefly(Text *text, const Blocked *blocked) {
    size_t count = 0;
    FOR_EACH (code, &blocked->list) {
        if (code->blockage == BLOCKED_UNCALLED || count++ >= PLACE_ROWS) continue;
        text_add(text, count == 1 ? "\nThe search did not get past these:\n  " : "  ");
        add_size(text, code);
        text_add(text, " behind ");
        add_obstacle_place(text, &code->obstacle);
        text_printf(text, "%s%s\n", code->obstacle.condition ? ": " : "", code->obstacle.condition ?: "");
    }
    if (count > PLACE_ROWS) text_add(text, "  and more, which the report has\n");
}

static void add_uncalled_briefly(Text *text, const Blocked *blocked) {
    size_t count = 0;
    FOR_EACH (code, &blocked->list)
        if (code->blockage == BLOCKED_UNCALLED && count++ < UNCALLED_ROWS)
            text_printf(text, "%s%s", count == 1 ? "\nNever called: " : ", ", code->obstacle.function);
    if (count > UNCALLED_ROWS) text_printf(text, ", and %zu more", count - UNCALLED_ROWS);
    if (count) text_add(text, "\n");
}

void add_blocked(Text *text, const Statistics *statistics) {
    add_stuck_briefly(text, statistics);
    add_places_briefly(text, &statistics->blocked);
    add_uncalled_briefly(text, &statistics->blocked);
}

static void add_obstacle(Text *text, const Obstacle *obstacle, const char *operands_label) {
    Span shown = obstacle->caller.source && !obstacle->condition ? obstacle->caller : obstacle->span;
    if (shown.source) add_source_line(text, span_location(shown));
    if (obstacle->condition) text_printf(text, "  Condition: %s\n", obstacle->condition);
    if (obstacle->operands) text_printf(text, "  %s: %s\n", operands_label, obstacle->operands);
    add_steps(text, obstacle->steps);
    if (obstacle->check) text_printf(text, "        and then the property %s\n", obstacle->check);
    if (obstacle->trace) add_indented(text, obstacle->trace, 8);
}

static void add_reason(Text *text, const Tally *tally, const Reason *reason) {
    text_printf(text, "  %4s  %s", percent_text(tally_share(tally, reason), 1).text, reason->text);
    if (reason->is_deliberate) {
        text_add(text, ", on purpose, after its checks");
    } else if (reason->obstacle) {
        text_add(text, "\n        at ");
        add_obstacle_place(text, reason->obstacle);
    }
    text_add(text, "\n");
}

static void add_stuck(Text *text, const FunctionReport *row, const Style *style) {
    const Tally *tally = &row->tally;
    const Reason *chief = tally_chief_reason(tally);
    text_printf(text, "\n%s", style->bold);
    add_function(text, row->function);
    if (tally_never_succeeds(tally))
        text_printf(text, "%s never succeeded, in %s call%s\n", style->plain, count_text(tally->calls).text,
                    plural(tally->calls));
    else
        text_printf(text, "%s succeeded in %s of %s calls\n", style->plain, count_text(tally_successes(tally)).text,
                    count_text(tally->calls).text);
    FOR_EACH (reason, &tally->reasons)
        if (reason < tally->reasons.items + REASON_ROWS || reason == chief) add_reason(text, tally, reason);
    if (!chief || !chief->obstacle) return;
    if (tally->reasons.count > 1)
        text_printf(text, "  The %s is %s:\n", tally_never_succeeds(tally) ? "furthest that it gets" : "commonest",
                    chief->text);
    add_obstacle(text, chief->obstacle, "Operands");
}

static void add_heading(Text *text, const char *heading, const Style *style) {
    text_printf(text, "\n%s== %s ==%s\n", style->bold, heading, style->plain);
}

static void add_places(Text *text, const Blocked *blocked, size_t limit, const Style *style) {
    size_t count = 0;
    FOR_EACH (code, &blocked->list) {
        if (code->blockage == BLOCKED_UNCALLED || count++ >= limit) continue;
        if (count == 1) add_heading(text, "Code that was not reached", style);
        text_printf(text, "\n%s", style->bold);
        add_size(text, code);
        text_printf(text, "%s behind a %s, at ", style->plain,
                    code->blockage == BLOCKED_BY_FAILURE ? "check that always fails"
                                                         : "branch that always goes one way");
        add_obstacle_place(text, &code->obstacle);
        text_add(text, "\n");
        add_obstacle(text, &code->obstacle, "Closest");
    }
    if (count > limit) text_add(text, "\nThere are more: give a higher --top.\n");
}

static void add_uncalled(Text *text, const Blocked *blocked, const Style *style) {
    size_t count = 0;
    FOR_EACH (code, &blocked->list) {
        if (code->blockage != BLOCKED_UNCALLED) continue;
        if (!count++) add_heading(text, "Functions that nothing called", style);
        text_printf(text, "  %s, with ", code->obstacle.function);
        add_size(text, code);
        if (code->obstacle.span.source) {
            text_add(text, ", at ");
            add_location(text, span_location(code->obstacle.span));
        }
        text_add(text, "\n");
    }
}

void terminal_print_blocked(const Report *report, size_t limit) {
    const Statistics *statistics = &report->statistics;
    const Style *style = style_of_output();
    Text text = {0};
    size_t stuck = 0;
    for (int never = 1; never >= 0; never--) {
        FOR_EACH (row, &statistics->functions) {
            if (!is_stuck(row, never)) continue;
            if (!stuck++) add_heading(&text, "Functions that seldom or never succeed", style);
            add_stuck(&text, row, style);
        }
    }
    add_places(&text, &statistics->blocked, limit, style);
    add_uncalled(&text, &statistics->blocked, style);
    if (!text.length && !checklist_count_errors(&report->checklist))
        text_add(
            &text,
            "\nNothing is blocked: every function succeeds, and no code lies behind a branch that was not taken.\n");
    text_printf(&text, "\nThat is after %s calls in %.1f s", count_text(statistics->calls).text, statistics->seconds);
    SourceCounts counts = statistics->lines.counts;
    if (counts.lines)
        text_printf(&text, ", which ran %s of the lines",
                    percent_text((double)counts.lines_covered, (double)counts.lines).text);
    size_t found = findings_count_at_least(&report->findings, SEVERITY_LOW);
    if (found) text_printf(&text, ". `assay fuzz` shows the %zu finding%s", found, plural(found));
    text_add(&text, ".\n");
    format_print_text(&text);
}
