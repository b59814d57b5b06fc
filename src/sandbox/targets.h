// Which contracts the sandbox knows of, and which of their functions it offers to the search.
#pragma once

#include "sandbox/sandbox.h"

// Notes a contract at an address, and with `as_target`, offers its functions.
void targets_add_instance(Sandbox *sandbox, Address address, const Contract *contract, bool as_target);

// Offers a contract's functions at an address, as far as the suite's rules allow. A harness also has properties.
void targets_add(Sandbox *sandbox, Address address, const Contract *contract, bool is_harness);

void targets_add_resident(Sandbox *sandbox, const Resident *resident);

// Notes the contracts that the latest call created or met on a fork, and the proxies that it showed to be such.
void targets_adopt(Sandbox *sandbox, const Call *call);
