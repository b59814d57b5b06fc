#include "project/solidity/version.h"

#include <ctype.h>
#include <stdio.h>

#include "base/vector.h"

// The versions from `low` up to, but not including, `high`.
typedef struct Interval {
    Version low, high;
} Interval;

// A version with its leading `known` parts given, and zeros after them.
typedef struct Pattern {
    Version first;
    unsigned known;
} Pattern;

// How many versions share their first N parts.
static const Version spread[] = {VERSION(VERSION_PART, 0, 0), VERSION(1, 0, 0), VERSION(0, 1, 0), 1};

static bool read_pattern(Pattern *pattern, const char **text) {
    *pattern = (Pattern){0};
    for (unsigned part = 0;; part++, ++*text) {
        if (isdigit((unsigned char)**text)) {
            char *end;
            unsigned long number = strtoul(*text, &end, 10);
            if (number >= VERSION_PART) return false;
            if (pattern->known == part) pattern->first += (Version)number * spread[++pattern->known];
            *text = end;
        } else if (**text && strchr("xX*", **text)) {
            ++*text;
        } else {
            return false;
        }
        if (part == 2 || **text != '.') return true;
    }
}

Version version_find(const char *text) {
    for (; *text; text++) {
        const char *next = text;
        Pattern pattern;
        if (read_pattern(&pattern, &next) && pattern.known == 3) return pattern.first;
    }
    return 0;
}

VersionText version_text(Version version) {
    VersionText result;
    snprintf(result.text, sizeof result.text, "%u.%u.%u", version / spread[1], version / spread[2] % VERSION_PART,
             version % VERSION_PART);
    return result;
}

// The compiler lets a version stand in quotes.
static const char *skip_filler(const char *text) {
    return text + strspn(text, " \t\r\n\"'");
}

// The first version past those that share the pattern's first `parts` parts.
static Version past(Pattern pattern, unsigned parts) {
    Version step = spread[MIN(parts, pattern.known)];
    return pattern.first - pattern.first % step + step;
}

static Interval interval_of(const char *sign, size_t length, Pattern pattern) {
    bool or_equal = length == 2;
    switch (length ? sign[0] : '=') {
    case '^': return (Interval){pattern.first, past(pattern, pattern.first < spread[1] ? 2 : 1)};
    case '~': return (Interval){pattern.first, past(pattern, 2)};
    case '>': return (Interval){or_equal ? pattern.first : past(pattern, 3), spread[0]};
    case '<': return (Interval){0, or_equal ? past(pattern, 3) : pattern.first};
    default: return (Interval){pattern.first, past(pattern, 3)};
    }
}

static bool read_interval(Interval *interval, const char **text) {
    const char *sign = *text;
    size_t length = *sign && strchr("^~=<>", *sign) ? 1 + (strchr("<>", *sign) && sign[1] == '=') : 0;
    Pattern pattern;
    *text = skip_filler(sign + length);
    if (!read_pattern(&pattern, text)) return false;
    *interval = interval_of(sign, length, pattern);
    *text = skip_filler(*text);
    if (**text != '-') return true;
    *text = skip_filler(*text + 1);
    interval->low = pattern.first;
    if (!read_pattern(&pattern, text)) return false;
    interval->high = past(pattern, 3);
    *text = skip_filler(*text);
    return true;
}

// False if the range is not valid.
static bool evaluate(bool *holds, Version version, const char *range) {
    *holds = false;
    for (range = skip_filler(range);; range = skip_filler(range + 2)) {
        bool all = true;
        do {
            Interval interval;
            if (!read_interval(&interval, &range)) return false;
            all &= version >= interval.low && version < interval.high;
        } while (*range && !string_starts_with(range, "||"));
        *holds |= all;
        if (!*range) return true;
    }
}

bool version_range_is_valid(const char *range) {
    bool holds;
    return evaluate(&holds, 0, range);
}

bool version_satisfies(Version version, Strings ranges) {
    FOR_EACH (range, &ranges) {
        bool holds;
        if (!evaluate(&holds, version, *range) || !holds) return false;
    }
    return true;
}
