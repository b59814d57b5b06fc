#include "evm/vm.h"

#include "evm/fast/cache.h"
#include "evm/precompiles/precompiles.h"

Vm *vm_new(Fork fork) {
    Vm *vm = NEW(Vm);
    vm->fork = fork;
    vm->memory_limit = DEFAULT_MEMORY_LIMIT;
    vm->governor =
        (Governor){.growth_limit = DEFAULT_MEMORY_LIMIT, .price_limit = DEFAULT_PRICE_LIMIT, .toil_limit = UINT64_MAX};
    vm->feedback.turns_left = INT64_MAX;
    vm->cache = cache_new(CACHE_DEFAULT_CAPACITY);
    state_init(&vm->state);
    keccak_memo_init(&vm->memo);
    return vm;
}

void record_note_wrap(Record *record, uint32_t site) {
    record->observed |= OBSERVED_FLEETING;
    FOR_EACH (known, &record->wraps)
        if (*known == site) return;
    if (record->wraps.count < WRAP_LIMIT) record->wraps.items[record->wraps.count++] = site;
}

void record_free(Record *record) {
    vector_free(&record->calls);
    vector_free(&record->logs);
    vector_free(&record->slots);
    vector_free(&record->accounts);
    arena_free(&record->arena);
}

void vm_free(Vm *vm) {
    if (!vm) return;
    for (size_t i = 0; i < COUNT_OF(vm->frames); i++) {
        free(vm->frames[i].memory);
        free(vm->frames[i].stack);
        arena_free(&vm->frames[i].arena);
    }
    record_free(&vm->record);
    view_table_free(&vm->views);
    keccak_memo_free(&vm->memo);
    feedback_free(&vm->feedback);
    cache_free(vm->cache);
    state_free(&vm->state);
    free(vm);
}

void vm_abandon(Vm *vm, Status reason) {
    Governor *governor = &vm->governor;
    if (!governor->verdict) governor->verdict = reason;
    governor->interruptions += reason == STATUS_INTERRUPTED;
    governor->beats_left = 0;
}

static size_t growth_of(const Vm *vm) {
    return state_clutter(&vm->state) + vm->state.journal.count * sizeof(Change) +
           vm->record.calls.count * sizeof(CallRecord) + vm->record.slots.count * sizeof(SlotAccess);
}

NEVER_INLINE bool vm_poll(Vm *vm, uint64_t toil) {
    Governor *governor = &vm->governor;
    if (governor->verdict) return false;
    governor->toil += toil;
    governor->beats_left = BEATS_PER_POLL;
    bool is_stopped = governor->stop && *governor->stop && governor->toil >= governor->grace;
    if (is_stopped || governor->toil >= governor->toil_limit)
        vm_abandon(vm, STATUS_INTERRUPTED);
    else if (growth_of(vm) > governor->growth_limit)
        vm_abandon(vm, STATUS_TOO_COSTLY);
    return !governor->verdict;
}

bool vm_is_untidy(const Vm *vm) {
    return state_is_cluttered(&vm->state) || cache_is_full(vm->cache);
}

static void forget_translations(Vm *vm) {
    FOR_EACH (code, &vm->state.codes) (*code)->program = NULL;
    cache_clear(vm->cache);
    vm->feedback.branch_ops.count = 0;
}

void vm_rest(Vm *vm) {
    enum { KEPT_SIZE = 8 << 20 };
    if (vm->cache->arena.size > KEPT_SIZE) forget_translations(vm);
}

void vm_tidy(Vm *vm) {
    if (state_is_cluttered(&vm->state)) {
        Word free_place = vm->free_callee ? account_place(vm->free_callee) : word_of(0);
        state_collect(&vm->state);
        view_table_free(&vm->views);
        if (vm->free_callee) vm->free_callee = state_account_at(&vm->state, free_place);
    }
    if (cache_is_full(vm->cache)) forget_translations(vm);
}

NEVER_INLINE bool vm_charges_for(const Vm *vm, const Account *account) {
    if (vm->fork < FORK_BERLIN) return false;
    if (word_equal(account->address, vm->block.coinbase) && vm->fork >= FORK_SHANGHAI) return false;
    return !precompile_at(account->address, vm->fork);
}
