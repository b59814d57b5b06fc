// The input as a signed transaction in hexadecimal, as a suite gives one to a cheatcode.
#include "evm/inclusion.h"
#include "target.h"

void fuzz_one(Arena *arena, Bytes input, Error *error) {
    Bytes raw;
    Envelope envelope;
    if (!bytes_from_hex(arena, &raw, fuzz_take_line(arena, &input)) || !envelope_decode(arena, &envelope, raw, error))
        return;
    Vm *vm = vm_new(FORK_OSAKA);
    vm->block = (Block){.gas_limit = 1 << 20, .chain_id = 1};
    Account *sender = state_account(&vm->state, envelope.content.origin);
    state_set_balance(&vm->state, sender, word_mask(200));
    if (inclusion_check(vm, &envelope, WAIVE_NONCE, error)) {
        inclusion_run(vm, &envelope);
        EXPECT(sender->nonce > 0 && !word_less(word_mask(200), sender->balance));
    }
    vm_free(vm);
}
