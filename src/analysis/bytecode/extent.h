// Which part of runtime code is instructions, and which is metadata or embedded data.
#pragma once

#include "evm/code.h"

// The length of the leading part that is instructions. Dead code counts; a child's creation code does not.
uint32_t extent_of_instructions(const Code *code);

// True if any of those instructions has such an opcode.
bool extent_has_opcode(const Code *code, bool (*is_wanted)(uint8_t opcode));
