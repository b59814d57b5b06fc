// Chooses the files of a Foundry project to build, when a request is for a part of it. It goes by the sources' text,
// and takes the whole project wherever that leaves a doubt.
#pragma once

#include "base/map.h"
#include "project/project.h"

typedef struct Selection {
    Strings files; // absolute; they are built with all that they import. None for the whole project.
    Map declared;  // how many contracts of each name the whole project has, by its hash; empty if all is built
} Selection;

// `config` is forge's. The caller frees `declared`.
Selection foundry_select(Arena *arena, const Project *project, const char *root, const json_t *config);
