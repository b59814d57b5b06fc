#include "sandbox/cheats/keys/wallets.h"

#include "evm/keccak.h"
#include "evm/signature.h"
#include "sandbox/cheats/data/data.h"
#include "sandbox/cheats/labels.h"
#include "sandbox/cheats/maps.h"

enum { WALLET_KEY = 3, WALLET_FIELDS }; // after the address and the public key
enum { BY_KEY, BY_WALLET, BY_ADDRESS, BY_ONLY_WALLET };

bool wallet_check_key(const Cheat *cheat, Word key, const char *curve, Word order) {
    if (word_is_zero(key)) return CHEAT_FAIL(cheat, "private key cannot be 0");
    return word_less(key, order) ||
           CHEAT_FAIL(cheat, "private key must be less than the %s curve order (%s)", curve, word_decimal(order).text);
}

static bool check_key(const Cheat *cheat, Word key) {
    return wallet_check_key(cheat, key, "Secp256k1", SECP256K1_ORDER);
}

// A derivation costs as much as many whole calls, and handlers repeat the same few.
bool wallet_address(const Cheat *cheat, Address *address, Word key) {
    KnownKey *known = &cheat->state->known_keys[word_hash(key) % COUNT_OF(cheat->state->known_keys)];
    if (!check_key(cheat, key) || (!word_equal(known->key, key) && !key_address(&known->address, key))) return false;
    known->key = key;
    *address = known->address;
    return true;
}

bool wallet_remember(const Cheat *cheat, Address *address, Word key) {
    if (!wallet_address(cheat, address, key)) return false;
    cheat_map_set(cheat->sandbox, WALLETS, BYTES_OF(*address), BYTES_OF(key));
    return true;
}

static Status address_of_key(const Cheat *cheat) {
    Address address;
    return wallet_address(cheat, &address, cheat_word(cheat, 0)) ? cheat_return_word(cheat, address) : STATUS_REVERT;
}

static Status remember_key(const Cheat *cheat) {
    Address address;
    return wallet_remember(cheat, &address, cheat_word(cheat, 0)) ? cheat_return_word(cheat, address) : STATUS_REVERT;
}

static Status list_wallets(const Cheat *cheat) {
    AbiValues addresses = {0};
    FOR_EACH_ENTRY (wallet, cheat->sandbox, WALLETS)
        vector_push(&addresses, (AbiValue){.word = *(const Address *)wallet.key.data});
    return cheat_return_list(cheat, &addresses);
}

// From a key, a label, or both.
static Status create_wallet(const Cheat *cheat) {
    size_t last = cheat_argument_count(cheat) - 1;
    Word key = cheat_type(cheat, 0)->kind == ABI_UINT ? cheat_word(cheat, 0) : keccak(cheat_text(cheat, 0));
    PublicKey point;
    if (!check_key(cheat, key) || !key_public(&point, key)) return STATUS_REVERT;
    Address address = public_key_address(&point);
    if (cheat_type(cheat, last)->kind == ABI_STRING) cheats_set_label(cheat->sandbox, address, cheat_text(cheat, last));
    AbiValue wallet = CHEAT_TUPLE(cheat, {.word = address}, {.word = word_load(point.x)}, {.word = word_load(point.y)},
                                  {.word = key});
    return cheat_return(cheat, &wallet);
}

// False after failing the cheatcode.
static bool find_remembered(const Cheat *cheat, Word *key) {
    // Unlike the others of its name, it looks at more than its arguments.
    cheat->sandbox->latest->cheats.has_acted = true;
    Address signer = cheat_address(cheat, 0);
    Bytes found;
    if (cheat->variant != BY_ADDRESS || !cheat_map_get(cheat->sandbox, WALLETS, BYTES_OF(signer), &found)) {
        CheatEntry wallet = {0};
        if (!cheat_map_next(cheat->sandbox, WALLETS, &wallet)) return CHEAT_FAIL(cheat, "no wallets available");
        if (cheat->variant == BY_ADDRESS)
            return CHEAT_FAIL(cheat, "signer with address %s is not available", abi_checksummed(signer).text);
        found = wallet.value;
        if (cheat_map_next(cheat->sandbox, WALLETS, &wallet))
            return CHEAT_FAIL(cheat, "could not determine signer, there are multiple signers available use "
                                     "vm.sign(signer, digest) to specify one");
    }
    *key = *(const Word *)found.data;
    return true;
}

static Status sign(const Cheat *cheat) {
    Word key = cheat_word(cheat, cheat->variant == BY_WALLET ? WALLET_KEY : 0);
    Word digest = cheat_word(cheat, cheat->variant == BY_WALLET ? WALLET_FIELDS : cheat_argument_count(cheat) - 1);
    Signature made;
    if ((cheat->variant >= BY_ADDRESS && !find_remembered(cheat, &key)) || !check_key(cheat, key) ||
        !key_sign(&made, key, digest))
        return STATUS_REVERT;
    if (cheat->abi->outputs->count == 3)
        return cheat_return(cheat, (AbiValue[]){{.word = word_of(made.v)}, {.word = made.r}, {.word = made.s}});
    // EIP-2098
    Word parity = word_shl(word_of(!(made.v & 1)), WORD_BITS - 1);
    return cheat_return(cheat, (AbiValue[]){{.word = made.r}, {.word = word_or(made.s, parity)}});
}

#define WALLET "(address,uint256,uint256,uint256)"

// clang-format off
#define SIGNING_ROWS(signer, variant)                                  \
    {"sign(" signer "bytes32)(uint8,bytes32,bytes32)", sign, variant}, \
    {"signCompact(" signer "bytes32)(bytes32,bytes32)", sign, variant}
// clang-format on

const CheatRow KEY_CHEATS[] = {
    {"addr(uint256)(address)", address_of_key, 0},
    {"rememberKey(uint256)(address)", remember_key, 0},
    {"getWallets()(address[])", list_wallets, 0},
    {"createWallet(string)(" WALLET ")", create_wallet, 0},
    {"createWallet(uint256)(" WALLET ")", create_wallet, 0},
    {"createWallet(uint256,string)(" WALLET ")", create_wallet, 0},
    SIGNING_ROWS("uint256,", BY_KEY),
    SIGNING_ROWS(WALLET ",", BY_WALLET),
    SIGNING_ROWS("address,", BY_ADDRESS),
    SIGNING_ROWS("", BY_ONLY_WALLET),
    {0},
};
