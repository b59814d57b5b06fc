#include "config/chain_names.h"

#include <stdlib.h>

#include "base/text.h"

// On each line a chain's id, its usual name, and its other names.
extern const char embedded_chains_txt[];

NamedChain chain_called(Arena *arena, const char *alias) {
    for (Bytes rest = bytes_of_string(embedded_chains_txt); rest.size;) {
        Bytes line = bytes_take_line(&rest);
        const char *start = (const char *)line.data, *name = string_seek(start, ' ') + 1;
        for (size_t at = 0, length; at < line.size; at += length + 1) {
            length = strcspn(start + at, " \n");
            if (bytes_equal((Bytes){line.data + at, length}, bytes_of_string(alias)))
                return (NamedChain){strtoull(start, NULL, 10), arena_substring(arena, name, strcspn(name, " \n"))};
        }
    }
    return (NamedChain){0};
}
