// The names that vm.label() gives to addresses.
#pragma once

#include "sandbox/sandbox.h"

// The latest, safe to print; or null. It lasts until the next call.
const char *cheats_label(const Sandbox *sandbox, Address address);

// The first address that has this label, as it is printed. False if none does.
bool cheats_find_label(const Sandbox *sandbox, const char *printable, Address *address);

void cheats_set_label(Sandbox *sandbox, Address address, Bytes name);
