// Balances, nonces, code and storage, and where creations go.
#include "evm/address.h"
#include "evm/precompiles/precompiles.h"
#include "sandbox/cheats/cheat.h"

static void survive(const Cheat *cheat, Redo *redo, Word number) {
    Survival *survival = cheat_survive(cheat, redo);
    if (!survival) return;
    survival->account = cheat_account(cheat, 0);
    survival->number = number;
}

// forge takes back a failed call's payments by arithmetic, so what survives is the difference that a deal made.
static void add_to_balance(Sandbox *sandbox, const Survival *survival) {
    state_set_balance(&sandbox->vm->state, survival->account, word_add(survival->account->balance, survival->number));
}

static void add_to_nonce(Sandbox *sandbox, const Survival *survival) {
    state_set_nonce(&sandbox->vm->state, survival->account, survival->account->nonce + survival->number.limb[0]);
}

// It undoes an etch as it would a creation.
static void remove_code(Sandbox *sandbox, const Survival *survival) {
    state_set_code(&sandbox->vm->state, survival->account, sandbox->vm->state.no_code);
}

static Status deal(const Cheat *cheat) {
    Account *account = cheat_account(cheat, 0);
    survive(cheat, add_to_balance, word_sub(cheat_word(cheat, 1), account->balance));
    state_set_balance(&cheat->vm->state, account, cheat_word(cheat, 1));
    return STATUS_SUCCESS;
}

static bool names_precompile(const Cheat *cheat) {
    return precompile_at(cheat_address(cheat, 0), cheat->vm->fork);
}

static Status refuse_precompile(const Cheat *cheat) {
    return cheat_fail(cheat, "cannot use precompile %s as an argument", abi_checksummed(cheat_address(cheat, 0)).text);
}

static Slot *named_slot(const Cheat *cheat) {
    return state_slot(&cheat->vm->state, cheat_account(cheat, 0), cheat_word(cheat, 1));
}

// Both warm the slot, as in forge, which also tells the search what the call depends on.
static Status load(const Cheat *cheat) {
    if (names_precompile(cheat)) return refuse_precompile(cheat);
    Slot *slot = named_slot(cheat);
    if (cheat_is_watching(cheat->sandbox, WATCH_ARBITRARY)) arbitrary_storage_fill(cheat->sandbox, slot);
    vm_warm_slot(cheat->vm, slot, 0, slot->writer);
    return cheat_return_word(cheat, slot->value);
}

static Status store(const Cheat *cheat) {
    if (names_precompile(cheat)) return refuse_precompile(cheat);
    Slot *slot = named_slot(cheat);
    vm_warm_slot(cheat->vm, slot, 0, 0);
    state_set_slot(&cheat->vm->state, slot, cheat_word(cheat, 2), 0);
    return STATUS_SUCCESS;
}

static Status etch(const Cheat *cheat) {
    if (names_precompile(cheat)) return refuse_precompile(cheat);
    Bytes code = cheat_bytes(cheat, 1);
    if (code.size >= 2 && code.data[0] == 0xef && code.data[1] == 0x01) {
        if (code.size != 3 + ADDRESS_SIZE)
            return cheat_fail(cheat, "failed to create bytecode: Eip7702 is not 23 bytes long");
        if (code.data[2]) return cheat_fail(cheat, "failed to create bytecode: Unsupported Eip7702 version.");
    }
    State *state = &cheat->vm->state;
    survive(cheat, remove_code, word_of(0));
    state_set_code(state, cheat_account(cheat, 0), state_intern_code(state, code));
    return STATUS_SUCCESS;
}

static Status get_nonce(const Cheat *cheat) {
    return cheat_return_word(cheat, word_of(cheat_account(cheat, 0)->nonce));
}

static Status change_nonce(const Cheat *cheat, uint64_t nonce) {
    Account *account = cheat_account(cheat, 0);
    survive(cheat, add_to_nonce, word_of(nonce - account->nonce));
    state_set_nonce(&cheat->vm->state, account, nonce);
    return STATUS_SUCCESS;
}

static Status set_any_nonce(const Cheat *cheat) {
    return change_nonce(cheat, cheat_word(cheat, 1).limb[0]);
}

static Status set_nonce(const Cheat *cheat) {
    Word nonce = cheat_word(cheat, 1), current = word_of(cheat_account(cheat, 0)->nonce);
    if (!word_less(nonce, current)) return set_any_nonce(cheat);
    return cheat_fail(cheat, "new nonce (%s) must be strictly equal to or higher than the account's current nonce (%s)",
                      word_decimal(nonce).text, word_decimal(current).text);
}

static Status reset_nonce(const Cheat *cheat) {
    return change_nonce(cheat, cheat_account(cheat, 0)->code->bytes.size != 0);
}

static Status compute_create_address(const Cheat *cheat) {
    if (!word_fits_64(cheat_word(cheat, 1))) return cheat_fail(cheat, "nonce must be less than 2^64");
    return cheat_return_word(cheat, address_of_create(cheat_address(cheat, 0), cheat_word(cheat, 1).limb[0]));
}

static Status compute_create2_address(const Cheat *cheat) {
    Address deployer = cheat_argument_count(cheat) == 3 ? cheat_address(cheat, 2) : CREATE2_FACTORY;
    return cheat_return_word(cheat, address_of_create2(deployer, cheat_word(cheat, 0), cheat_word(cheat, 1)));
}

const CheatRow ACCOUNT_CHEATS[] = {
    {"deal(address,uint256)", deal, 0},
    {"load(address,bytes32)(bytes32)", load, 0},
    {"store(address,bytes32,bytes32)", store, 0},
    {"etch(address,bytes)", etch, 0},
    {"getNonce(address)(uint64)", get_nonce, 0},
    {"getNonce((address,uint256,uint256,uint256))(uint64)", get_nonce, 0},
    {"setNonce(address,uint64)", set_nonce, 0},
    {"setNonceUnsafe(address,uint64)", set_any_nonce, 0},
    {"resetNonce(address)", reset_nonce, 0},
    {"computeCreateAddress(address,uint256)(address)", compute_create_address, 0},
    {"computeCreate2Address(bytes32,bytes32)(address)", compute_create2_address, 0},
    {"computeCreate2Address(bytes32,bytes32,address)(address)", compute_create2_address, 0},
    {0},
};
