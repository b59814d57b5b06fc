// The source of the stencils (stencil.h). cmake/stencils.py compiles it; it is not linked into assay.
//
// An op's stencil is its one definition, built once for each form of its operands and result, so that the C compiler
// leaves out the limbs that are known to be zero. It has a guard, under which the definition neither fails nor calls
// anything. Where the guard does not hold, or there is no stencil, the op's routine runs instead.
#include "evm/fast/run_op.h"
#include "evm/native/routines.h"
#include "evm/native/stencil.h"

#if defined(__x86_64__) || defined(__aarch64__)

#define HOLE(name) __asm__("HOLE_" #name) __attribute__((visibility("hidden")))
#define LIMBS uint64_t h0, uint64_t h1, uint64_t h2, uint64_t h3

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): these name holes
extern Word hole_a HOLE(A), hole_b HOLE(B), hole_out HOLE(OUT);
extern Op hole_op HOLE(OP);
extern Routine *const hole_routine HOLE(ROUTINE);
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)
Exit next(Frame *frame) HOLE(NEXT), target(Frame *frame) HOLE(TARGET);
Exit next_narrow(Frame *frame, uint64_t h0) HOLE(NEXT_1), target_narrow(Frame *frame, uint64_t h0) HOLE(TARGET_1);
Exit next_wide(Frame *frame, LIMBS) HOLE(NEXT_4), target_wide(Frame *frame, LIMBS) HOLE(TARGET_4);

#ifdef __x86_64__
#define LOAD_NUMBER(name) "movl $HOLE_" #name ", %k0"
#else
#define LOAD_NUMBER(name) "movz %w0, #:abs_g0_nc:HOLE_" #name "\n\tmovk %w0, #:abs_g1:HOLE_" #name
#endif

#define NUMBER(name)                                \
    ({                                              \
        uint64_t number_;                           \
        __asm__(LOAD_NUMBER(name) : "=r"(number_)); \
        if (number_ >> 32) __builtin_unreachable(); \
        number_;                                    \
    })

#define OPERAND_NONE(stored, name, fixed) word_of(0)
#define OPERAND_NARROW(stored, name, fixed) word_of(h0)
#define OPERAND_WIDE(stored, name, fixed) ((Word){{h0, h1, h2, h3}})
#define OPERAND_STORED_NARROW(stored, name, fixed) word_of((stored).limb[0])
#define OPERAND_STORED_WIDE(stored, name, fixed) (stored)
#define OPERAND_NUMBER(stored, name, fixed) word_of(NUMBER(name))
#define OPERAND_FIXED(stored, name, fixed) (fixed)

// Jumps, holding a word in this form.
#define JUMP(to, form, word)                                                                                  \
    return (form) == FORM_WIDE     ? to##_wide(frame, word.limb[0], word.limb[1], word.limb[2], word.limb[3]) \
           : (form) == FORM_NARROW ? to##_narrow(frame, word.limb[0])                                         \
                                   : to(frame)

#define GIVE_UP_UNLESS(guard) \
    if (UNLIKELY(!(guard))) JUMP(target, held_form, held)

// The body sees `a` and `b`, and sets `out`. The key is a symbol's value, for the script to read.
#define STENCIL(form_a, form_b, form_out, fixed, kind, ...)                                                        \
    Exit stencil_##kind##_##form_a##_by_##form_b##_##form_out##_##fixed(Frame *frame, LIMBS) {                     \
        __asm__(".set key_" #kind "_" #form_a "_by_" #form_b "_" #form_out "_" #fixed ", %c0"                      \
                :                                                                                                  \
                : "i"(STENCIL_KEY(kind, FORM_##form_a, FORM_##form_b, FORM_##form_out, fixed)));                   \
        const Form held_form UNUSED = FORM_##form_a <= FORM_WIDE && FORM_##form_a ? FORM_##form_a : FORM_##form_b; \
        Word held UNUSED = {{h0, h1, h2, h3}}, out = {0};                                                          \
        Word a UNUSED = OPERAND_##form_a(hole_a, NUMBER_A, fixed_operand(kind, fixed));                            \
        Word b UNUSED = OPERAND_##form_b(hole_b, NUMBER_B, );                                                      \
        Vm *vm UNUSED = frame->vm;                                                                                 \
        __VA_ARGS__;                                                                                               \
        JUMP(next, FORM_##form_out, out);                                                                          \
    }

ALWAYS_INLINE Word fixed_operand(unsigned kind, unsigned fixed) {
    return kind == OP_AND ? word_mask(fixed) : word_of(fixed);
}

// NOLINTBEGIN(bugprone-branch-clone): both operands may have one form
// The forms that a stencil comes in. Each list passes the rest of its arguments on to S.
// clang-format off
#define NO_RESULT(a, b, fixed, ...) STENCIL(a, b, NONE, fixed, __VA_ARGS__)
#define FLAG_RESULT(a, b, fixed, ...) STENCIL(a, b, NARROW, fixed, __VA_ARGS__)
#define ANY_RESULT(a, b, fixed, ...) FLAG_RESULT(a, b, fixed, __VA_ARGS__) STENCIL(a, b, WIDE, fixed, __VA_ARGS__)

#define NO_OPERAND(S, ...) S(NONE, NONE, 0, __VA_ARGS__)
#define ONE_HELD(S, ...) S(NARROW, NONE, 0, __VA_ARGS__) S(WIDE, NONE, 0, __VA_ARGS__)
#define NOT_HELD_WITH(b, S, ...) \
    S(STORED_NARROW, b, 0, __VA_ARGS__) S(STORED_WIDE, b, 0, __VA_ARGS__) S(NUMBER, b, 0, __VA_ARGS__)
#define ANY_WITH(b, S, ...) S(NARROW, b, 0, __VA_ARGS__) S(WIDE, b, 0, __VA_ARGS__) NOT_HELD_WITH(b, S, __VA_ARGS__)
#define ONE_OPERAND(...) ANY_WITH(NONE, __VA_ARGS__)
#define TWO_OPERANDS(...) \
    NOT_HELD_WITH(NARROW, __VA_ARGS__) NOT_HELD_WITH(WIDE, __VA_ARGS__) \
    ANY_WITH(STORED_NARROW, __VA_ARGS__) ANY_WITH(STORED_WIDE, __VA_ARGS__) ANY_WITH(NUMBER, __VA_ARGS__)
#define TWO_NARROW(S, ...) \
    S(NARROW, STORED_NARROW, 0, __VA_ARGS__) S(NARROW, NUMBER, 0, __VA_ARGS__) \
    S(STORED_NARROW, NARROW, 0, __VA_ARGS__) S(STORED_NARROW, STORED_NARROW, 0, __VA_ARGS__) \
    S(STORED_NARROW, NUMBER, 0, __VA_ARGS__) S(NUMBER, NARROW, 0, __VA_ARGS__) S(NUMBER, STORED_NARROW, 0, __VA_ARGS__)

#define FIXED(n, S, ...) \
    S(FIXED, NARROW, n, __VA_ARGS__) S(FIXED, WIDE, n, __VA_ARGS__) \
    S(FIXED, STORED_NARROW, n, __VA_ARGS__) S(FIXED, STORED_WIDE, n, __VA_ARGS__)
#define FOUR(a, b, c, d, ...) FIXED(a, __VA_ARGS__) FIXED(b, __VA_ARGS__) FIXED(c, __VA_ARGS__) FIXED(d, __VA_ARGS__)
#define WHOLE_BYTES(...) \
    FOUR(8, 16, 24, 32, __VA_ARGS__) FOUR(40, 48, 56, 64, __VA_ARGS__) FOUR(72, 80, 88, 96, __VA_ARGS__) \
    FOUR(104, 112, 120, 128, __VA_ARGS__) FOUR(136, 144, 152, 160, __VA_ARGS__) FOUR(168, 176, 184, 192, __VA_ARGS__) \
    FOUR(200, 208, 216, 224, __VA_ARGS__) FOUR(232, 240, 248, 255, __VA_ARGS__)
#define USUAL_SHIFTS(...) WHOLE_BYTES(__VA_ARGS__) FOUR(1, 2, 3, 4, __VA_ARGS__) FOUR(5, 6, 7, 127, __VA_ARGS__)
#define USUAL_LAST_BYTES(...) FOUR(0, 1, 2, 3, __VA_ARGS__) FOUR(7, 11, 15, 24, __VA_ARGS__)

#define OPERANDS (const Word *const[]){&a, &b}
#define COMPUTE(name, guard) OP_##name, GIVE_UP_UNLESS(guard); out = compute_##name(a, b, word_of(0))
#define PERFORM(name, guard) OP_##name, GIVE_UP_UNLESS(guard); perform_##name(vm, frame, &out, OPERANDS)
#define PRIMITIVE(name, guard) \
    KIND_##name, uint64_t number = NUMBER(NUMBER); GIVE_UP_UNLESS(guard); perform_##name(vm, frame, &out, OPERANDS, number)
#define HALT(...) \
    int64_t gas = (int64_t)NUMBER(GAS); GIVE_UP_UNLESS(frame->gas - gas >= 0); meter(frame, NUMBER(NUMBER), gas); \
    return __VA_ARGS__
#define NOTED(name) KIND_NOTED_##name, GIVE_UP_UNLESS(!wrap_##name(&out, a, b))

TWO_OPERANDS(ANY_RESULT, COMPUTE(ADD, true))
TWO_OPERANDS(ANY_RESULT, COMPUTE(SUB, true))
TWO_NARROW(ANY_RESULT, COMPUTE(MUL, true))
TWO_NARROW(FLAG_RESULT, COMPUTE(DIV, true))
TWO_NARROW(FLAG_RESULT, COMPUTE(MOD, true))
TWO_OPERANDS(ANY_RESULT, COMPUTE(AND, true))
TWO_OPERANDS(ANY_RESULT, COMPUTE(OR, true))
TWO_OPERANDS(ANY_RESULT, COMPUTE(XOR, true))
TWO_OPERANDS(FLAG_RESULT, COMPUTE(LT, true))
TWO_OPERANDS(FLAG_RESULT, COMPUTE(GT, true))
TWO_OPERANDS(FLAG_RESULT, COMPUTE(SLT, true))
TWO_OPERANDS(FLAG_RESULT, COMPUTE(SGT, true))
TWO_OPERANDS(FLAG_RESULT, COMPUTE(EQ, true))
ONE_OPERAND(FLAG_RESULT, COMPUTE(ISZERO, true))
ONE_OPERAND(ANY_RESULT, COMPUTE(NOT, true))
WHOLE_BYTES(ANY_RESULT, COMPUTE(AND, true))
USUAL_SHIFTS(ANY_RESULT, COMPUTE(SHL, true))
USUAL_SHIFTS(ANY_RESULT, COMPUTE(SHR, true))
USUAL_LAST_BYTES(ANY_RESULT, COMPUTE(SIGNEXTEND, true))

NO_OPERAND(ANY_RESULT, PERFORM(ADDRESS, true))
NO_OPERAND(ANY_RESULT, PERFORM(CALLER, true))
NO_OPERAND(ANY_RESULT, PERFORM(CALLVALUE, true))
NO_OPERAND(ANY_RESULT, PERFORM(CALLDATASIZE, true))
NO_OPERAND(ANY_RESULT, PERFORM(RETURNDATASIZE, true))
NO_OPERAND(ANY_RESULT, PERFORM(TIMESTAMP, true))
NO_OPERAND(ANY_RESULT, PERFORM(NUMBER, true))
ONE_OPERAND(ANY_RESULT, OP_CALLDATALOAD,
            GIVE_UP_UNLESS(input_has_word(frame, a)); perform_LOAD_INPUT(vm, frame, &out, NULL, a.limb[0]))

ONE_OPERAND(ANY_RESULT, PRIMITIVE(MOVE, true))
NO_OPERAND(ANY_RESULT, PRIMITIVE(LOAD_NEAR, true))
NO_OPERAND(ANY_RESULT, PRIMITIVE(LOAD_INPUT, true))
ONE_OPERAND(NO_RESULT, PRIMITIVE(STORE_NEAR, true))
ONE_OPERAND(ANY_RESULT, PRIMITIVE(LOAD, is_near(a)))
TWO_OPERANDS(NO_RESULT, PRIMITIVE(STORE, is_near(a)))
NO_OPERAND(NO_RESULT, PRIMITIVE(REACH, true))
NO_OPERAND(NO_RESULT, PRIMITIVE(PAY, true))
NO_OPERAND(NO_RESULT, PRIMITIVE(CHARGE, frame->gas - (int64_t)number >= 0 && vm->governor.beats_left > 0))
NO_OPERAND(NO_RESULT, PRIMITIVE(NOTE_BRANCH, true))
NO_OPERAND(NO_RESULT, KIND_TURN,
           GIVE_UP_UNLESS(vm->feedback.turns_left > 0 && !loop_nears_milestone(vm, (Loop *)&hole_out));
           perform_TURN(vm, frame, &hole_out, NULL, 0))
NO_OPERAND(NO_RESULT, OP_STOP, HALT(perform_STOP(vm, frame, NULL, NULL)))
NO_RESULT(NUMBER, NUMBER, 0, KIND_RETURN_NEAR, HALT(perform_RETURN_NEAR(vm, frame, NULL, OPERANDS, 0)))
TWO_OPERANDS(ANY_RESULT, NOTED(ADD))
TWO_OPERANDS(ANY_RESULT, NOTED(SUB))
TWO_OPERANDS(ANY_RESULT, NOTED(AND))

#define BRANCHES(operands, test) \
    enum { UNLESS_##test = KIND_OF_BRANCH(TEST_##test, 0), IF_##test }; \
    operands(NO_RESULT, UNLESS_##test, if (UNLIKELY(!test_holds(TEST_##test, a, b))) return target(frame)) \
    operands(NO_RESULT, IF_##test, if (UNLIKELY(test_holds(TEST_##test, a, b))) return target(frame))

BRANCHES(ONE_OPERAND, ZERO)
BRANCHES(TWO_OPERANDS, EQUAL)
BRANCHES(TWO_OPERANDS, LESS)
BRANCHES(TWO_OPERANDS, SIGNED_LESS)

#define CALL_ROUTINE hole_routine(frame, &hole_op, &hole_out, &hole_a, &hole_b)

STENCIL(NARROW, NONE, NARROW, 0, GLUE_STORE, out = a; hole_out.limb[0] = h0)
STENCIL(WIDE, NONE, WIDE, 0, GLUE_STORE, out = a; for (int i = 0; i < 4; i++) hole_out.limb[i] = a.limb[i])
STENCIL(WIDE, NONE, WIDE, 0, GLUE_LISTEN, out = a; GIVE_UP_UNLESS(!is_listening(frame, &hole_op)))
STENCIL(WIDE, NONE, NONE, 0, GLUE_JUMP, JUMP(target, FORM_WIDE, a))
STENCIL(NONE, NONE, NARROW, 0, GLUE_CALL, out = word_of(CALL_ROUTINE))
STENCIL(NARROW, NONE, NONE, 0, GLUE_CHECK, GIVE_UP_UNLESS((Status)h0 == STATUS_RUNNING))
STENCIL(NARROW, NONE, NONE, 0, GLUE_RETURN, return (Exit)h0)
STENCIL(NONE, NONE, NONE, 0, GLUE_HALT, return CALL_ROUTINE)
STENCIL(NONE, NONE, NONE, 0, GLUE_EXIT, return (Exit)NUMBER(NUMBER))
// clang-format on
// NOLINTEND(bugprone-branch-clone)

#endif
