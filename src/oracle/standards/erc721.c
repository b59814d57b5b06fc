#include "oracle/standards/check.h"

enum { ON_RECEIVED = 0x150b7a02 };

static bool check_transfer(Check *c) {
    Word id = c->asset.id;
    check_call(c, SELECTOR_APPROVE, WORDS(c->trial->sandbox->actors->deployer, id));
    if (!check_call(c, SELECTOR_TRANSFER_FROM, WORDS(c->holder, c->other, id))) return false;
    if (check_lacks_event(c, "Transfer(address,address,uint256)")) return true;
    if (!word_equal(check_view(c, SELECTOR_OWNER_OF, &id, 1), c->other))
        return check_fails(c, VIOLATES_BALANCE, SEVERITY_MEDIUM, "does not give the token to its recipient");
    if (!word_is_zero(check_view(c, SELECTOR_GET_APPROVED, &id, 1)))
        return check_fails(c, VIOLATES_APPROVAL, SEVERITY_HIGH, "leaves the former owner's approval in force");

    check_begin_again(c);
    Word held = check_peek(c, c->asset.token, SELECTOR_BALANCE_OF, &c->holder, 1);
    if (check_call(c, SELECTOR_TRANSFER_FROM, WORDS(c->holder, c->holder, id)) &&
        !word_equal(held, check_view(c, SELECTOR_BALANCE_OF, &c->holder, 1)))
        return check_fails(c, VIOLATES_BALANCE, SEVERITY_MEDIUM, "changes the balance of a holder who sends to itself");

    check_begin_again(c);
    return check_call(c, SELECTOR_TRANSFER_FROM, WORDS(c->holder, word_of(0), id)) &&
           check_fails(c, VIOLATES_RECIPIENT, SEVERITY_LOW, "sends a token to the zero address");
}

static bool check_safe_transfer(Check *c) {
    return check_ignores_refusal(c, SELECTOR_SAFE_TRANSFER, ON_RECEIVED,
                                 WORDS(c->holder, ATTACKER_CONTRACT, c->asset.id));
}

const TokenStandard ERC721_STANDARD = {
    "ERC-721",
    STANDARD_ERC721,
    {SELECTOR_OWNER_OF, SELECTOR_TRANSFER_FROM, SELECTOR_SAFE_TRANSFER, SELECTOR_APPROVE, SELECTOR_GET_APPROVED,
     SELECTOR_BALANCE_OF},
    {{SELECTOR_TRANSFER_FROM, check_transfer}, {SELECTOR_SAFE_TRANSFER, check_safe_transfer}},
};
