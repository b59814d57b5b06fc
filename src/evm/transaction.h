// A transaction's own rules: its cost before any code runs, what starts warm, and what happens at its end.
// Nobody pays for gas here, and only a creation uses up a nonce: inclusion.h does the rest.
#pragma once

#include "evm/authorization.h"
#include "evm/vm.h"

// An entry of an EIP-2930 access list.
typedef struct Access {
    Address address;
    const Word *keys;
    size_t key_count;
} Access;

typedef struct Transaction {
    Address origin;
    Account *sender;    // the origin's account, unless a contract acts for it
    Account *recipient; // for a creation, null or the place where it must go
    bool creates;
    Word value;
    Bytes data;
    int64_t gas;
    struct {
        const Access *items;
        size_t count;
    } access_list;
    struct {
        const Authorization *items;
        size_t count;
    } authorizations;
    HashList blob_hashes;
} Transaction;

// Runs it and fills `vm->record`. With less gas than its intrinsic cost, its code gets none.
// In the midst of another transaction, it adds to that one's record.
Result transaction_run(Vm *vm, const Transaction *transaction);

// What the transaction that just ran would be billed for, after its refund and the calldata floor of EIP-7623.
int64_t transaction_gas_used(const Vm *vm, const Transaction *transaction, const Result *result);

// That floor; 0 if the fork has none.
int64_t transaction_floor_gas(const Transaction *transaction, Fork fork);

// Its parts, for a call that is to act as a transaction within another. The last looks at the record from this call on.
void transaction_warm_access_list(Vm *vm, const Transaction *transaction);
int64_t transaction_intrinsic_gas(const Transaction *transaction, Fork fork);
void transaction_remove_destroyed(Vm *vm, size_t first_call);
