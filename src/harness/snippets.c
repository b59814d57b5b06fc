#include "harness/snippets.h"

extern const char embedded_snippets_sol[];

static const char HEADING[] = "\n// == ";

static const char *copy_from(Arena *arena, const char *start, const char *variable) {
    const char *end = strstr(start, HEADING) ?: start + strlen(start) - 1;
    Text text = {0};
    for (const char *at = start; at < end; at++)
        text_append(&text, *at == '$' ? variable : at, *at == '$' ? strlen(variable) : 1);
    return text_finish(&text, arena);
}

const char *snippet_of_base(Arena *arena) {
    return copy_from(arena, embedded_snippets_sol, "");
}

const char *snippet_named(Arena *arena, const char *name, const char *variable) {
    const char *heading = arena_printf(arena, "%s%s\n", HEADING, name), *found = strstr(embedded_snippets_sol, heading);
    assert(found);
    return copy_from(arena, found + strlen(heading), variable);
}
