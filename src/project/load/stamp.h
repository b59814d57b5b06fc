// Tells whether the files that a build read are still as they were, so that the build need not run again.
#pragma once

#include <time.h>

#include "base/json.h"

// A stamp is a JSON object, from a path to its state. A path that does not exist has a state too.
typedef struct Stamp {
    json_t *states;
    struct timespec started; // the build
    bool is_unsure;          // something changed while the build ran
} Stamp;

// Text that changes when the file is written or replaced, or a link on the way leads elsewhere, whatever its dates are
// set to. A folder's state covers the names in it.
const char *stamp_state(Arena *arena, const char *path);

// To be called before the build starts. The caller releases `states`.
Stamp stamp_begin(void);

void stamp_add(Stamp *stamp, const char *path);

// Adds a folder and those below it, and any link there that leads nowhere yet.
void stamp_add_folders(Stamp *stamp, Arena *arena, const char *folder);

bool stamp_holds(json_t *states);
