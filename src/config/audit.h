// The rules for code that has no harness: an attacker among ordinary users, and the built-in oracles.
#pragma once

#include "config/rules.h"

Rules audit_rules(void);

// True if the contract has functions that an audit takes for properties, or that are named like them.
bool audit_finds_properties(const Contract *contract);
