#include "report/html/html.h"

#include "base/file.h"
#include "report/json_report.h"
#include "report/markdown.h"

extern const char embedded_page_html[], embedded_page_css[], embedded_page_js[];

// A line as the terminal would show it, but with its tabs.
static json_t *line_to_json(Bytes line) {
    Text text = {0};
    for (const uint8_t *tab; line.size && (tab = memchr(line.data, '\t', line.size));) {
        text_add_escaped(&text, (Bytes){line.data, (size_t)(tab - line.data)}, "");
        text_add(&text, "\t");
        line = bytes_after(line, (size_t)(tab - line.data) + 1);
    }
    text_add_escaped(&text, line, "");
    json_t *string = json_string(text_string(&text));
    text_free(&text);
    return string;
}

static json_t *source_to_json(json_t *sources, const Source *source) {
    json_t *object = json_object_get(sources, source->path);
    if (object) return object;
    json_t *lines = json_array();
    for (unsigned line = 1; line <= source->line_starts.count; line++)
        json_array_append_new(lines, line_to_json(source_line_text(source, line)));
    json_object_set_new(sources, source->path, json_pack("{so}", "lines", lines));
    return json_object_get(sources, source->path);
}

// `states` has a digit for each line, and `decisions` the line of each with how many of its branches were taken.
static void add_coverage(json_t *object, const FileCoverage *file) {
    Text states = {0};
    for (size_t i = 0; i < file->source->line_starts.count; i++) text_printf(&states, "%u", file->lines[i]);
    json_t *decisions = json_array();
    FOR_EACH (decision, &file->decisions)
        json_array_append_new(decisions, json_pack("[ii]", (int)decision->line, __builtin_popcount(decision->marks)));
    json_object_update_new(object, json_pack("{ss so}", "states", text_string(&states), "decisions", decisions));
    text_free(&states);
}

static void add_source_of(json_t *sources, Site site) {
    const Source *source = site_location(site).file;
    if (source) source_to_json(sources, source);
}

static json_t *sources_to_json(const Report *report) {
    json_t *sources = json_object();
    FOR_EACH (file, &report->statistics.lines.files) add_coverage(source_to_json(sources, file->source), file);
    FOR_EACH (reported, &report->findings.list) {
        add_source_of(sources, reported->finding->site);
        add_source_of(sources, reported->finding->cause.site);
        FOR_EACH (step, &reported->finding->trail) add_source_of(sources, step->site);
    }
    return sources;
}

static json_t *timeline_to_json(const Statistics *statistics) {
    json_t *list = json_array();
    FOR_EACH (moment, &statistics->timeline)
        json_array_append_new(
            list, json_pack("{sf sI}", "seconds", moment->seconds, "branches", (json_int_t)moment->branches));
    return list;
}

static json_t *kinds_to_json(void) {
    json_t *kinds = json_object();
    for (Kind kind = 0; kind < BUG_KIND_COUNT; kind++)
        json_object_set_new(kinds, kind_name(kind),
                            json_pack("{ss ss}", "title", oracle_of(kind)->title, "remedy", oracle_of(kind)->remedy));
    return kinds;
}

// For each finding of the report, in its order. The page has the trace once, so its Markdown lacks that.
static json_t *extras_to_json(const Findings *findings) {
    json_t *list = json_array();
    FOR_EACH (reported, &findings->list) {
        Text markdown = {0};
        markdown_print_finding(&markdown, &(ReportedFinding){reported->finding, .is_accepted = reported->is_accepted});
        json_array_append_new(list, json_pack("{so ss}", "traces", strings_to_json(reported->traces), "markdown",
                                              text_string(&markdown)));
        text_free(&markdown);
    }
    return list;
}

// The page is handed on, so it names no folder outside the working one. It lies in that folder itself.
static json_t *out_to_json(const char *out) {
    Arena arena = {0};
    const char *path = out[0] == '/' ? path_from_here(&arena, path_absolute(&arena, out)) : out;
    json_t *string = line_to_json(bytes_of_string(path[0] == '/' ? "." : path));
    arena_free(&arena);
    return string;
}

// Inside a script element, only a `<` could end the data.
static void print_data(Text *text, const Report *report) {
    const char *target = path_name(report->checklist.project->path);
    json_t *data = json_pack("{so so so so so ss so so}", "extras", extras_to_json(&report->findings), "timeline",
                             timeline_to_json(&report->statistics), "report", report_to_json(report), "sources",
                             sources_to_json(report), "kinds", kinds_to_json(), "version", ASSAY_VERSION, "target",
                             line_to_json(bytes_of_string(target)), "out", out_to_json(report->findings.out));
    char *dumped = memory_checked(json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(6)));
    for (const char *at = dumped; *at;) {
        size_t length = strcspn(at, "<");
        text_append(text, at, length);
        if (at[length]) text_add(text, "\\u003c");
        at += length + (at[length] != '\0');
    }
    free(dumped);
    json_decref(data);
}

// Adds the template up to its next slot, and gives the rest.
static const char *print_until(Text *text, const char *template, const char *slot) {
    const char *found = strstr(template, slot);
    text_append(text, template, (size_t)(found - template));
    return found + strlen(slot);
}

void html_print(Text *text, const Report *report) {
    const char *rest = print_until(text, embedded_page_html, "@STYLE@");
    text_add(text, embedded_page_css);
    rest = print_until(text, rest, "@DATA@");
    print_data(text, report);
    rest = print_until(text, rest, "@SCRIPT@");
    text_add(text, embedded_page_js);
    text_add(text, rest);
}
