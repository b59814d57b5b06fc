// The findings that a team has accepted, in a file that it keeps with its code. docs/guides/ci.md describes it.
#pragma once

#include "report/baseline.h"

// The file's document, which the caller releases.
MUST_USE json_t *baseline_read(const char *path, Error *error);

// Adds saved findings, or all those above `info` of a report.json, and puts their entries in `added` too. The file is
// made if need be.
MUST_USE bool baseline_add(const char *path, Strings files, const char *reason, json_t *added, Error *error);
