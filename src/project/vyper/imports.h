// What a Vyper source imports, read without a compiler.
#pragma once

#include "base/text.h"

// The paths, without their endings: "a/b" for `from a import b`, "./../a" for `from .. import a`.
Strings vyper_imports(Arena *arena, const char *text);
