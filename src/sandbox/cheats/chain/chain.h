// How the cheatcodes for blocks, transactions and forks take part in the sandbox, and what they share.
#pragma once

#include "evm/envelope.h"
#include "sandbox/cheats/data/data.h"
#include "sandbox/cheats/maps.h"

// block.c

// As Hooks.block_hash.
bool block_hash_of(void *sandbox, Word number, Word *hash);

// Fails a cheatcode that needs Cancun.
Status block_refuse_blobs(const Cheat *cheat);

// Brings the Vm's rules in line with the maps.
void block_recall_version(Sandbox *sandbox);

// transactions.c

// Gives the transaction the access list that the suite has set. That lasts as long as the Vm's record.
void transactions_add_access_list(Sandbox *sandbox, Transaction *transaction);

// delegations.c

// Gives a broadcast call the delegations and the blob that wait for one. Null, or why it cannot have them.
const char *delegations_broadcast(Sandbox *sandbox, Account *sender);

// node.c

// The URL that an alias stands for. A URL stands for itself.
MUST_USE const char *node_url(const Cheat *cheat, const char *alias, Error *error);

// Ends a cheatcode that a node has not served, with the fault. That says nothing of the suite, so it gives no verdict.
static inline Status node_refuse(const Cheat *cheat) {
    return cheat_refuse(cheat, "%s", error_message(cheat_fault(cheat)));
}

// persistence.c

typedef VECTOR(Carried) CarriedAccounts;

// Adds the entry, or replaces the one for its address.
void persistence_carry(CarriedAccounts *accounts, Carried carried);

// Adds each persistent account, as it is visible now.
void persistence_carry_all(Sandbox *sandbox, CarriedAccounts *accounts);

void persistence_add(Sandbox *sandbox, Address address);

// False, after failing the cheatcode, if its caller may use none on a fork.
bool persistence_allows_caller(const Cheat *cheat);

// forks.c

// Gives each fork that shares the account with the active one a copy of its own.
void forks_separate(Sandbox *sandbox, Address address);
