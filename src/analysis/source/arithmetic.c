#include "analysis/source/arithmetic.h"

#include <stdlib.h>

#include "analysis/source/ast.h"
#include "evm/opcodes.h"

// The opcode that the node's operator stands for, or STOP.
static uint8_t opcode_of(const json_t *node) {
    const char *symbol = ast_text(node, "operator");
    if (ast_is(node, "UnaryOperation") && strlen(symbol) != 2) return OP_STOP; // a sign
    if (string_equal(symbol, "**")) return OP_STOP;
    return *symbol == '+' ? OP_ADD : *symbol == '-' ? OP_SUB : *symbol == '*' ? OP_MUL : OP_STOP;
}

static bool has_constant_operand(const json_t *node) {
    return ast_is(node, "UnaryOperation") || json_is_true(json_at(node, "rightExpression.isPure")) ||
           json_is_true(json_at(node, "rightHandSide.isPure"));
}

// Via IR, the user's arithmetic is done in shared helpers that are mapped to the whole contract, even once inlined.
// Trees without "nameLocation" are from before that pipeline was in use.
static bool may_be_from_ir(const json_t *node) {
    return ast_is(node, "ContractDefinition") && json_at(node, "nameLocation");
}

// Vyper checks all other arithmetic.
static bool is_unsafe_call(Span span, uint8_t opcode) {
    const char *text = (const char *)span_text(span).data ?: "";
    if (opcode == OP_MUL) return string_starts_with(text, "unsafe_mul");
    return string_starts_with(text, "unsafe_sub") || (opcode == OP_ADD && string_starts_with(text, "unsafe_add"));
}

Arithmetic arithmetic_at(Span span, uint8_t opcode) {
    const Arithmetic generated = {.authorship = ARITHMETIC_GENERATED};
    if (span.source && name_is_vyper(span.source->name) && !is_unsafe_call(span, opcode)) return generated;
    const json_t *node = ast_node_at(span);
    if (!node || may_be_from_ir(node)) return (Arithmetic){.authorship = ARITHMETIC_UNKNOWN};
    if (ast_is(node, "InlineAssembly")) return (Arithmetic){.authorship = ARITHMETIC_ASSEMBLY};

    uint8_t written = opcode_of(node);
    bool adds_negated = opcode == OP_ADD && written == OP_SUB && has_constant_operand(node);
    if (opcode != written && !adds_negated) return generated;

    // Literals ("int_const 3") are worked out by the compiler, and a user-defined operator is a call.
    const char *type = ast_text(node, "typeDescriptions.typeString");
    bool is_signed = *type != 'u';
    const char *stem = is_signed ? "int" : "uint";
    unsigned bits = string_starts_with(type, stem) ? (unsigned)strtoul(type + strlen(stem), NULL, 10) : 0;
    if (!bits || bits > 256) return generated;
    return (Arithmetic){ARITHMETIC_WRITTEN, bits, is_signed};
}
