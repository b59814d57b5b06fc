// Prompts are the files in prompts/, with fields such as {{goal}} to fill in.
#pragma once

#include "base/text.h"

typedef struct Field {
    const char *name, *text;
} Field;

// A list that ends with a zeroed field.
#define FIELDS(...) ((const Field[]){__VA_ARGS__, {0}})

// A field's text is never searched for more fields, so nothing in a contract can rearrange a prompt.
const char *prompt_fill(Arena *arena, const char *prompt, const Field *fields);

// The text between fences that it cannot close.
const char *prompt_fence(Arena *arena, const char *text);

// Safe text without indentation or empty lines, which cost tokens and say nothing.
const char *prompt_squeeze(Arena *arena, Bytes source);

// Joined by commas.
const char *prompt_list(Arena *arena, Strings items);

// Declares prompts/NAME.txt, as `embedded_NAME_txt`.
#define PROMPT(name) extern const char embedded_##name##_txt[]
