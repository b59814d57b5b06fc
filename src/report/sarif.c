#include "report/sarif.h"

#include <ctype.h>

#include "base/file.h"
#include "report/line_hash.h"

static const struct {
    const char *level, *score; // GitHub reads 7.0 and up as high, 4.0 and up as medium
} RANKS[SEVERITY_COUNT] = {{"note", "0.1"}, {"note", "3.0"}, {"warning", "5.5"}, {"error", "8.0"}};

typedef struct SarifWriter {
    const Project *project;
    const Findings *findings;
    const char *root; // of the repository, else the working folder
    Arena arena;
} SarifWriter;

static const char *find_root(Arena *arena, const Project *project) {
    for (const char *folder = project->root; folder[1]; folder = path_folder(arena, folder))
        if (file_exists(path_join(arena, folder, ".git"))) return folder;
    return path_absolute(arena, ".");
}

// Brackets would make a link, and braces a placeholder.
static json_t *message_of(const char *string) {
    Text text = {0};
    for (const char *at = string; *at; at++) {
        if (strchr("[]\\", *at)) text_add(&text, "\\");
        if (strchr("{}", *at)) text_append(&text, at, 1);
        text_append(&text, at, 1);
    }
    json_t *message = json_pack("{ss}", "text", text_string(&text));
    text_free(&text);
    return message;
}

static json_t *artifact_at(SarifWriter *writer, const char *absolute) {
    const char *path = path_within(&writer->arena, writer->root, absolute);
    Text uri = {0};
    if (*path == '/') text_add(&uri, "file://");
    for (const char *at = path; *at; at++)
        text_printf(&uri, isalnum((unsigned char)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", (unsigned char)*at);
    return json_pack("{ss}", "uri", text_finish(&uri, &writer->arena));
}

// In code points, from 1.
static int column_at(const Source *source, uint32_t offset) {
    int column = 1;
    for (uint32_t at = source->line_starts.items[source_line_at(source, offset) - 1]; at < offset; at++)
        column += (source->text.data[at] & 0xc0) != 0x80;
    return column;
}

static unsigned line_of(Span span) {
    return span.source ? source_line_at(span.source, span.offset) : 1;
}

// GitHub needs a file for every result, so code without source gets the start of the target.
static json_t *location_of(SarifWriter *writer, Site site) {
    Span span = site_span(site);
    const Source *source = span.source;
    uint32_t end = span.offset + (uint32_t)span_text(span).size;
    const char *path = source ? source->absolute_path : writer->project->path;
    return json_pack("{s{so s{si si si si}}}", "physicalLocation", "artifactLocation", artifact_at(writer, path),
                     "region", "startLine", (int)line_of(span), "startColumn",
                     source ? column_at(source, span.offset) : 1, "endLine",
                     source ? (int)source_line_at(source, end) : 1, "endColumn", source ? column_at(source, end) : 1);
}

static json_t *flows_of(SarifWriter *writer, Trail trail) {
    json_t *steps = json_array();
    FOR_EACH (step, &trail) {
        json_t *location = location_of(writer, step->site);
        json_object_set_new(location, "message", message_of(step->text));
        json_array_append_new(steps, json_pack("{so}", "location", location));
    }
    return json_pack("[{s[{so}]}]", "threadFlows", "locations", steps);
}

// An accepted finding counts too, so that accepting it leaves the other's alert as it is.
static bool shares_line(const Findings *findings, const Finding *finding) {
    Span span = site_span(finding->site);
    FOR_EACH (reported, &findings->list) {
        const Finding *other = reported->finding;
        Span its = site_span(other->site);
        if (other != finding && other->kind == finding->kind && findings_is_listed(findings, reported) &&
            its.source == span.source && line_of(its) == line_of(span))
            return true;
    }
    return false;
}

// GitHub knows an alert only by its rule, its file and this. Its own hash would make one alert of all the findings of a
// kind on a line, so those get their fingerprints as well.
static const char *alert_key(SarifWriter *writer, const ReportedFinding *reported) {
    Span span = site_span(reported->finding->site);
    Bytes text = span.source ? span.source->text : (Bytes){0};
    Arena arena = {0};
    Error no_file = {0};
    bool has_text = span.source || file_read(&arena, &text, writer->project->path, &no_file);
    const char *hash = has_text ? line_hash(&writer->arena, text, line_of(span)) : NULL;
    error_free(&no_file);
    arena_free(&arena);
    if (!hash) return reported->fingerprint.text;
    if (!shares_line(writer->findings, reported->finding)) return hash;
    return arena_printf(&writer->arena, "%s:%s", hash, reported->fingerprint.text);
}

static json_t *result_of(SarifWriter *writer, const ReportedFinding *reported) {
    const Finding *finding = reported->finding;
    Text text = {0};
    text_printf(&text, "%s\n", finding->message);
    Strings assumed = assumption_texts(&writer->arena, finding->assumptions);
    FOR_EACH (assumption, &assumed) text_printf(&text, "This assumes %s.\n", *assumption);
    FOR_EACH (step, &finding->steps) text_printf(&text, "\n%s", *step);
    json_t *result = json_pack("{ss si ss so s[o] s{ss ss} s{ss ss}}", "ruleId", kind_name(finding->kind), "ruleIndex",
                               (int)finding->kind, "level", RANKS[finding->severity].level, "message",
                               message_of(text_finish(&text, &writer->arena)), "locations",
                               location_of(writer, finding->site), "partialFingerprints", "primaryLocationLineHash",
                               alert_key(writer, reported), "assayFingerprint/v1", reported->fingerprint.text,
                               "properties", "severity", severity_name(finding->severity), "rule", finding->rule);
    if (finding->trail.count) json_object_set_new(result, "codeFlows", flows_of(writer, finding->trail));
    return result;
}

// GitHub takes an alert's severity from its rule, so that has the highest of its results.
static json_t *rule_of(const Findings *findings, Kind kind) {
    Severity severity = SEVERITY_LOW;
    FOR_EACH (reported, &findings->list)
        if (reported->finding->kind == kind && findings_is_open(findings, reported))
            severity = MAX(severity, reported->finding->severity);
    const Oracle *oracle = oracle_of(kind);
    return json_pack("{ss ss s{ss} s{ss} s{ss} s{ss} s{s[ss] ss ss}}", "id", kind_name(kind), "name", kind_name(kind),
                     "shortDescription", "text", oracle->title, "fullDescription", "text", oracle->summary, "help",
                     "text", oracle->remedy, "defaultConfiguration", "level", RANKS[severity].level, "properties",
                     "tags", "security", "solidity", "precision", "very-high", "security-severity",
                     RANKS[severity].score);
}

static json_t *invocation_of(const Checklist *checklist) {
    json_t *notifications = json_array();
    Arena arena = {0};
    Strings errors = checklist_errors(checklist, &arena);
    FOR_EACH (error, &errors)
        json_array_append_new(notifications, json_pack("{ss so}", "level", "error", "message", message_of(*error)));
    arena_free(&arena);
    return json_pack("{sb so}", "executionSuccessful", !json_array_size(notifications), "toolExecutionNotifications",
                     notifications);
}

void sarif_print(Text *text, const Report *report) {
    SarifWriter writer = {.project = report->checklist.project, .findings = &report->findings};
    writer.root = find_root(&writer.arena, report->checklist.project);
    json_t *rules = json_array(), *results = json_array();
    for (Kind kind = 0; kind < BUG_KIND_COUNT; kind++) json_array_append_new(rules, rule_of(&report->findings, kind));
    FOR_EACH (reported, &report->findings.list)
        if (findings_is_open(&report->findings, reported)) json_array_append_new(results, result_of(&writer, reported));
    json_print_new(text, json_pack("{ss ss s[{s{s{ss ss so}} ss s[o] so}]}", "$schema",
                                   "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                                   "driver", "name", "assay", "semanticVersion", ASSAY_VERSION, "rules", rules,
                                   "columnKind", "unicodeCodePoints", "invocations", invocation_of(&report->checklist),
                                   "results", results));
    arena_free(&writer.arena);
}
