#include "oracle/standards/check.h"

enum { ON_RECEIVED = 0xf23a6e61 };

// The arguments of a transfer with no data.
#define SENDING(c, to, amount) WORDS((c)->holder, to, (c)->asset.id, amount, word_of(5ull * WORD_SIZE), word_of(0))

static bool check_transfer(Check *c) {
    Word held = check_peek(c, c->asset.token, SELECTOR_BALANCE_OF_ID, WORDS(c->holder, c->asset.id));
    if (word_is_zero(held) || !check_call(c, SELECTOR_TRANSFER_SOME, SENDING(c, c->other, held))) return false;
    if (check_lacks_event(c, "TransferSingle(address,address,address,uint256,uint256)")) return true;

    check_begin_again(c);
    if (check_call(c, SELECTOR_TRANSFER_SOME, SENDING(c, c->holder, held)) &&
        word_less(held, check_view(c, SELECTOR_BALANCE_OF_ID, WORDS(c->holder, c->asset.id))))
        return check_fails(c, VIOLATES_BALANCE, SEVERITY_HIGH, "adds to the balance of a holder who sends to itself");

    check_begin_again(c);
    if (!word_equal(held, WORD_MAX) &&
        check_call(c, SELECTOR_TRANSFER_SOME, SENDING(c, c->other, word_add(held, word_of(1)))))
        return check_fails(c, VIOLATES_BALANCE, SEVERITY_HIGH, "sends more than the holder has");

    check_begin_again(c);
    if (check_call(c, SELECTOR_TRANSFER_SOME, SENDING(c, word_of(0), held)))
        return check_fails(c, VIOLATES_RECIPIENT, SEVERITY_LOW, "sends tokens to the zero address");

    check_begin_again(c);
    return check_ignores_refusal(c, SELECTOR_TRANSFER_SOME, ON_RECEIVED, SENDING(c, ATTACKER_CONTRACT, held));
}

const TokenStandard ERC1155_STANDARD = {
    "ERC-1155",
    STANDARD_ERC1155,
    {SELECTOR_BALANCE_OF_ID, SELECTOR_TRANSFER_SOME, SELECTOR_TRANSFER_BATCH, SELECTOR_APPROVE_ALL},
    {{SELECTOR_TRANSFER_SOME, check_transfer}},
};
