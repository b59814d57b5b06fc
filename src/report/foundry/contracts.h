// How a test gets at the contracts under test. It calls them through interfaces of its own, made from their ABIs, so
// that it needs none of their types, and works the same for an old compiler and for bytecode.
#pragma once

#include "report/foundry/draft.h"

// True for the finding's property, if it is broken by what it returns. Its interface then declares a result.
bool contracts_is_asked(const TestDraft *draft, const Function *function);

// The name of an interface that declares the function, or null if Solidity 0.8 cannot.
const char *contracts_interface(TestDraft *draft, const Function *function);

// Adds the interfaces to the file.
void contracts_print_interfaces(const TestDraft *draft, Text *file);

// The name under which the contract is imported, or null if it has no source that Solidity 0.8 compiles.
const char *contracts_import(TestDraft *draft, const Contract *contract);

// An expression for its creation code.
const char *contracts_creation_code(TestDraft *draft, const Contract *contract);
