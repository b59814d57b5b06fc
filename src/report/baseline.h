// Which findings a baseline accepts. It is a JSON document whose "accepted" has an entry for each fingerprint.
#pragma once

#include "base/json.h"
#include "subject/kind.h"

// A finding that has become more severe than when it was accepted is not. The baseline may be null.
bool baseline_accepts(const json_t *baseline, const char *fingerprint, Severity severity);

// Reads the "severity" of an entry, or of a finding. False if it has none.
MUST_USE bool baseline_severity_at(const json_t *entry, Severity *severity);
