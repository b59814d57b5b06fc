#include "store/baseline_file.h"

#include "base/file.h"
#include "base/vector.h"

enum { BASELINE_FORMAT = 1 };

static bool check_entries(json_t *accepted, const char *path, Error *error) {
    if (!json_is_object(accepted)) return FAIL(error, "%s is not a baseline: `assay accept` makes one", path);
    const char *fingerprint;
    json_t *entry;
    Severity severity;
    json_object_foreach(accepted, fingerprint, entry) {
        if (baseline_severity_at(entry, &severity)) continue;
        error_format(error, "%s: its \"severity\" must be info, low, medium or high, in the entry ", path);
        text_add_escaped(&error->text, bytes_of_string(fingerprint), "");
        return false;
    }
    return true;
}

json_t *baseline_read(const char *path, Error *error) {
    json_t *document = json_read(path, error);
    if (document && json_check_format(document, BASELINE_FORMAT, path, error) &&
        check_entries(json_object_get(document, "accepted"), path, error))
        return document;
    json_decref(document);
    return NULL;
}

// False if it is not a finding.
static bool add_entry(json_t *accepted, const json_t *finding, const char *reason, json_t *added) {
    static const char *const kept[] = {"kind", "severity", "contract", "function", "file", "message"};
    const char *fingerprint = json_string_at(finding, "fingerprint");
    Severity severity;
    if (!fingerprint || !baseline_severity_at(finding, &severity)) return false;
    json_t *entry = json_object_get(accepted, fingerprint);
    if (!entry) json_object_set_new(accepted, fingerprint, entry = json_object());
    json_object_set(added, fingerprint, entry);
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const char *value = json_string_at(finding, kept[i]);
        json_object_set_new(entry, kept[i], value ? json_string(value) : json_null());
    }
    if (reason) json_object_set_new(entry, "reason", json_string(reason));
    return true;
}

static bool add_entries(json_t *accepted, const json_t *document, const char *reason, json_t *added) {
    const json_t *findings = json_object_get(document, "findings");
    if (!json_is_array(findings)) return add_entry(accepted, document, reason, added);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        Severity severity;
        if (!baseline_severity_at(finding, &severity) ||
            (severity > SEVERITY_INFO && !add_entry(accepted, finding, reason, added)))
            return false;
    }
    return true;
}

static bool add_file(json_t *accepted, const char *path, const char *reason, json_t *added, Error *error) {
    json_t *document = json_read(path, error);
    bool is_added = document && (add_entries(accepted, document, reason, added) ||
                                 FAIL(error, "%s is not a saved finding or a report.json", path));
    json_decref(document);
    return is_added;
}

bool baseline_add(const char *path, Strings files, const char *reason, json_t *added, Error *error) {
    json_t *as_text = reason ? json_string(reason) : json_null();
    if (!as_text) return FAIL(error, "the reason is not valid UTF-8");
    json_decref(as_text);
    json_t *baseline =
        file_exists(path) ? baseline_read(path, error) : json_pack("{si s{}}", "format", BASELINE_FORMAT, "accepted");
    Arena arena = {0};
    bool is_added = baseline;
    FOR_EACH (file, &files)
        is_added = is_added && add_file(json_object_get(baseline, "accepted"), *file, reason, added, error);
    is_added = is_added && json_write(path_absolute(&arena, path), baseline, error); // through a link, not over it
    arena_free(&arena);
    json_decref(baseline);
    return is_added;
}
