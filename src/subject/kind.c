#include "subject/kind.h"

#include "base/text.h"

const char *kind_name(Kind kind) {
#define X(constant, name, file) name,
    static const char *const names[] = {KINDS(X)};
#undef X
    return names[kind];
}

Kinds kinds_all(void) {
    Kinds kinds;
    memset(&kinds, true, sizeof kinds);
    return kinds;
}

Kinds kinds_only(Kind kind) {
    Kinds kinds = {0};
    kinds.has[kind] = true;
    return kinds;
}

Kind kinds_first(Kinds kinds) {
    Kind kind = 0;
    while (kind < BUG_KIND_COUNT && !kinds.has[kind]) kind++;
    return kind;
}

const char *severity_name(Severity severity) {
    static const char *const names[] = {"info", "low", "medium", "high"};
    return names[severity];
}

bool kind_parse(Kind *kind, const char *name) {
    for (*kind = 0; *kind < BUG_KIND_COUNT; ++*kind)
        if (string_equal(kind_name(*kind), name)) return true;
    return false;
}

bool severity_parse(Severity *severity, const char *name) {
    for (*severity = 0; *severity < SEVERITY_COUNT; ++*severity)
        if (string_equal(severity_name(*severity), name)) return true;
    return false;
}
