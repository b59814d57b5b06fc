// The comments by which a user accepts a finding.
#pragma once

#include "project/source.h"

// True if "assay-ignore" is in a comment on the span's first line, or in a comment that has the line above to itself,
// followed by this rule ("kind/id") or its kind among others, or by no kind at all.
bool silence_covers(Span span, const char *rule);
