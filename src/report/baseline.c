#include "report/baseline.h"

bool baseline_severity_at(const json_t *entry, Severity *severity) {
    const char *name = json_string_at(entry, "severity");
    return name && severity_parse(severity, name);
}

bool baseline_accepts(const json_t *baseline, const char *fingerprint, Severity severity) {
    Severity accepted;
    return baseline_severity_at(json_object_get(json_object_get(baseline, "accepted"), fingerprint), &accepted) &&
           severity <= accepted;
}
