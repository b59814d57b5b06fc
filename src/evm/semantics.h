// What each opcode does: the one definition that both tiers run.
//
// A tier has already checked the stack and taken care of the static gas in opcodes.h. Operands come top of the stack
// first. `out` may be one of them, so a definition writes it last.
#pragma once

#include "evm/memory.h"
#include "evm/system.h"

enum { GAS_PER_EXPONENT_BYTE = 50, GAS_PER_KECCAK_WORD = 6 };

#define COMPUTE(name, expression)                                             \
    ALWAYS_INLINE Word compute_##name(Word a, Word b UNUSED, Word c UNUSED) { \
        return expression;                                                    \
    }

// Returns STATUS_RUNNING, or how the frame ends.
#define PERFORM(name)                                                                         \
    ALWAYS_INLINE Status perform_##name(Vm *vm UNUSED, Frame *frame UNUSED, Word *out UNUSED, \
                                        const Word *const *in UNUSED)

// An opcode that only pushes a value, and notes what kind of value it observed.
#define READ(name, kind, expression)                    \
    PERFORM(name) {                                     \
        if ((kind) != 0) vm->record.observed |= (kind); \
        Word value = expression;                        \
        *out = word_copy(&value);                       \
        return STATUS_RUNNING;                          \
    }

#define FORWARD(name, call) \
    PERFORM(name) {         \
        return call;        \
    }

COMPUTE(ADD, word_add(a, b))
COMPUTE(MUL, word_mul(a, b))
COMPUTE(SUB, word_sub(a, b))
COMPUTE(DIV, word_div(a, b))
COMPUTE(SDIV, word_signed_div(a, b))
COMPUTE(MOD, word_mod(a, b))
COMPUTE(SMOD, word_signed_mod(a, b))
COMPUTE(ADDMOD, word_addmod(a, b, c))
COMPUTE(MULMOD, word_mulmod(a, b, c))
COMPUTE(SIGNEXTEND, word_clamp(a) < 31 ? word_sign_extend(b, 8 * (unsigned)a.limb[0] + 8) : b)
COMPUTE(LT, word_of(word_less(a, b)))
COMPUTE(GT, word_of(word_less(b, a)))
COMPUTE(SLT, word_of(word_signed_less(a, b)))
COMPUTE(SGT, word_of(word_signed_less(b, a)))
COMPUTE(EQ, word_of(word_equal(a, b)))
COMPUTE(ISZERO, word_of(word_is_zero(a)))
COMPUTE(AND, word_and(a, b))
COMPUTE(OR, word_or(a, b))
COMPUTE(XOR, word_xor(a, b))
COMPUTE(NOT, word_not(a))
COMPUTE(BYTE, word_of(word_clamp(a) < WORD_SIZE ? word_shr(b, 248 - 8 * a.limb[0]).limb[0] & 0xff : 0))
COMPUTE(SHL, word_shl(b, word_clamp(a)))
COMPUTE(SHR, word_shr(b, word_clamp(a)))
COMPUTE(SAR, word_sar(b, word_clamp(a)))
COMPUTE(CLZ, word_of(WORD_BITS - word_bit_length(a)))

READ(ADDRESS, 0, frame->message.recipient->address)
READ(ORIGIN, OBSERVED_ORIGIN, vm->origin)
READ(CALLER, 0, frame->message.sender->address)
READ(CALLVALUE, 0, frame->message.value)
READ(CALLDATASIZE, 0, word_of(frame->message.input.size))
READ(CODESIZE, 0, word_of(frame->code->bytes.size))
READ(GASPRICE, OBSERVED_BLOCK, vm->block.gas_price)
READ(RETURNDATASIZE, 0, word_of(frame->returned.size))
READ(BLOCKHASH, OBSERVED_BLOCK | OBSERVED_NUMBER, system_block_hash(vm, *in[0]))
READ(COINBASE, OBSERVED_BLOCK, vm->block.coinbase)
READ(TIMESTAMP, OBSERVED_TIMESTAMP, vm->block.timestamp)
READ(NUMBER, OBSERVED_NUMBER, vm->block.number)
READ(PREVRANDAO, OBSERVED_BLOCK, vm->block.randomness)
READ(GASLIMIT, OBSERVED_BLOCK, word_of(vm->block.gas_limit))
READ(CHAINID, OBSERVED_BLOCK, word_of(vm->block.chain_id))
READ(SELFBALANCE, OBSERVED_BALANCE, frame->message.recipient->balance)
READ(BASEFEE, OBSERVED_BLOCK, vm->block.base_fee)
READ(BLOBHASH, OBSERVED_FLEETING,
     word_clamp(*in[0]) < vm->blob_hashes.count ? vm->blob_hashes.items[in[0]->limb[0]] : word_of(0))
READ(BLOBBASEFEE, OBSERVED_BLOCK, vm->block.blob_base_fee)
READ(MSIZE, 0, word_of(frame->memory_size))
READ(GAS, OBSERVED_FLEETING, word_of(vm_shown_gas(vm, frame)))
READ(TLOAD, OBSERVED_FLEETING, system_transient_slot(vm, frame, in[0])->value)

FORWARD(STOP, STATUS_SUCCESS)
FORWARD(INVALID, STATUS_INVALID)
FORWARD(CALLDATACOPY, memory_copy_in(vm, frame, frame->message.input, in))
FORWARD(CODECOPY, memory_copy_in(vm, frame, frame->code->bytes, in))
FORWARD(SSTORE, system_store(vm, frame, in[0], in[1]))
FORWARD(LOG0, system_log(vm, frame, in, 0))
FORWARD(LOG1, system_log(vm, frame, in, 1))
FORWARD(LOG2, system_log(vm, frame, in, 2))
FORWARD(LOG3, system_log(vm, frame, in, 3))
FORWARD(LOG4, system_log(vm, frame, in, 4))
FORWARD(CREATE, system_create(vm, frame, out, in, OP_CREATE))
FORWARD(CREATE2, system_create(vm, frame, out, in, OP_CREATE2))
FORWARD(CALL, system_CALL(vm, frame, out, in))
FORWARD(CALLCODE, system_CALLCODE(vm, frame, out, in))
FORWARD(DELEGATECALL, system_DELEGATECALL(vm, frame, out, in))
FORWARD(STATICCALL, system_STATICCALL(vm, frame, out, in))
FORWARD(SELFDESTRUCT, system_self_destruct(vm, frame, in[0]))

ALWAYS_INLINE int64_t exponent_gas(Word exponent) {
    return GAS_PER_EXPONENT_BYTE * (int64_t)((word_bit_length(exponent) + 7) / 8);
}

PERFORM(EXP) {
    if (!frame_charge(frame, exponent_gas(*in[1]))) return STATUS_OUT_OF_GAS;
    *out = word_exp(*in[0], *in[1]);
    return STATUS_RUNNING;
}

PERFORM(KECCAK256) {
    Range range;
    if (!memory_claim(vm, frame, &range, in[0], in[1]) ||
        !frame_charge(frame, GAS_PER_KECCAK_WORD * words_in(range.size)))
        return STATUS_OUT_OF_GAS;
    vm->governor.beats_left -= BEATS_PER_HASH; // or a loop that mines would count as a light one
    *out = keccak_memoised(&vm->memo, memory_view(frame, range));
    return STATUS_RUNNING;
}

PERFORM(BALANCE) {
    const Account *account = system_access(vm, frame, in[0]);
    if (!account) return STATUS_OUT_OF_GAS;
    vm->record.observed |= OBSERVED_BALANCE;
    *out = account->balance;
    return STATUS_RUNNING;
}

ALWAYS_INLINE bool input_has_word(const Frame *frame, Word offset) {
    return word_clamp(offset) <= UINT32_MAX && offset.limb[0] + WORD_SIZE <= frame->message.input.size;
}

PERFORM(CALLDATALOAD) {
    Bytes input = frame->message.input;
    if (LIKELY(input_has_word(frame, *in[0])))
        *out = word_load(input.data + in[0]->limb[0]);
    else
        *out = word_at(input, word_clamp(*in[0]));
    return STATUS_RUNNING;
}

PERFORM(EXTCODESIZE) {
    const Account *account = system_access(vm, frame, in[0]);
    if (!account) return STATUS_OUT_OF_GAS;
    uint64_t size = account->code->bytes.size;
    if (!size) vm->record.observed |= OBSERVED_FLEETING; // the hook comes and goes
    if (!size && vm->hooks.absent_code_size) size = vm->hooks.absent_code_size(vm->hooks.context, account);
    *out = word_of(size);
    return STATUS_RUNNING;
}

PERFORM(EXTCODECOPY) {
    const Account *account = system_access(vm, frame, in[0]);
    return account ? memory_copy_in(vm, frame, account->code->bytes, in + 1) : STATUS_OUT_OF_GAS;
}

PERFORM(EXTCODEHASH) {
    const Account *account = system_access(vm, frame, in[0]);
    if (!account) return STATUS_OUT_OF_GAS;
    vm->record.observed |= OBSERVED_BALANCE;
    *out = account_is_empty(account) ? word_of(0) : code_hash(account->code);
    return STATUS_RUNNING;
}

PERFORM(RETURNDATACOPY) {
    uint64_t offset = word_clamp(*in[1]), size = frame->returned.size;
    if (offset > size || word_clamp(*in[2]) > size - offset) return STATUS_BAD_RETURN_DATA;
    return memory_copy_in(vm, frame, frame->returned, in);
}

PERFORM(MLOAD) {
    if (!memory_cover(vm, frame, in[0], WORD_SIZE)) return STATUS_OUT_OF_GAS;
    *out = word_load(frame->memory + in[0]->limb[0]);
    return STATUS_RUNNING;
}

PERFORM(MSTORE) {
    if (!memory_cover(vm, frame, in[0], WORD_SIZE)) return STATUS_OUT_OF_GAS;
    word_store(frame->memory + in[0]->limb[0], *in[1]);
    return STATUS_RUNNING;
}

PERFORM(MSTORE8) {
    if (!memory_cover(vm, frame, in[0], 1)) return STATUS_OUT_OF_GAS;
    frame->memory[in[0]->limb[0]] = (uint8_t)in[1]->limb[0];
    return STATUS_RUNNING;
}

PERFORM(MCOPY) {
    Range to, from;
    if (!memory_claim(vm, frame, &to, in[0], in[2]) || !memory_claim(vm, frame, &from, in[1], in[2]) ||
        !frame_charge(frame, GAS_PER_COPIED_WORD * words_in(to.size)))
        return STATUS_OUT_OF_GAS;
    if (to.size) memmove(frame->memory + to.offset, frame->memory + from.offset, to.size);
    return STATUS_RUNNING;
}

PERFORM(SLOAD) {
    Slot *slot = state_known_slot(&vm->state, frame->message.recipient, in[0], false);
    if (UNLIKELY(!slot || !system_loads_plainly(vm))) return system_load(vm, frame, out, in[0]);
    return system_load_slot(vm, frame, out, slot);
}

PERFORM(TSTORE) {
    if (frame->message.is_static) return STATUS_STATIC_WRITE;
    state_set_slot(&vm->state, system_transient_slot(vm, frame, in[0]), *in[1], 0);
    return STATUS_RUNNING;
}

ALWAYS_INLINE Status halt_with_output(Vm *vm, Frame *frame, const Word *const *in, Status status) {
    Range range;
    if (!memory_claim(vm, frame, &range, in[0], in[1])) return STATUS_OUT_OF_GAS;
    frame->output = memory_view(frame, range);
    return status;
}

FORWARD(RETURN, halt_with_output(vm, frame, in, STATUS_SUCCESS))
FORWARD(REVERT, halt_with_output(vm, frame, in, STATUS_REVERT))

#undef COMPUTE
#undef PERFORM
#undef READ
#undef FORWARD
