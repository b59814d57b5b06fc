// Finds the file that an import means, as the user's build tool would.
#pragma once

#include "base/text.h"
#include "base/vector.h"

typedef struct Remapping {
    const char *context; // an absolute prefix of the importing file's path
    const char *prefix;  // of the import
    const char *target;  // absolute
    unsigned depth;      // 0 for the project's own, and one more for each dependency between
} Remapping;

typedef struct Remappings {
    const char *root; // of the project that holds the file; without one, the file's folder
    bool has_project;
    VECTOR(Remapping) rules;
} Remappings;

// Takes the given rules, and then reads those of the nearest remappings.txt or foundry.toml in the folder or above, and
// of that project's lib/.
Remappings remappings_read(Arena *arena, const char *folder, Strings given);

// Adds "[context:]prefix=target" as a rule of the project's own. Its paths start from the folder.
void remappings_add(Arena *arena, Remappings *remappings, const char *folder, const char *rule);

// The real path of the file that `importer`, an absolute path, means by the import. Null if there is none.
const char *remappings_resolve(Arena *arena, const Remappings *remappings, const char *importer, const char *import);

void remappings_free(Remappings *remappings);

static inline bool import_is_relative(const char *import) {
    return string_starts_with(import, "./") || string_starts_with(import, "../");
}

// The name that the compiler gives an import of the source called `importer`, before it applies remappings.
const char *import_unit_name(Arena *arena, const char *importer, const char *import);
