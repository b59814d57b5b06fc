#include "oracle/standards/check.h"

static bool check_transfer(Check *c) {
    Word held = check_peek(c, c->asset.token, SELECTOR_BALANCE_OF, &c->holder, 1);
    if (word_is_zero(held) || !check_call(c, SELECTOR_TRANSFER, WORDS(c->other, held)) || !c->outcome.changed_state)
        return false;
    if (check_lacks_event(c, "Transfer(address,address,uint256)")) return true;

    check_begin_again(c);
    if (check_call(c, SELECTOR_TRANSFER, WORDS(c->holder, held)) &&
        word_less(held, check_view(c, SELECTOR_BALANCE_OF, &c->holder, 1)))
        return check_fails(c, VIOLATES_BALANCE, SEVERITY_HIGH, "adds to the balance of a holder who sends to itself");

    // A least amount is a rule of its own.
    check_begin_again(c);
    if (!check_call(c, SELECTOR_TRANSFER, WORDS(c->other, word_of(1)))) return false;
    check_begin_again(c);
    return !check_call(c, SELECTOR_TRANSFER, WORDS(c->other, word_of(0))) &&
           check_fails(c, VIOLATES_ZERO_TRANSFER, SEVERITY_LOW, "refuses an amount of zero");
}

static bool check_approve(Check *c) {
    enum { FIRST = 5, SECOND = 3 };
    if (!check_call(c, SELECTOR_APPROVE, WORDS(c->other, word_of(FIRST))) || !c->outcome.changed_state) return false;
    if (check_lacks_event(c, "Approval(address,address,uint256)")) return true;
    return check_call(c, SELECTOR_APPROVE, WORDS(c->other, word_of(SECOND))) &&
           word_clamp(check_view(c, SELECTOR_ALLOWANCE, WORDS(c->holder, c->other))) != SECOND &&
           check_fails(c, VIOLATES_APPROVAL, SEVERITY_MEDIUM, "does not replace the allowance");
}

const TokenStandard ERC20_STANDARD = {
    "ERC-20",
    STANDARD_ERC20,
    {SELECTOR_TRANSFER, SELECTOR_TRANSFER_FROM, SELECTOR_APPROVE, SELECTOR_ALLOWANCE, SELECTOR_BALANCE_OF,
     SELECTOR_TOTAL_SUPPLY},
    {{SELECTOR_TRANSFER, check_transfer}, {SELECTOR_APPROVE, check_approve}},
};
