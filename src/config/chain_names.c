#include "config/chain_names.h"

#include <stdlib.h>

// A line for each name, with its chain's id. A chain's usual name comes before any other.
extern const char embedded_chain_ids_txt[];

uint64_t chain_id_of(const char *name) {
    size_t length = strlen(name);
    for (const char *line = embedded_chain_ids_txt; *line; line += strcspn(line, "\n") + 1)
        if (strcspn(line, " ") == length && memcmp(line, name, length) == 0) return strtoull(line + length, NULL, 10);
    return 0;
}

const char *chain_name_of(Arena *arena, uint64_t id) {
    for (const char *line = embedded_chain_ids_txt; *line; line += strcspn(line, "\n") + 1)
        if (strtoull(line + strcspn(line, " "), NULL, 10) == id)
            return arena_substring(arena, line, strcspn(line, " "));
    return NULL;
}
