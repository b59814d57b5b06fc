// The names that vm.label() gives to addresses.
#pragma once

#include "sandbox/sandbox.h"

// The latest, safe to print; or null. It lasts until the next call.
const char *cheats_label(const Sandbox *sandbox, Address address);

void cheats_set_label(Sandbox *sandbox, Address address, Bytes name);
