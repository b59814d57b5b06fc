// The Foundry or Hardhat project that a folder is, or that a file lies in.
#pragma once

#include "base/arena.h"

typedef enum BuildTool { TOOL_NONE, TOOL_FORGE, TOOL_HARDHAT } BuildTool;

// Where a folder is set up for both, forge if it is installed.
BuildTool enclosing_tool(Arena *arena, const char *folder);

bool enclosing_has_forge(Arena *arena, const char *folder);

// The real path of the nearest project above the file: by the path as it is spelled, or else by where its links lead.
// Null if there is none.
const char *enclosing_project(Arena *arena, const char *path);
