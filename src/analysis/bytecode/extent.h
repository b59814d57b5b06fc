// Which part of runtime code is instructions, and which is metadata or embedded data.
#pragma once

#include "evm/code.h"

// The length of the leading part that is instructions. Dead code counts; a child's creation code does not.
uint32_t extent_of_instructions(const Code *code);
