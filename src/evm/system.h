// The long halves of the opcodes that reach outside their frame. Only semantics.h uses these.
#pragma once

#include "evm/vm.h"

enum { GAS_COLD_ACCOUNT = 2500, GAS_COLD_SLOT = 2000 }; // on top of the warm price

// The account that an operand names, charged for if it is cold. Null if the gas runs out, or the state is lacking.
ALWAYS_INLINE Account *system_access(Vm *vm, Frame *frame, const Word *operand) {
    Account *account = state_account(&vm->state, word_to_address(*operand));
    return !vm_warm_account(vm, account) || (frame_charge(frame, GAS_COLD_ACCOUNT) && !vm->state.is_lacking) ? account
                                                                                                             : NULL;
}

Status system_call(Vm *vm, Frame *frame, Word *out, const Word *const *in, uint8_t opcode);
Status system_create(Vm *vm, Frame *frame, Word *out, const Word *const *in, uint8_t opcode);
Status system_self_destruct(Vm *vm, Frame *frame, const Word *beneficiary);
Status system_log(Vm *vm, Frame *frame, const Word *const *in, uint32_t topic_count);
Status system_store(Vm *vm, Frame *frame, const Word *key, const Word *value);
Word system_block_hash(const Vm *vm, Word number);

// A slot of transient storage, which reads as zero in each new transaction.
Slot *system_transient_slot(Vm *vm, Frame *frame, const Word *key);
