// A finding, as it is announced and replayed.
#include "base/file.h"
#include "report/terminal/parts.h"

enum { CHANGE_ROWS = 6, BALANCE_ROWS = 12 };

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

static void add_balances(Text *text, BalanceChanges balances) {
    size_t shown = MIN(balances.count, BALANCE_ROWS), width = 0;
    for (size_t i = 0; i < shown; i++) width = MAX(width, strlen(balances.items[i].account));
    if (shown) text_add(text, "\n  Gained and lost:\n");
    for (size_t i = 0; i < shown; i++)
        text_printf(text, "    %-*s  %s\n", (int)width, balances.items[i].account, balances.items[i].change);
    if (balances.count > shown) text_add(text, "    and more, in the report\n");
}

static void add_cause(Text *text, TrailStep cause) {
    if (!cause.text) return;
    text_printf(text, "\n  Likely cause: %s\n", cause.text);
    Location location = site_location(cause.site);
    if (!location.file) return;
    text_add(text, "  ");
    add_location(text, location);
    text_add(text, "\n");
    add_source_line(text, location);
}

void terminal_print_finding(const Finding *finding) {
    const Style *style = style_of_output();
    Text text = {0};
    text_printf(&text, "\n%s%s: %s%s in %s", style->severity[finding->severity], severity_name(finding->severity),
                kind_name(finding->kind), style->plain, style->bold);
    add_function(&text, finding->function);
    text_printf(&text, "%s\n  %s\n\n  ", style->plain, finding->message);
    add_place(&text, finding);
    text_add(&text, "\n");
    Location location = site_location(finding->site);
    if (location.file) add_source_line(&text, location);
    add_cause(&text, finding->cause);
    if (finding->steps.count) text_add(&text, "\n");
    add_steps(&text, finding->steps);
    add_balances(&text, finding->balances);
    add_trail(&text, finding, style);
    add_changes(&text, finding);
    Arena arena = {0};
    Strings assumed = assumption_texts(&arena, finding->assumptions);
    for (size_t i = 0; i < assumed.count; i++)
        text_printf(&text, "%s%s%s", i ? ", and " : "\n  This assumes ", assumed.items[i],
                    i + 1 == assumed.count ? ".\n" : "");
    if (finding->lead.method && !finding->is_unrolled)
        text_printf(&text, "\n  The model's %s %s.\n", method_name(finding->lead.method),
                    finding->lead.is_mutated ? "proposed a sequence that led to this" : "proposed this");
    arena_free(&arena);
    format_print_text(&text);
}

static bool is_site_shown(const Findings *findings, const ReportedFinding *reported) {
    FOR_EACH (other, &findings->list)
        if (other->is_shown && findings_share_site(other->finding, reported->finding)) return true;
    return false;
}

void terminal_show_findings(Findings *findings, Severity least, double found_by) {
    const Style *style = style_of_output();
    FOR_EACH (reported, &findings->list) {
        const Finding *finding = reported->finding;
        if (reported->is_shown || reported->is_accepted || finding->severity < least || finding->seconds > found_by)
            continue;
        Text text = {0};
        if (is_site_shown(findings, reported)) {
            text_printf(&text, "\nThe %s at ", kind_name(finding->kind));
            add_place(&text, finding);
            text_add(&text, " also shows in ");
            add_function(&text, finding->function);
            text_add(&text, ".\n");
        } else {
            terminal_print_finding(finding);
            text_printf(&text, "\n  %sassay replay ", style->dim);
            add_output(&text, findings, reported->replay);
            text_printf(&text, "%s\n", style->plain);
        }
        format_print_text(&text);
        reported->is_shown = true;
    }
}

void terminal_print_traces(Strings steps, Strings traces) {
    enum { INDENT = 6 };
    Text text = {0};
    for (size_t i = 0; i < traces.count; i++) {
        Text lines = {0};
        add_indented(&lines, i < steps.count ? steps.items[i] : "", INDENT);
        add_indented(&lines, traces.items[i], INDENT);
        if (i < steps.count)
            text_printf(&text, "%s%4zu. ", i ? "\n" : "", i + 1);
        else
            text_add(&text, "\nThen: ");
        text_add(&text, lines.length ? lines.data + INDENT : "\n");
        text_free(&lines);
    }
    format_print_text(&text);
}
