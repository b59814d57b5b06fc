#include "blocked/operands.h"

#include "analysis/bytecode/paths.h"
#include "sandbox/print/names.h"

// A branch in the middle of `a && b` or `a || b` leaves the first clause's result on the stack, for the next to test.
// Null for any other branch.
static const Word *flag_left_by(const Code *code, uint32_t pc, bool jumped) {
    static const Word flags[] = {{{0}}, {{1}}};
    for (uint32_t size = 1; size <= 3 && size + 3 <= pc; size++) {
        const uint8_t *push = code->bytes.data + pc - size - 1;
        if (*push != OP_PUSH0 + size) continue;
        if (push[-1] == OP_DUP1) return &flags[jumped];
        if (push[-1] == OP_ISZERO && push[-2] == OP_DUP1) return &flags[!jumped];
    }
    return NULL;
}

static bool decides(const Code *code, const Comparison *comparison) {
    uint32_t pc = comparison->branch->pc, sides[] = {pc + 1, branch_target(code, pc)};
    bool jumped = comparison->side == SIDE_JUMP;
    return paths_only_fail(code, sides[jumped], flag_left_by(code, pc, jumped)) &&
           !paths_only_fail(code, sides[!jumped], NULL);
}

const Comparison *operands_deciding(const Vm *vm, const CallRecord *origin) {
    enum { TRIES = 16 };
    const Feedback *feedback = &vm->feedback;
    if (feedback->failed_call != (size_t)(origin - vm->record.calls.items) + 1 || feedback->overwritten) return NULL;
    for (size_t i = feedback->before_failure; origin->code && i && i + TRIES > feedback->before_failure; i--) {
        const Comparison *comparison = &feedback->comparisons.items[i - 1];
        if (!comparison->branch->is_flag && comparison->branch->family == origin->code->family &&
            decides(origin->code, comparison))
            return comparison;
    }
    return NULL;
}

static void print_operand(Text *text, const Sandbox *sandbox, Word word, Test test) {
    enum { SMALL_BITS = 64, ROUND_LENGTH = 60 };
    AbiNames names = names_of(sandbox);
    bool is_name = test == TEST_EQUAL && word_bit_length(word) > SMALL_BITS && names.name(names.context, word);
    Text number = {0};
    bool is_negative = test == TEST_SIGNED_LESS && word_is_negative(word);
    text_add(&number, is_negative ? "-" : "");
    abi_print_number(&number, is_negative ? word_negate(word) : word);
    if (is_name || (test == TEST_EQUAL && word_bit_length(word) / 8 + 1 >= ADDRESS_SIZE &&
                    word_equal(word_to_address(word), word)))
        abi_print_address(text, word, names);
    else
        text_add(text, number.length > ROUND_LENGTH ? word_hex(word, 2 * WORD_SIZE).text : text_string(&number));
    text_free(&number);
}

const char *operands_text(Arena *arena, const Sandbox *sandbox, const Comparison *comparison) {
    static const char *const relations[][2] = {[TEST_ZERO] = {" != ", " == "},
                                               [TEST_EQUAL] = {" != ", " == "},
                                               [TEST_LESS] = {" >= ", " < "},
                                               [TEST_SIGNED_LESS] = {" >= ", " < "}};
    if (!comparison || (comparison->test == TEST_ZERO && word_clamp(comparison->left) <= 1)) return NULL;
    Text text = {0};
    print_operand(&text, sandbox, comparison->left, comparison->test);
    text_add(&text, relations[comparison->test][comparison->holds]);
    print_operand(&text, sandbox, comparison->right, comparison->test);
    secrets_mask(sandbox->subject->project->secrets, &text, 0);
    return text_finish(&text, arena);
}
