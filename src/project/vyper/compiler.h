// Finds and installs Vyper compilers.
#pragma once

#include "project/solidity/compiler.h"

// The versions that a source's pragma allows, as pip spells them; "" without one.
const char *vyper_pragma(Arena *arena, const char *text);

// The first that has such a version of: `vyper` in PATH, the newest in assay's cache, and the newest on PyPI, which is
// installed there. With `is_newest`, only the last.
MUST_USE bool vyper_find(Arena *arena, Compiler *compiler, const char *versions, bool is_newest, Error *error);
