#include "report/foundry/kit.h"

#include "base/vector.h"

extern const char embedded_kit_sol[];

static const char MARKER[] = "\n// == ";
static const char *const PLACE_NAMES[KIT_PLACE_COUNT] = {"test ", "file ", "cheats "};

typedef struct Part {
    KitPlace place;
    const char *name, *code;
    bool is_needed;
} Part;

typedef VECTOR(Part) Parts;

// Comments and string literals do not count.
static bool mentions(const char *source, const char *name) {
    size_t length = strlen(name);
    for (const char *at = source; *at; at++) {
        if (*at == '"') {
            while (*++at != '"') at += *at == '\\';
        } else if (at[0] == '/' && at[1] == '/') {
            at = string_seek(at, '\n') - 1;
        } else if (string_starts_with(at, name) && !is_in_identifier(at[length]) &&
                   (at == source || !is_in_identifier(at[-1]))) {
            return true;
        }
    }
    return false;
}

bool kit_uses(const char *identifier) {
    return mentions(embedded_kit_sol, identifier);
}

static Parts split(Arena *arena) {
    Parts parts = {0};
    for (const char *start = strstr(embedded_kit_sol, MARKER), *next; start; start = next) {
        const char *heading = start + strlen(MARKER), *code = strchr(heading, '\n') + 1;
        next = strstr(code, MARKER);
        Part part = {.code = arena_substring(arena, code, next ? (size_t)(next + 1 - code) : strlen(code))};
        while (part.place + 1 < KIT_PLACE_COUNT && !string_starts_with(heading, PLACE_NAMES[part.place])) part.place++;
        const char *name = heading + strlen(PLACE_NAMES[part.place]);
        part.name = arena_substring(arena, name, strcspn(name, "\n"));
        vector_push(&parts, part);
    }
    return parts;
}

static void mark_needed(Parts *parts, const char *source) {
    FOR_EACH (part, parts) {
        if (part->is_needed || !mentions(source, part->name)) continue;
        part->is_needed = true;
        mark_needed(parts, part->code);
    }
}

static bool is_one_line(const Part *part) {
    return !strchr(part->code, '\n')[1];
}

void kit_gather(Text places[KIT_PLACE_COUNT], const char *source) {
    Arena arena = {0};
    Parts parts = split(&arena);
    mark_needed(&parts, source);
    const Part *previous = NULL;
    FOR_EACH (part, &parts) {
        if (!part->is_needed) continue;
        bool is_in_list = previous && previous->place == part->place && is_one_line(previous) && is_one_line(part);
        text_printf(&places[part->place], "%s%s", is_in_list ? "" : "\n", part->code);
        previous = part;
    }
    vector_free(&parts);
    arena_free(&arena);
}
