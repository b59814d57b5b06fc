#include "report/live.h"

#include <math.h>

#include "base/log.h"
#include "report/properties.h"
#include "report/terminal/parts.h"

// In seconds. Counting lines takes long in a large project.
static const double LIVE_PERIOD = 0.25, LOG_PERIOD = 10, COUNTING_PERIOD = 1;

enum { SPARE_ROWS = 6 };

static double period(void) {
    return log_is_live() ? LIVE_PERIOD : LOG_PERIOD;
}

bool live_is_due(const LiveView *view, double seconds) {
    return seconds >= MAX(view->next_drawing, period()) && seconds < view->time_limit;
}

static size_t count_broken(PropertyRows rows) {
    size_t count = 0;
    FOR_EACH (row, &rows) count += row->state == PROPERTY_FAILED;
    return count;
}

// The broken ones first, as far as the window goes.
static void add_rows(Text *text, PropertyRows rows) {
    const Style *style = style_of_output();
    size_t room = MAX(log_window_rows(), SPARE_ROWS) - SPARE_ROWS, shown = 0;
    for (int is_broken = 1; is_broken >= 0; is_broken--)
        FOR_EACH (row, &rows)
            if ((row->state == PROPERTY_FAILED) == is_broken && shown++ < room)
                text_printf(text, "\n  %s%s%s  %s", is_broken ? style->bad : style->good,
                            is_broken ? "failed " : "holding", style->plain, property_name(rows, row));
    if (shown > room) text_printf(text, "\n  and %zu more", shown - room);
}

static void add_coverage(Text *text, LiveView *view, double seconds, CoverageCounts covered) {
    if (view->counted_news != view->news && seconds >= view->next_count) {
        LineCoverage lines = line_coverage_new(view->report->checklist.project, &view->report->statistics.coverage);
        view->lines = lines.counts;
        line_coverage_free(&lines);
        view->counted_news = view->news;
        view->next_count = seconds + COUNTING_PERIOD;
    }
    if (view->lines.lines)
        text_printf(text, "%s of lines, %s of branches",
                    percent_text((double)view->lines.lines_covered, (double)view->lines.lines).text,
                    percent_text((double)view->lines.branches_covered, (double)view->lines.branches).text);
    else
        text_printf(text, "%zu of %zu branches", covered.branches_covered, covered.branches);
}

void live_update(LiveView *view, double seconds, uint64_t calls, CoverageCounts covered) {
    size_t findings = findings_count_at_least(&view->report->findings, SEVERITY_LOW);
    size_t news = 1 + covered.branches_covered + findings;
    if (news != view->news) view->news_at = seconds;
    view->news = news;
    if (!live_is_due(view, seconds)) return;
    view->next_drawing = (floor(seconds / period()) + 1) * period();

    Arena arena = {0};
    Text text = {0};
    PropertyRows rows = properties_of(&arena, view->report, view->attempt);
    text_printf(&text, "%.0f", seconds);
    if (isfinite(view->time_limit)) text_printf(&text, "/%.0f", view->time_limit);
    text_printf(&text, " s, %s calls (%s/s), last news %.0f s ago%s", count_text(calls).text,
                count_text((uint64_t)((double)calls / seconds)).text, seconds - view->news_at,
                log_is_live() ? "\n" : ", ");
    add_coverage(&text, view, seconds, covered);
    text_printf(&text, ", %zu finding%s", findings, plural(findings));
    if (rows.count) text_printf(&text, ", %zu of %zu properties broken", count_broken(rows), rows.count);
    if (log_is_live()) {
        add_rows(&text, rows);
        log_status(text_string(&text));
    } else {
        log_progress("%s", text_string(&text));
    }
    text_free(&text);
    arena_free(&arena);
}
