// What is attached to the next broadcast call: EIP-7702 delegations, which take effect at once, or a blob, which has no
// effect.
#include "evm/signature.h"
#include "sandbox/cheats/chain/chain.h"

enum { ATTACHES = 1 };

static const char WAITING[] = "delegations"; // signer: Waiting
static const char BLOB[] = "blob";

typedef struct Waiting {
    uint64_t count, next_nonce;
} Waiting;

static Waiting waiting_of(const Cheat *cheat, Address signer) {
    Bytes value;
    if (cheat_map_get(cheat->sandbox, WAITING, BYTES_OF(signer), &value)) return *(const Waiting *)value.data;
    // The transaction that carries it uses a nonce first.
    const Address *sender = pranks_broadcaster(cheat->state);
    return (Waiting){0, sandbox_account(cheat->sandbox, signer)->nonce + (sender && word_equal(*sender, signer))};
}

// False after failing the cheatcode.
static bool attach(const Cheat *cheat, const Authorization *authorization) {
    Address signer;
    if (!authorization_signer(&signer, authorization)) {
        cheat_fail(cheat, "signature error");
        return false;
    }
    Waiting waiting = waiting_of(cheat, signer);
    if (authorization->nonce != waiting.next_nonce) {
        cheat_fail(cheat, "invalid nonce for %s: expected %s, got %s", word_hex(signer, 2 * ADDRESS_SIZE).text,
                   word_decimal(word_of(waiting.next_nonce)).text, word_decimal(word_of(authorization->nonce)).text);
        return false;
    }
    authorization_delegate(&cheat->vm->state, sandbox_account(cheat->sandbox, signer), authorization->delegate);
    waiting = (Waiting){waiting.count + 1, waiting.next_nonce + 1};
    cheat_map_set(cheat->sandbox, WAITING, BYTES_OF(signer), BYTES_OF(waiting));
    return true;
}

// A last argument that is true makes it valid on every chain.
static Word chain_id_for(const Cheat *cheat) {
    const AbiValue *last = &cheat_values(cheat)[cheat_argument_count(cheat) - 1];
    return word_of(last->type->kind == ABI_BOOL && !word_is_zero(last->word) ? 0 : cheat->vm->block.chain_id);
}

static Status attach_delegation(const Cheat *cheat) {
    const AbiValue *given = cheat_values(cheat)->items;
    Authorization authorization = {chain_id_for(cheat),   word_to_address(given[4].word),
                                   given[3].word.limb[0], (uint8_t)given[0].word.limb[0],
                                   given[1].word,         given[2].word};
    return attach(cheat, &authorization) ? STATUS_SUCCESS : STATUS_REVERT;
}

static Status sign_delegation(const Cheat *cheat) {
    Word key = cheat_word(cheat, 1);
    Address signer;
    if (!key_address(&signer, key)) return cheat_fail(cheat, "signature error");
    bool has_nonce = cheat_argument_count(cheat) == 3 && cheat_type(cheat, 2)->kind != ABI_BOOL;
    Authorization made = {.chain_id = chain_id_for(cheat),
                          .delegate = cheat_address(cheat, 0),
                          .nonce = has_nonce ? cheat_word(cheat, 2).limb[0] : waiting_of(cheat, signer).next_nonce};
    Signature signature;
    if (!key_sign(&signature, key, authorization_digest(&made))) return cheat_fail(cheat, "signature error");
    made.parity = !(signature.v & 1);
    made.r = signature.r;
    made.s = signature.s;
    if (cheat->variant == ATTACHES && !attach(cheat, &made)) return STATUS_REVERT;
    AbiValue fields[] = {{.word = word_of(made.parity)},
                         {.word = made.r},
                         {.word = made.s},
                         {.word = word_of(made.nonce)},
                         {.word = made.delegate}};
    return cheat_return(cheat, &(AbiValue){.items = fields, .count = COUNT_OF(fields)});
}

static Status attach_blob(const Cheat *cheat) {
    if (cheat->vm->fork < FORK_CANCUN) return block_refuse_blobs(cheat);
    cheat_map_set(cheat->sandbox, BLOB, (Bytes){0}, (Bytes){0});
    return STATUS_SUCCESS;
}

const char *delegations_broadcast(Sandbox *sandbox, Account *sender) {
    bool has_blob = cheat_map_get(sandbox, BLOB, (Bytes){0}, NULL);
    bool has_both = has_blob && cheat_map_next(sandbox, WAITING, &(CheatEntry){0});
    Bytes own;
    if (!has_both && cheat_map_get(sandbox, WAITING, BYTES_OF(sender->address), &own))
        state_set_nonce(&sandbox->vm->state, sender, sender->nonce + ((const Waiting *)own.data)->count);
    cheat_map_remove(sandbox, BLOB, (Bytes){0});
    cheat_map_clear(sandbox, WAITING);
    return has_both ? "both delegation and blob are active; `attachBlob` and `attachDelegation` are not compatible"
                    : NULL;
}

#define SIGNED "(uint8,bytes32,bytes32,uint64,address)"

const CheatRow DELEGATION_CHEATS[] = {
    {"attachDelegation(" SIGNED ")", attach_delegation, 0},
    {"attachDelegation(" SIGNED ",bool)", attach_delegation, 0},
    {"signDelegation(address,uint256)(" SIGNED ")", sign_delegation, 0},
    {"signDelegation(address,uint256,bool)(" SIGNED ")", sign_delegation, 0},
    {"signDelegation(address,uint256,uint64)(" SIGNED ")", sign_delegation, 0},
    {"signAndAttachDelegation(address,uint256)(" SIGNED ")", sign_delegation, ATTACHES},
    {"signAndAttachDelegation(address,uint256,bool)(" SIGNED ")", sign_delegation, ATTACHES},
    {"signAndAttachDelegation(address,uint256,uint64)(" SIGNED ")", sign_delegation, ATTACHES},
    {"attachBlob(bytes)", attach_blob, 0},
    {0},
};
