// Movements of ether and tokens, as a transaction's calls and events show them.
#pragma once

#include "config/actors.h"
#include "evm/vm.h"

typedef enum Standard { STANDARD_ETHER, STANDARD_ERC20, STANDARD_ERC721, STANDARD_ERC1155 } Standard;

// A zeroed one is ether.
typedef struct Asset {
    Standard standard;
    Address token;
    Word id; // under the last two standards
} Asset;

static const Asset ETHER = {STANDARD_ETHER, {{0}}, {{0}}};

// keccak("Transfer(address,address,uint256)")
static const Word TRANSFER_TOPIC = {{0x28f55a4df523b3ef, 0x952ba7f163c4a116, 0x69c2b068fc378daa, 0xddf252ad1be2c89b}};
// keccak("Approval(address,address,uint256)")
static const Word APPROVAL_TOPIC = {{0x5b200ac8c7c3b925, 0xdd0314c0f7b2291e, 0xd14f71427d1e84f3, 0x8c5be1e5ebec7d5b}};

static inline Asset asset_of_token(Address token) {
    return (Asset){.standard = STANDARD_ERC20, .token = token};
}

static inline bool assets_equal(Asset a, Asset b) {
    return a.standard == b.standard && word_equal(a.token, b.token) && word_equal(a.id, b.id);
}

// True for ether and ERC-20 tokens.
static inline bool asset_is_money(Asset asset) {
    return asset.standard <= STANDARD_ERC20;
}

// The attacker's contract is given as the attacker. A token is minted from the zero address, and burnt to it.
typedef struct Transfer {
    Asset asset;
    Address from, to;
    Word amount;   // not zero
    uint32_t call; // the record of the payment, or of the frame that emitted the event
    uint32_t log;  // that event
} Transfer;

typedef VECTOR(Transfer) Transfers;

// Adds those of the recorded transaction that were not undone, the payments first.
void transfers_read(Transfers *transfers, const Record *record, const Actors *actors);

// What a call to an ERC-20 token's `transfer` or `transferFrom`, or a mock's `mint` or `burn`, says that it moved. It
// sets only the accounts and the amount. False for any other call, and for one that failed.
bool transfer_of_call(Transfer *transfer, const Message *message, const Result *result);

// Records the `Transfer` event of a token whose frame this is.
void transfer_log(Record *record, const Frame *frame, Address from, Address to, Word amount);

// What one account gave and got in some transfers, summed over ether and all ERC-20 tokens.
typedef struct Dealings {
    Word given, got;
    const Transfer *payment, *receipt; // the latest of each, or null
} Dealings;

Dealings transfers_dealings(const Transfers *transfers, Address account);

// What one account got of one asset, less what it gave: a signed number.
typedef struct Net {
    Asset asset;
    Address holder;
    Word amount;
} Net;

typedef VECTOR(Net) Nets;

void nets_add(Nets *nets, Asset asset, Address holder, Word amount);

// True if the holder has gained one asset and lost another.
bool nets_show_exchange(const Nets *nets, Address holder);
