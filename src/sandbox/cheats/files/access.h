// Which files a suite may use. The project's fs_permissions can only narrow what the user allows: the project's own
// folder, and each --allow-path. All of these fail the cheatcode when they give null or false.
#pragma once

#include "sandbox/cheats/files/view.h"

typedef enum FileAccess {
    ACCESS_ANY, // forge does not consult fs_permissions
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_REPLACE, // a write that must spare foundry.toml
} FileAccess;

// The resolved path, for view.h and the functions below.
const char *access_path(const Cheat *cheat, Bytes path, FileAccess access);

// False for what may not be read although its path is allowed: a file of credentials, a device, or one that is too
// large.
MUST_USE bool access_check_contents(const Cheat *cheat, const char *path);

// The whole of a file, followed by a NUL. The second wants UTF-8.
MUST_USE bool access_read(const Cheat *cheat, Bytes *contents, const char *path);
MUST_USE bool access_read_text(const Cheat *cheat, Bytes *contents, const char *path);

// It lasts as long as cheat_document() says.
const json_t *access_read_json(const Cheat *cheat, const char *path);

MUST_USE bool access_write(const Cheat *cheat, const char *path, Bytes contents, bool appends);

// As forge spells an error number.
const char *access_reason(const Cheat *cheat, int fault);

// True for an error number of 0. Otherwise fails with "failed to ACTION PATH: REASON".
bool access_check(const Cheat *cheat, int fault, const char *action, const char *path);
