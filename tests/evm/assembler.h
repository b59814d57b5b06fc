// Builds bytecode, an instruction at a time or from text. A zeroed Assembler is empty.
#pragma once

#include "base/vector.h"
#include "evm/opcodes.h"
#include "evm/word.h"

typedef uint32_t Label;

typedef struct LabelUse {
    Label label;
    size_t offset;
} LabelUse;

typedef struct Assembler {
    VECTOR(uint8_t) code;
    VECTOR(size_t) labels; // the pc of each
    VECTOR(LabelUse) uses;
} Assembler;

void assembler_add(Assembler *assembler, Bytes bytes);

#define ASSEMBLER_ADD(assembler, ...) \
    assembler_add(assembler, (Bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

// With the shortest PUSH that holds the value.
void assembler_push(Assembler *assembler, Word value);

// Labels are numbered from 0, and may be pushed before they are placed. Placing one adds its JUMPDEST.
Label assembler_new_label(Assembler *assembler);
void assembler_push_label(Assembler *assembler, Label label);
void assembler_place(Assembler *assembler, Label label);

// Returns the code, and frees the assembler.
Bytes assembler_finish(Assembler *assembler, Arena *arena);

// Assembles words between spaces: opcodes by name, numbers to push, `name:` to place a label and `@name` to push it.
// For example, "3 again: 1 SWAP1 SUB DUP1 @again JUMPI".
Bytes assemble(Arena *arena, const char *source);
