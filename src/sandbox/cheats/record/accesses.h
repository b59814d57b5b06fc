// What calls have done to accounts and their storage since vm.startStateDiffRecording(), grouped as forge groups it.
#pragma once

#include "sandbox/sandbox.h"

// Forge's AccountAccessKind.
typedef enum AccessKind {
    ACCESS_CALL,
    ACCESS_DELEGATECALL,
    ACCESS_CALLCODE,
    ACCESS_STATICCALL,
    ACCESS_CREATE,
    ACCESS_SELFDESTRUCT,
    ACCESS_RESUME, // a call goes on with its storage, after another access
    ACCESS_BALANCE,
    ACCESS_EXTCODESIZE,
    ACCESS_EXTCODEHASH,
    ACCESS_EXTCODECOPY,
} AccessKind;

typedef struct StorageAccess {
    Address account;
    Word slot, before, after;
    bool is_write;
} StorageAccess;

typedef struct AccountAccess {
    AccessKind kind;
    uint64_t fork_id, chain_id, depth;
    Address account, accessor;
    bool existed, is_undone;
    Word value, old_balance, new_balance;
    uint64_t old_nonce, new_nonce;
    Bytes data, deployed;
    VECTOR(StorageAccess) storage;
} AccountAccess;

typedef VECTOR(AccountAccess) AccountAccesses;

AccountAccesses accesses_list(const Sandbox *sandbox);
void accesses_free(AccountAccesses *accesses);
