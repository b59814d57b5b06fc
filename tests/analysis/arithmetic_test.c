#include "analysis/source/arithmetic.h"

#include "evm/opcodes.h"
#include "project/workspace.h"

static const char contract[] = "contract C { uint[] list; uint8 small; int16 level; uint total;\n"
                               " function f(uint a, uint b) public { %s {\n"
                               "  total = a * (a + b); small += 1; level--; level = -level; total = a - 7;\n"
                               "  total = b - a; total = a ** b; total = 2 + 3; list[a] = b; }\n"
                               "  assembly { sstore(9, add(a, b)) } } }";

// What is said of an instruction that the compiler maps to this very text. `emitted` demands that there is one.
static Arithmetic at(const Contract *compiled, const char *text, uint8_t opcode, bool emitted) {
    const char *source = (const char *)compiled->source->text.data, *found = strstr(source, text);
    assert_non_null(found);
    Span span = {compiled->source, (uint32_t)(found - source), (uint32_t)strlen(text), '-'};
    Spans spans = source_map_spans(compiled->runtime_map);
    for (size_t pc = 0; pc < spans.count; pc++)
        if (compiled->runtime.data[pc] == opcode && spans.items[pc].offset == span.offset &&
            spans.items[pc].length == span.length)
            emitted = false;
    if (emitted) fail_msg("no instruction for %s", text);
    return arithmetic_at(span, opcode);
}

static void assert_written(Arithmetic arithmetic, unsigned bits, bool is_signed) {
    assert_int_equal(arithmetic.authorship, ARITHMETIC_WRITTEN);
    assert_int_equal(arithmetic.bits, bits);
    assert_int_equal(arithmetic.is_signed, is_signed);
}

WORKSPACE_TEST(the_opcode_must_fit_the_operator) {
    for (int modern = 0; modern < 2; modern++) {
        const char *body = strstr(contract, "%s");
        put_file("C.sol", arena_printf(&space->arena, "pragma solidity %s;\n%.*s%s%s", modern ? NEW_SOLC : OLD_SOLC,
                                       (int)(body - contract), contract, modern ? "unchecked" : "", body + 2));
        LOAD(space, "C.sol");
        const Contract *c = contract_called(space, "C");
        assert_written(at(c, "a + b", OP_ADD, true), 256, false);
        assert_written(at(c, "a * (a + b)", OP_MUL, true), 256, false);
        assert_written(at(c, "small += 1", OP_ADD, true), 8, false);
        assert_written(at(c, "level--", OP_SUB, true), 16, true);
        assert_int_equal(at(c, "a - 7", OP_ADD, false).authorship, ARITHMETIC_WRITTEN);
        assert_int_equal(at(c, "b - a", OP_ADD, false).authorship, ARITHMETIC_GENERATED);
        assert_int_equal(at(c, "small += 1", OP_MUL, true).authorship, ARITHMETIC_GENERATED);
        assert_int_equal(at(c, "-level", OP_SUB, true).authorship, ARITHMETIC_GENERATED);
        assert_int_equal(at(c, "a ** b", OP_MUL, false).authorship, ARITHMETIC_GENERATED);
        assert_int_equal(at(c, "2 + 3", OP_ADD, false).authorship, ARITHMETIC_GENERATED);
        assert_int_equal(at(c, "list[a]", OP_ADD, true).authorship, ARITHMETIC_GENERATED);
        assert_int_equal(at(c, "add(a, b)", OP_ADD, true).authorship, ARITHMETIC_ASSEMBLY);
        const char *whole = strstr((const char *)c->source->text.data, "contract C");
        assert_int_equal(at(c, whole, OP_ADD, false).authorship, modern ? ARITHMETIC_UNKNOWN : ARITHMETIC_GENERATED);
    }
    assert_int_equal(arithmetic_at((Span){0}, OP_ADD).authorship, ARITHMETIC_UNKNOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_WORKSPACE(the_opcode_must_fit_the_operator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
