#include "report/markdown.h"

#include <ctype.h>

#include "base/file.h"

enum { EXCERPT_RADIUS = 3 };

// Safe text, with a backslash before all that could start a link, a tag, emphasis, a mention or another cell.
static void add_text(Text *text, const char *string) {
    for (const char *at = string; *at; at++) {
        bool is_in_word = *at == '_' && at > string && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        bool starts_link =
            (*at == ':' && at[1] == '/') || (*at == '.' && at - string > 2 && !strncasecmp(at - 3, "www", 3));
        if (starts_link || (strchr("\\`*_[]<>|~&#@$!", *at) && !is_in_word)) text_add(text, "\\");
        text_append(text, at, 1);
    }
}

static void add_printable(Text *text, const char *string) {
    Text safe = {0};
    text_add_printable(&safe, string);
    add_text(text, text_string(&safe));
    text_free(&safe);
}

// The fence is longer than any within it. It releases the lines.
static void add_block(Text *text, const char *language, Text *lines) {
    Text fence = {0};
    for (text_add(&fence, "```"); strstr(text_string(lines), fence.data);) text_add(&fence, "`");
    text_printf(text, "\n%s%s\n%s%s\n", fence.data, language, text_string(lines), fence.data);
    text_free(&fence);
    text_free(lines);
}

static void add_place(Text *text, Site site) {
    Location location = site_location(site);
    add_printable(text, location.file ? location.file->path : site.contract ? site.contract->name : "unknown code");
    text_printf(text, location.file ? ":%u" : ", pc %u", location.file ? location.line : site.pc);
}

static void add_excerpt(Text *text, Site site) {
    Location location = site_location(site);
    if (!location.file) return;
    Text lines = {0};
    size_t last = MIN(location.line + EXCERPT_RADIUS, location.file->line_starts.count);
    for (unsigned number = MAX(location.line, EXCERPT_RADIUS + 1) - EXCERPT_RADIUS; number <= last; number++) {
        Bytes line = source_line_text(location.file, number);
        text_printf(&lines, "%s%4u  ", number == location.line ? ">" : " ", number);
        for (; line.size && *line.data == '\t'; line = bytes_after(line, 1)) text_add(&lines, "    ");
        text_add_escaped(&lines, line, "");
        text_add(&lines, "\n");
    }
    add_block(text, name_is_vyper(location.file->path) ? "vyper" : "solidity", &lines);
}

static void add_title(Text *text, const Finding *finding) {
    text_printf(text, "%s in ", oracle_of(finding->kind)->title);
    add_printable(text, finding->function->contract->name);
    text_add(text, ".");
    add_text(text, finding->function->abi->name);
}

static void add_steps(Text *text, Strings steps) {
    if (!steps.count) return;
    Text lines = {0};
    for (size_t i = 0; i < steps.count; i++) {
        for (Bytes rest = bytes_of_string(steps.items[i]); rest.size;) {
            Bytes line = bytes_take_line(&rest);
            if (line.size && !strchr("( ", *line.data))
                text_printf(&lines, "%2zu. ", i + 1);
            else
                text_add(&lines, "    ");
            text_printf(&lines, "%.*s\n", (int)line.size, (const char *)line.data);
        }
    }
    text_add(text, "\n### Proof of concept\n");
    add_block(text, "text", &lines);
}

static void add_row(Text *text, Strings cells) {
    FOR_EACH (cell, &cells) {
        text_add(text, "| ");
        add_text(text, *cell);
        text_add(text, " ");
    }
    text_add(text, "|\n");
}

static void add_effects(Text *text, const Finding *finding) {
    if (finding->balances.count) text_add(text, "\n### Who gains and loses\n\n| Account | Change |\n|---|---|\n");
    FOR_EACH (row, &finding->balances) add_row(text, (Strings){(const char *[]){row->account, row->change}, 2});
    if (finding->changes.count)
        text_add(text, "\n### State that changes\n\n| Variable | Before | After |\n|---|---|---|\n");
    FOR_EACH (row, &finding->changes) add_row(text, (Strings){(const char *[]){row->name, row->before, row->after}, 3});
}

static void add_explanation(Text *text, const Finding *finding) {
    if (finding->cause.text) {
        text_add(text, "\n### Likely cause\n\n");
        add_text(text, finding->cause.text);
        if (finding->cause.site.contract) {
            text_add(text, " See ");
            add_place(text, finding->cause.site);
            text_add(text, ".");
        }
        text_add(text, "\n");
        add_excerpt(text, finding->cause.site);
    }
    if (finding->trail.count) text_add(text, "\n### How it happens\n\n");
    FOR_EACH (step, &finding->trail) {
        text_printf(text, "%td. ", step - finding->trail.items + 1);
        add_text(text, step->text);
        text_add(text, " (");
        add_place(text, step->site);
        text_add(text, ")\n");
    }
}

void markdown_print_finding(Text *text, const ReportedFinding *reported) {
    const Finding *finding = reported->finding;
    text_add(text, "## ");
    add_title(text, finding);
    text_printf(text, "\n\n**Severity:** %s%s  \n**Where:** ", severity_name(finding->severity),
                reported->is_accepted ? ", accepted in the baseline" : "");
    add_place(text, finding->site);
    text_add(text, "\n\n");
    add_text(text, finding->message);
    Arena arena = {0};
    Strings assumed = assumption_texts(&arena, finding->assumptions);
    FOR_EACH (phrase, &assumed)
        text_printf(text, "%s%s", phrase == assumed.items ? " This assumes " : ", and ", *phrase);
    text_add(text, assumed.count ? ".\n" : "\n");
    arena_free(&arena);
    add_excerpt(text, finding->site);
    add_explanation(text, finding);
    add_steps(text, finding->steps);
    add_effects(text, finding);
    if (reported->traces.count) {
        Text lines = {0};
        FOR_EACH (trace, &reported->traces) text_add(&lines, *trace);
        text_add(text, "\n<details><summary>Call trace</summary>\n");
        add_block(text, "text", &lines);
        text_add(text, "\n</details>\n");
    }
    text_printf(text, "\n### Recommendation\n\n%s\n", oracle_of(finding->kind)->remedy);
}

void markdown_print(Text *text, const Report *report) {
    const Findings *findings = &report->findings;
    text_add(text, "# Findings in ");
    add_printable(text, path_name(report->checklist.project->path));
    text_add(text, "\n\n");
    size_t count = 0;
    FOR_EACH (reported, &findings->list) {
        if (!findings_is_listed(findings, reported)) continue;
        text_printf(text, "%s| %s | ", count++ ? "" : "| Severity | Finding | Where |\n|---|---|---|\n",
                    severity_name(reported->finding->severity));
        add_title(text, reported->finding);
        text_add(text, " | ");
        add_place(text, reported->finding->site);
        text_add(text, " |\n");
    }
    if (!count) text_add(text, "There are none. That is no proof that the code is sound.\n");
    if (checklist_count_errors(&report->checklist))
        text_printf(text, "\n**The run %s.**\n",
                    checklist_is_cut_short(&report->checklist) ? "was cut short" : "is incomplete");
    FOR_EACH (reported, &findings->list) {
        if (!findings_is_listed(findings, reported)) continue;
        text_add(text, "\n");
        markdown_print_finding(text, reported);
    }
}
