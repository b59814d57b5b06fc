// The assert family. A row's types say how its operands compare, and a string after them is the user's message.
#include <gmp.h>

#include "sandbox/cheats/cheat.h"

// A comparison's variant holds the orders that it accepts.
enum { LESS = 1, EQUAL = 2, GREATER = 4, DECIMAL = 8, RELATIVE = 16 };
enum { PERCENT_DECIMALS = 16, DECIMALS_LIMIT = 77 };

static const uint64_t WHOLE = 1000000000000000000; // 100%, as a relative delta

static const uint8_t ASSERTION_PANIC[SELECTOR_SIZE + WORD_SIZE] = {0x4e, 0x48, 0x7b, 0x71, [SELECTOR_SIZE + 31] = 1};

// Starts the text of a failure. The message, if any, follows this many operands.
static Text *begin_failure(const Cheat *cheat, size_t operands) {
    Text *text = cheat_scratch(cheat->state);
    bool has_message = cheat_argument_count(cheat) > operands;
    if (!has_message || cheat->sandbox->subject->rules.cheats.assert_effect == ASSERT_SAYS_FAILED)
        text_add(text, has_message ? "assertion failed: " : "assertion failed");
    if (has_message) text_append(text, cheat_bytes(cheat, operands).data, cheat_bytes(cheat, operands).size);
    return text;
}

static Status set_failure_flag(const Cheat *cheat, const Text *text) {
    State *state = &cheat->vm->state;
    state_set_slot(state, state_slot(state, cheat->frame->message.code_account, FAILURE_FLAG), word_of(1), 0);
    CheatEffects *cheats = &cheat->sandbox->latest->cheats;
    cheats->has_acted = true;
    if (cheats->soft_failure.size) return STATUS_SUCCESS;
    cheats->soft_failure = cheat_error(cheat->sandbox, text_bytes(text));
    return STATUS_SUCCESS;
}

static Status fail(const Cheat *cheat, const Text *text) {
    switch (cheat->sandbox->subject->rules.cheats.assert_effect) {
    case ASSERT_PANICS: return cheat_revert(cheat, (Bytes){ASSERTION_PANIC, sizeof ASSERTION_PANIC});
    case ASSERT_SETS_FLAG: return set_failure_flag(cheat, text);
    default: return cheat_revert(cheat, cheat_error(cheat->sandbox, text_bytes(text)));
    }
}

static void print_fixed_point(Text *text, Word number, uint64_t decimals) {
    WordText digits = word_decimal(number);
    size_t length = strlen(digits.text);
    if (decimals > DECIMALS_LIMIT) {
        text_add(text, digits.text);
        return;
    }
    size_t whole = length > decimals ? length - decimals : 0;
    text_printf(text, "%s%.*s.", whole ? "" : "0", (int)whole, digits.text);
    for (size_t i = length; i < decimals; i++) text_add(text, "0");
    text_add(text, decimals ? digits.text + whole : "0");
}

// A number, with the decimals that the last operand gives if the row has them.
static void print_amount(Text *text, const Cheat *cheat, Word amount, size_t operands) {
    if (cheat->variant & DECIMAL)
        print_fixed_point(text, amount, word_clamp(cheat_word(cheat, operands - 1)));
    else
        text_add(text, word_decimal(amount).text);
}

static bool is_negative(const Cheat *cheat, size_t index) {
    return cheat_type(cheat, index)->kind == ABI_INT && word_is_negative(cheat_word(cheat, index));
}

static Word magnitude(const Cheat *cheat, size_t index) {
    return is_negative(cheat, index) ? word_negate(cheat_word(cheat, index)) : cheat_word(cheat, index);
}

static Text *describe_failure(const Cheat *cheat, size_t operands, const char *relation) {
    Text *text = begin_failure(cheat, operands);
    for (size_t i = 0; i < 2; i++) {
        text_printf(text, i ? " %s " : ": ", relation);
        if (cheat->variant & DECIMAL) {
            text_add(text, is_negative(cheat, i) ? "-" : "");
            print_amount(text, cheat, magnitude(cheat, i), operands);
        } else {
            cheat_print_value(text, &cheat_values(cheat)[i]);
        }
    }
    return text;
}

static Status assert_bool(const Cheat *cheat) {
    return cheat_bool(cheat, 0) == cheat->variant ? STATUS_SUCCESS : fail(cheat, begin_failure(cheat, 1));
}

static bool values_equal(const AbiValue *a, const AbiValue *b) {
    if (abi_is_scalar(a->type)) return word_equal(a->word, b->word);
    if (abi_is_byte_string(a->type)) return bytes_equal(a->bytes, b->bytes);
    if (a->count != b->count) return false;
    for (size_t i = 0; i < a->count; i++)
        if (!values_equal(&a->items[i], &b->items[i])) return false;
    return true;
}

// What is not a number is only ever asked whether it is equal.
static unsigned order_of(const Cheat *cheat) {
    const AbiType *type = cheat_type(cheat, 0);
    if (abi_is_byte_string(type)) return bytes_equal(cheat_bytes(cheat, 0), cheat_bytes(cheat, 1)) ? EQUAL : LESS;
    if (!abi_is_scalar(type)) {
        const AbiValue *values = cheat_values(cheat);
        return values_equal(&values[0], &values[1]) ? EQUAL : LESS;
    }
    Word left = cheat_word(cheat, 0), right = cheat_word(cheat, 1);
    if (word_equal(left, right)) return EQUAL;
    return (type->kind == ABI_INT ? word_signed_less(left, right) : word_less(left, right)) ? LESS : GREATER;
}

// Tells the search how near the assertion came to failing, as a branch would.
static void report(const Cheat *cheat, Test test, Word left, Word right, bool holds) {
    Vm *vm = cheat->vm;
    const Frame *caller = cheat->frame - 1;
    if (vm->stepping) return;
    uint64_t key = hash_mix(code_site(caller->code, caller->pc), caller->last_branch);
    feedback_report(&vm->feedback, key, caller->code->family, test, left, right, holds);
}

static void report_order(const Cheat *cheat, unsigned order) {
    AbiKind kind = cheat_type(cheat, 0)->kind;
    if (kind != ABI_UINT && kind != ABI_INT) return;
    unsigned accepted = cheat->variant & ~DECIMAL;
    // An order and its opposite are told apart by one test.
    unsigned asked = accepted & (accepted - 1) ? ~accepted & (LESS | EQUAL | GREATER) : accepted;
    Test test = asked == EQUAL ? TEST_EQUAL : kind == ABI_INT ? TEST_SIGNED_LESS : TEST_LESS;
    report(cheat, test, cheat_word(cheat, asked == GREATER), cheat_word(cheat, asked != GREATER), order == asked);
}

static Status assert_order(const Cheat *cheat) {
    static const char *const OPPOSITES[] = {
        [LESS] = ">=",           [EQUAL] = "!=",       [GREATER] = "<=",
        [LESS | GREATER] = "==", [LESS | EQUAL] = ">", [GREATER | EQUAL] = "<",
    };
    unsigned order = order_of(cheat);
    report_order(cheat, order);
    if (LIKELY(cheat->variant & order)) return STATUS_SUCCESS;
    return fail(cheat, describe_failure(cheat, cheat->variant & DECIMAL ? 3 : 2, OPPOSITES[cheat->variant & ~DECIMAL]));
}

// delta * WHOLE / base, for a base that is not zero. False if that does not fit.
static bool relative_delta(Word *ratio, Word delta, Word base) {
    mp_limb_t product[5], divisor[4], quotient[5] = {0}, remainder[4], limbs[4];
    memcpy(limbs, delta.limb, sizeof limbs);
    memcpy(divisor, base.limb, sizeof divisor);
    product[4] = mpn_mul_1(product, limbs, 4, WHOLE);
    mpn_tdiv_qr(quotient, remainder, 0, product, 5, divisor, (word_bit_length(base) + 63) / 64);
    memcpy(ratio->limb, quotient, sizeof ratio->limb);
    return !quotient[4];
}

static void print_delta(Text *text, const Cheat *cheat, Word delta, size_t operands) {
    if (!(cheat->variant & RELATIVE)) {
        print_amount(text, cheat, delta, operands);
        return;
    }
    print_fixed_point(text, delta, PERCENT_DECIMALS);
    text_add(text, "%");
}

static Status assert_near(const Cheat *cheat) {
    unsigned order = order_of(cheat);
    if (order == EQUAL) return STATUS_SUCCESS;
    size_t operands = cheat->variant & DECIMAL ? 4 : 3;
    Word delta = word_sub(cheat_word(cheat, order == LESS), cheat_word(cheat, order != LESS));
    bool is_defined = !(cheat->variant & RELATIVE) || cheat_bool(cheat, 1);
    if (cheat->variant & RELATIVE && is_defined && !relative_delta(&delta, delta, magnitude(cheat, 1))) {
        Text *text = begin_failure(cheat, operands);
        text_add(text, ": overflow in delta calculation");
        return fail(cheat, text);
    }
    bool is_far = word_less(cheat_word(cheat, 2), delta);
    report(cheat, TEST_LESS, cheat_word(cheat, 2), delta, is_far);
    if (is_defined && !is_far) return STATUS_SUCCESS;
    Text *text = describe_failure(cheat, operands, "!~=");
    text_add(text, " (max delta: ");
    print_delta(text, cheat, cheat_word(cheat, 2), operands);
    text_add(text, is_defined ? ", real delta: " : ", real delta: undefined");
    if (is_defined) print_delta(text, cheat, delta, operands);
    text_add(text, ")");
    return fail(cheat, text);
}

// clang-format off
#define ROWS(name, types, ...) {name "(" types ")", __VA_ARGS__}, {name "(" types ",string)", __VA_ARGS__}

#define NUMBER_ROWS(name, more, run, variant)                                         \
    ROWS(name, "uint256,uint256" more, run, variant),                                 \
    ROWS(name, "int256,int256" more, run, variant),                                   \
    ROWS(name "Decimal", "uint256,uint256" more ",uint256", run, (variant) | DECIMAL), \
    ROWS(name "Decimal", "int256,int256" more ",uint256", run, (variant) | DECIMAL)

#define EQUALITY_ROWS(type) \
    ROWS("assertEq", type "," type, assert_order, EQUAL), ROWS("assertNotEq", type "," type, assert_order, LESS | GREATER)
// clang-format on

const CheatRow ASSERT_CHEATS[] = {
    ROWS("assertTrue", "bool", assert_bool, true),
    ROWS("assertFalse", "bool", assert_bool, false),
    NUMBER_ROWS("assertEq", "", assert_order, EQUAL),
    NUMBER_ROWS("assertNotEq", "", assert_order, LESS | GREATER),
    NUMBER_ROWS("assertLt", "", assert_order, LESS),
    NUMBER_ROWS("assertLe", "", assert_order, LESS | EQUAL),
    NUMBER_ROWS("assertGt", "", assert_order, GREATER),
    NUMBER_ROWS("assertGe", "", assert_order, GREATER | EQUAL),
    NUMBER_ROWS("assertApproxEqAbs", ",uint256", assert_near, 0),
    NUMBER_ROWS("assertApproxEqRel", ",uint256", assert_near, RELATIVE),
    EQUALITY_ROWS("bool"),
    EQUALITY_ROWS("address"),
    EQUALITY_ROWS("bytes32"),
    EQUALITY_ROWS("string"),
    EQUALITY_ROWS("bytes"),
    EQUALITY_ROWS("bool[]"),
    EQUALITY_ROWS("uint256[]"),
    EQUALITY_ROWS("int256[]"),
    EQUALITY_ROWS("address[]"),
    EQUALITY_ROWS("bytes32[]"),
    EQUALITY_ROWS("string[]"),
    EQUALITY_ROWS("bytes[]"),
    {0},
};
