// The changes that a model's answer makes to a harness.
#pragma once

#include "llm/harness/reading.h"

// Adds their fields to those of an answer's schema: "code", "properties" and "remove".
void revision_add_fields(json_t *fields);

// Makes those that are allowed, and adds a line to the objections for each that is not. True if the harness has
// changed.
bool revision_apply(Harness *harness, const Reading *reading, const json_t *answer, Text *objections);

// A property's name, without what the suite's functions put before it.
const char *revision_bare_name(const char *name);
