// Which contracts the sandbox knows of, and which of their functions it offers to the search.
#pragma once

#include "sandbox/sandbox.h"

// Notes a contract at an address, and with `as_target`, offers its functions.
void targets_add_instance(Sandbox *sandbox, Address address, const Contract *contract, bool as_target);

// Offers one function, whatever the rules say of it.
void targets_offer(Sandbox *sandbox, Target target);

// The target with this selector at this address, or null. It lasts until another is offered.
const Target *targets_find(const Sandbox *sandbox, Address address, uint32_t selector);

// True if a suite's call may go to this function at this address, in the present state.
bool targets_allow(Sandbox *sandbox, Address address, const Function *function);

// True unless the property or objective belongs to a contract that the present sequence has not created.
bool targets_has_check(Sandbox *sandbox, const Target *check);

// Offers a contract's functions at an address, as far as the suite's rules allow. A harness also has properties.
void targets_add(Sandbox *sandbox, Address address, const Contract *contract, bool is_harness);

// The same for code that the address passes calls on to: those with these selectors, or without any, all.
void targets_add_routed(Sandbox *sandbox, Address address, const Contract *contract, Selectors routed);

void targets_add_resident(Sandbox *sandbox, const Resident *resident);

// Notes the contracts that the latest call created or met on a fork, and the proxies that it showed to be such.
void targets_adopt(Sandbox *sandbox, const Call *call);
