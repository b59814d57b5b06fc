// The long halves of the opcodes that reach outside their frame. Only the definitions of ops use these.
#pragma once

#include "evm/memory.h"

enum { GAS_WARM = 100, GAS_NEW_ACCOUNT = 25000 };
enum { GAS_COLD_ACCOUNT = 2500, GAS_COLD_SLOT = 2000 }; // on top of the warm price

// The account that an operand names, charged for if it is cold. Null if the gas runs out, or the state is lacking.
ALWAYS_INLINE Account *system_access(Vm *vm, Frame *frame, const Word *operand) {
    Account *account = state_account(&vm->state, word_to_address(*operand));
    if (UNLIKELY(vm->views.open)) view_table_note_account(&vm->views, account);
    return !vm_warm_account(vm, account) || (frame_charge(frame, GAS_COLD_ACCOUNT) && !vm->state.is_lacking) ? account
                                                                                                             : NULL;
}

// An SLOAD is system_load(). While this holds, it is only system_load_slot() for a slot that is known. That calls
// nothing, so it has few registers to save.
ALWAYS_INLINE bool system_loads_plainly(const Vm *vm) {
    return !((uintptr_t)vm->hooks.storage_accessed | vm->views.open) && !vector_is_full(&vm->record.slots);
}

ALWAYS_INLINE Status system_load_slot(Vm *vm, Frame *frame, Word *out, Slot *slot) {
    bool was_cold = vm_warm_slot(vm, slot, code_site(frame->code, frame->pc), slot->writer);
    *out = word_copy(&slot->value);
    return !was_cold || UNLIKELY(vm->fork < FORK_BERLIN) || frame_charge(frame, GAS_COLD_SLOT) ? STATUS_RUNNING
                                                                                               : STATUS_OUT_OF_GAS;
}

Status system_load(Vm *vm, Frame *frame, Word *out, const Word *key);

Status system_CALL(Vm *vm, Frame *frame, Word *out, const Word *const *in);
Status system_CALLCODE(Vm *vm, Frame *frame, Word *out, const Word *const *in);
Status system_DELEGATECALL(Vm *vm, Frame *frame, Word *out, const Word *const *in);
Status system_STATICCALL(Vm *vm, Frame *frame, Word *out, const Word *const *in);

// The same, for a call that passes on all its gas and no ether, and whose memory is paid for. The limbs of `ranges` are
// the offset and size of its input, and of its output.
Status system_plain_CALL(Vm *vm, Frame *frame, Word *out, const Word *target, const Word *ranges);
Status system_plain_DELEGATECALL(Vm *vm, Frame *frame, Word *out, const Word *target, const Word *ranges);
Status system_plain_STATICCALL(Vm *vm, Frame *frame, Word *out, const Word *target, const Word *ranges);

Status system_create(Vm *vm, Frame *frame, Word *out, const Word *const *in, uint8_t opcode);
Status system_self_destruct(Vm *vm, Frame *frame, const Word *beneficiary);
Status system_log(Vm *vm, Frame *frame, const Word *const *in, uint32_t topic_count);
Status system_store(Vm *vm, Frame *frame, const Word *key, const Word *value);
Word system_block_hash(const Vm *vm, Word number);

// A slot of transient storage, which reads as zero in each new transaction.
Slot *system_transient_slot(Vm *vm, Frame *frame, const Word *key);
