#include "oracle/questions.h"
#include "oracle/standards/check.h"

enum {
    ASSET = 0x38d52e0f,
    DEPOSIT = 0x6e553f65,
    MINT = 0x94bf804d,
    WITHDRAW = 0xb460af94,
    REDEEM = 0xba087652,
    PREVIEW_DEPOSIT = 0xef8b30f7,
    PREVIEW_MINT = 0xb3d7f6b9,
    PREVIEW_WITHDRAW = 0x0a28a477,
    PREVIEW_REDEEM = 0x4cdad506,
    MAX_WITHDRAW = 0xce96cb77,
    MAX_REDEEM = 0xd905777e,
};

// One of the four ways through a vault.
typedef struct Way {
    uint32_t selector, preview;
    bool enters;
    bool returns_cost; // and not what the caller gets
    uint32_t limit;
} Way;

static bool go(Check *c, uint32_t selector, Word amount) {
    bool enters = selector == DEPOSIT || selector == MINT;
    return check_call(c, selector, (const Word[]){amount, c->holder, c->holder}, enters ? 2 : 3);
}

static void approve(Check *c) {
    Address asset = word_to_address(check_peek(c, c->asset.token, ASSET, NULL, 0));
    check_run(c, question_of_words(c->trial->arena, c->trial->sandbox, c->holder, asset, SELECTOR_APPROVE,
                                   WORDS(c->asset.token, WORD_MAX)));
}

static bool check_amount(Check *c, const Way *way, Word amount) {
    check_begin_again(c);
    if (way->enters) approve(c);
    Word promised = check_view(c, way->preview, &amount, 1);
    if (c->outcome.status != STATUS_SUCCESS || !go(c, way->selector, amount)) return false;
    Word actual = check_result(c);
    if (way->returns_cost ? word_less(promised, actual) : word_less(actual, promised))
        return check_fails(c, VIOLATES_PREVIEW, SEVERITY_MEDIUM,
                           way->returns_cost ? "costs more than its preview says" : "gives less than its preview says");
    if (way->returns_cost && word_is_zero(actual))
        return check_fails(c, VIOLATES_ROUNDING, SEVERITY_MEDIUM, "rounds its cost down to nothing");
    if (!way->enters || !go(c, REDEEM, way->returns_cost ? amount : actual)) return false;
    return word_less(way->returns_cost ? actual : amount, check_result(c)) &&
           check_fails(c, VIOLATES_ROUNDING, SEVERITY_MEDIUM,
                       "gives shares that are at once worth more than they cost");
}

static bool check_limit(Check *c, const Way *way) {
    Word most = check_view(c, way->limit, &c->holder, 1);
    bool is_worthless = word_is_zero(most) || word_is_zero(check_peek(c, c->asset.token, way->preview, &most, 1));
    return !is_worthless && !go(c, way->selector, most) &&
           check_fails(c, VIOLATES_LIMIT, SEVERITY_LOW, "refuses the amount that the vault gives as its limit");
}

static bool check_way(Check *c, Way way) {
    Word held = check_peek(c, c->asset.token, SELECTOR_BALANCE_OF, &c->holder, 1);
    // Whoever first enters a vault may get what was lying there.
    if (word_is_zero(held)) return false;
    if (way.limit && check_limit(c, &way)) return true;
    const Word amounts[] = {word_of(1), word_of(7), word_add(word_div(held, word_of(3)), word_of(1))};
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        if (check_amount(c, &way, amounts[i])) return true;
    return false;
}

static bool check_deposit(Check *c) {
    return check_way(c, (Way){DEPOSIT, PREVIEW_DEPOSIT, .enters = true});
}

static bool check_mint(Check *c) {
    return check_way(c, (Way){MINT, PREVIEW_MINT, .enters = true, .returns_cost = true});
}

static bool check_withdraw(Check *c) {
    return check_way(c, (Way){WITHDRAW, PREVIEW_WITHDRAW, .returns_cost = true, .limit = MAX_WITHDRAW});
}

static bool check_redeem(Check *c) {
    return check_way(c, (Way){REDEEM, PREVIEW_REDEEM, .limit = MAX_REDEEM});
}

const TokenStandard ERC4626_STANDARD = {
    "ERC-4626",
    STANDARD_ERC20,
    {ASSET, DEPOSIT, MINT, WITHDRAW, REDEEM, PREVIEW_DEPOSIT, PREVIEW_REDEEM},
    {{DEPOSIT, check_deposit}, {MINT, check_mint}, {WITHDRAW, check_withdraw}, {REDEEM, check_redeem}},
};
