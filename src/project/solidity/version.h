// Compiler versions, and the ranges that `pragma solidity` spells.
#pragma once

#include "base/text.h"

// Ordered as numbers are. 0 is no version.
typedef uint32_t Version;

enum { VERSION_PART = 1000 };

#define VERSION(major, minor, patch) ((Version)(((major)*VERSION_PART + (minor)) * VERSION_PART + (patch)))

// The first release of the version's series: 0.8.0 for 0.8.28.
static inline Version version_series(Version version) {
    return version - version % VERSION_PART;
}

// The first "1.2.3" in the text, or 0.
Version version_find(const char *text);

// Text that lives as long as the expression that made it.
typedef struct VersionText {
    char text[16];
} VersionText;

VersionText version_text(Version version);

// A range is made of ^ ~ = < <= > >=, "A - B" and ||, over versions that may be partial or hold x or *.
bool version_range_is_valid(const char *range);

// True if the version lies in every range. Nothing lies in one that is not valid.
bool version_satisfies(Version version, Strings ranges);
