// Finds Echidna's and Medusa's configuration files by their names.
#pragma once

#include "base/vector.h"
#include "config/dialect.h"

typedef struct ConfigFile {
    const char *path;    // as shown to the user; null for Echidna's defaults
    const char *folder;  // absolute; null if the user chose the file
    const char *scope;   // it is for sources in this folder or below; null for all
    const char *subject; // its name without the usual words, as "Vault" in Vault.config.yaml; "" if none is left
    const Dialect *dialect;
} ConfigFile;

typedef VECTOR(ConfigFile) ConfigFiles;

// What a file's name and ending tell.
ConfigFile config_file_at(Arena *arena, const char *path);

// Adds those in one folder, which is absolute, with any NAME.config.yaml.
void config_files_in(Arena *arena, ConfigFiles *files, const char *folder);

// Adds the project's files: for a folder, those in its root, in test/ and tests/, and in the folders that hold its own
// contracts; for a .sol file, those beside it.
void config_files_find(Arena *arena, ConfigFiles *files, const Project *project);

// True if the file is named after the contract, or after its source file.
bool config_file_names(Arena *arena, const ConfigFile *file, const Contract *contract);
