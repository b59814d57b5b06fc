// The strings of a TOML document, each with the keys that lead to it. Any text is accepted, and other values are passed
// over: what is not valid is left for forge to report. A strict parser would refuse the TOML 1.1 that forge takes.
#pragma once

#include "base/text.h"

typedef struct TomlString {
    Strings keys; // at least one; an array adds none
    const char *value;
} TomlString;

typedef struct TomlStrings {
    const TomlString *items;
    size_t count;
} TomlStrings;

// An escape of anything but ASCII gives a question mark.
TomlStrings toml_strings(Arena *arena, const char *text);
