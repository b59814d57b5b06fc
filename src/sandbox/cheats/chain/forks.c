// Forks of real chains. Each is a view (chain/overlay.h) of a partition of its own, and rolling one gives it a new
// partition. The active fork's view is in the block, and all the rest is in maps, so both go back with the state.
#include "chain/mined.h"
#include "evm/inclusion.h"
#include "sandbox/cheats/chain/chain.h"

enum { AND_SELECT = 1, BY_ID = 1 };

static const char FORKS[] = "forks";            // id: SuiteFork, as it was last left
static const char STARTS[] = "fork starts";     // partition: Start
static const char COUNTS[] = "fork counts";     // of forks and of partitions
static const char INHERITED[] = "before forks"; // the addresses of the contracts that every fork starts with

typedef struct SuiteFork {
    Word number, timestamp; // which forge keeps for each fork
    uint64_t view;
} SuiteFork;

typedef struct Start {
    Block block;
    Word transaction; // the state is that just before it; zero if it is the chain's own
} Start;

static Chains *chains_of(const Cheat *cheat) {
    return cheat_project(cheat)->chains;
}

static uint64_t count_of(const Sandbox *sandbox, const char *name) {
    Bytes value;
    return cheat_map_get(sandbox, COUNTS, bytes_of_string(name), &value) ? *(const uint64_t *)value.data : 0;
}

static uint64_t count_another(Sandbox *sandbox, const char *name) {
    uint64_t count = count_of(sandbox, name) + 1;
    cheat_map_set(sandbox, COUNTS, bytes_of_string(name), BYTES_OF(count));
    return count;
}

static uint32_t new_partition(Sandbox *sandbox, Chain *chain) {
    return overlay_partition(&sandbox->overlay, chain, count_another(sandbox, "partitions"));
}

// The chain that the sandbox starts on is fork 0.
static uint64_t fork_count(const Sandbox *sandbox) {
    return count_of(sandbox, "forks") + (sandbox->subject->chain != NULL);
}

static SuiteFork fork_at(const Sandbox *sandbox, int64_t id) {
    const Block *block = &sandbox->vm->block;
    Bytes value;
    bool is_kept = id != overlay_view(&sandbox->overlay).fork && cheat_map_get(sandbox, FORKS, BYTES_OF(id), &value);
    return is_kept ? *(const SuiteFork *)value.data : (SuiteFork){block->number, block->timestamp, block->view};
}

static void keep_fork(Sandbox *sandbox, int64_t id, SuiteFork fork) {
    cheat_map_set(sandbox, FORKS, BYTES_OF(id), BYTES_OF(fork));
}

static View view_of(const Sandbox *sandbox, SuiteFork fork) {
    return sandbox->overlay.views.items[fork.view];
}

static Chain *chain_of(const Sandbox *sandbox, int64_t id) {
    return sandbox->overlay.partitions.items[view_of(sandbox, fork_at(sandbox, id)).partition];
}

static Start start_of(const Sandbox *sandbox, uint32_t partition) {
    Bytes value;
    if (cheat_map_get(sandbox, STARTS, BYTES_OF(partition), &value)) return *(const Start *)value.data;
    return (Start){.block = chain_header(sandbox->overlay.partitions.items[partition])->block};
}

static CarriedAccounts carried_by(View view) {
    CarriedAccounts accounts = {0};
    FOR_EACH (carried, &view) vector_push(&accounts, *carried);
    return accounts;
}

// The number of the view with these accounts in place of its own, which are freed.
static uint64_t number_with(Sandbox *sandbox, View view, CarriedAccounts *accounts) {
    view.items = accounts->items;
    view.count = accounts->count;
    uint64_t number = overlay_number_view(&sandbox->overlay, view);
    vector_free(accounts);
    return number;
}

// A partition that goes with the view's own, for what must not be looked for on the chain.
static uint32_t local_partition(Sandbox *sandbox, View view) {
    return overlay_partition(&sandbox->overlay, NULL, UINT32_MAX + (uint64_t)view.partition);
}

// The contracts that this transaction has made, and that are visible.
static CarriedAccounts new_contracts(Sandbox *sandbox) {
    const Vm *vm = sandbox->vm;
    CarriedAccounts found = {0};
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (change->kind != CHANGE_NONCE || !word_is_zero(change->old) || !change->account->code->bytes.size) continue;
        Carried carried = {change->account->address, change->account->partition};
        if (view_partition_of(overlay_view(&sandbox->overlay), carried.address) == carried.partition)
            persistence_carry(&found, carried);
    }
    return found;
}

// The map has the account that each original is to be copied to. It is freed.
static void copy_accounts(State *state, Map *copies) {
    VECTOR(const Slot *) slots = {0};
    for (size_t i = 0; copies->count && i <= state->slots.mask; i++) {
        const Slot *slot = state->slots.entries[i];
        if (slot && !slot->is_transient && map_find(copies, (uintptr_t)slot->account)) vector_push(&slots, slot);
    }
    FOR_EACH (slot, &slots) {
        Slot *copy = state_slot(state, map_find(copies, (uintptr_t)(*slot)->account)->pointer, (*slot)->key);
        if (!word_equal(copy->value, (*slot)->value)) state_set_slot(state, copy, (*slot)->value, (*slot)->writer);
    }
    vector_free(&slots);
    map_free(copies);
}

// Copies all but its storage, which copy_accounts() does for many at once.
static void begin_copy(State *state, Map *copies, const Account *original, Account *copy) {
    state_set_balance(state, copy, original->balance);
    state_set_nonce(state, copy, original->nonce);
    state_set_code(state, copy, original->code);
    map_at(copies, (uintptr_t)original)->pointer = copy;
}

// Gives the active fork the copies that it does not have yet of the contracts from before any fork.
static void inherit(Sandbox *sandbox, const Survival *survival UNUSED) {
    State *state = &sandbox->vm->state;
    View view = overlay_view(&sandbox->overlay);
    uint32_t local = local_partition(sandbox, view);
    Map copies = {0};
    FOR_EACH (carried, &view) {
        Account *copy = carried->partition == local ? state_account_at(state, place_in(local, carried->address)) : NULL;
        if (copy && !copy->nonce) begin_copy(state, &copies, state_account_at(state, carried->address), copy);
    }
    copy_accounts(state, &copies);
}

// Runs the transactions before this one in its block, unless that has been done. Nothing sees them.
static bool catch_up(const Cheat *cheat, Word transaction, Error *error) {
    Vm *vm = cheat->vm;
    Overlay *overlay = &cheat->sandbox->overlay;
    Account *mark =
        state_account_at(&vm->state, place_in(local_partition(cheat->sandbox, overlay_view(overlay)), word_of(0)));
    if (word_is_zero(transaction) || mark->nonce) return true;
    Mined mined;
    if (!mined_find(cheat_arena(cheat), &mined, chains_of(cheat), overlay_active_chain(overlay), transaction, error))
        return false;
    Hooks hooks = vm->hooks;
    Observer *observer = vm->observer;
    bool was_stepping = vm->stepping, is_valid = true;
    size_t calls = vm->record.calls.count, logs = vm->record.logs.count;
    vm->hooks = (Hooks){.answer = hooks.answer, .block_hash = hooks.block_hash, .context = hooks.context};
    vm->observer = NULL;
    vm->stepping = true;
    for (size_t i = 0; is_valid && i < mined.earlier.count; i++) {
        is_valid = inclusion_check(vm, &mined.earlier.items[i], WAIVE_ALL, error);
        if (is_valid) inclusion_run(vm, &mined.earlier.items[i]);
    }
    vm->hooks = hooks;
    vm->observer = observer;
    vm->stepping = was_stepping;
    vm->record.calls.count = calls;
    vm->record.logs.count = logs;
    state_set_nonce(&vm->state, mark, 1);
    return is_valid || FAIL_WITHIN(error, "an earlier transaction of its block cannot be run");
}

// Makes this the active fork, with the persistent accounts as they are now.
static bool enter(const Cheat *cheat, SuiteFork fork, Error *error) {
    Sandbox *sandbox = cheat->sandbox;
    View view = view_of(sandbox, fork);
    CarriedAccounts accounts = carried_by(view);
    FOR_EACH_ENTRY (entry, sandbox, INHERITED) {
        Address address = *(const Address *)entry.key.data;
        if (view_partition_of(view, address) == view.partition)
            persistence_carry(&accounts, (Carried){address, local_partition(sandbox, view)});
    }
    persistence_carry_all(sandbox, &accounts);
    Start start = start_of(sandbox, view.partition);
    Block before = *cheat_change_block(cheat), block = start.block;
    block.gas_price = before.gas_price;
    block.view = number_with(sandbox, view, &accounts);
    vm_set_block(cheat->vm, &block);
    sandbox->overlay.chain = overlay_active_chain(&sandbox->overlay);
    if (!catch_up(cheat, start.transaction, error)) {
        vm_set_block(cheat->vm, &before);
        return false;
    }
    cheat->vm->block.number = fork.number;
    cheat->vm->block.timestamp = fork.timestamp;
    inherit(sandbox, NULL);
    cheat_survive(cheat, inherit);
    return true;
}

// As under forge, the contracts that were made in the same transaction before the first fork are on every fork.
static bool switch_to(const Cheat *cheat, int64_t id, Error *error) {
    Sandbox *sandbox = cheat->sandbox;
    int64_t active = overlay_view(&sandbox->overlay).fork;
    if (id == active) return true;
    if (active == NO_FORK) {
        CarriedAccounts contracts = new_contracts(sandbox);
        FOR_EACH (contract, &contracts) cheat_map_set(sandbox, INHERITED, BYTES_OF(contract->address), (Bytes){0});
        vector_free(&contracts);
    } else {
        keep_fork(sandbox, active, fork_at(sandbox, active));
    }
    return enter(cheat, fork_at(sandbox, id), error);
}

// Puts the fork at what the cheatcode's last argument names: a block of this chain, or a transaction. Without one, at
// the chain's own block.
static bool place_fork(const Cheat *cheat, int64_t id, Chain *chain, bool is_named, Error *error) {
    Sandbox *sandbox = cheat->sandbox;
    size_t last = cheat_argument_count(cheat) - 1;
    Start start = {0};
    Mined mined;
    if (cheat_type(cheat, last)->kind == ABI_FIXED_BYTES) {
        start.transaction = cheat_word(cheat, last);
        if (!mined_find(cheat_arena(cheat), &mined, chains_of(cheat), chain, start.transaction, error)) return false;
        chain = chains_reopen(chains_of(cheat), chain, mined.header.number - 1, error);
    } else if (is_named) {
        chain = chains_reopen(chains_of(cheat), chain, word_clamp(cheat_word(cheat, last)), error);
    }
    if (!chain) return false;
    start.block = word_is_zero(start.transaction) ? chain_header(chain)->block : mined.header.block;
    View view = {.fork = id, .partition = new_partition(sandbox, chain)};
    if (!word_is_zero(start.transaction)) cheat_map_set(sandbox, STARTS, BYTES_OF(view.partition), BYTES_OF(start));
    // forge keeps the contracts that this transaction has made on a fork that is rolled.
    bool is_active = id == overlay_view(&sandbox->overlay).fork;
    CarriedAccounts accounts = is_active ? new_contracts(sandbox) : (CarriedAccounts){0};
    SuiteFork fork = {start.block.number, start.block.timestamp, number_with(sandbox, view, &accounts)};
    if (is_active) return enter(cheat, fork, error);
    keep_fork(sandbox, id, fork);
    return true;
}

// Whoever changes forks must not be left behind.
static void persist_caller(const Cheat *cheat) {
    persistence_add(cheat->sandbox, cheat->frame->message.sender->address);
}

static Status refuse_in_broadcast(const Cheat *cheat) {
    return cheat_fail(cheat, "cannot select forks during a broadcast");
}

static Status create_fork(const Cheat *cheat) {
    if (cheat->variant == AND_SELECT && pranks_broadcaster(cheat->state)) return refuse_in_broadcast(cheat);
    Sandbox *sandbox = cheat->sandbox;
    persist_caller(cheat);
    Error *error = cheat_fault(cheat);
    bool has_block = cheat_argument_count(cheat) > 1 && cheat_type(cheat, 1)->kind != ABI_FIXED_BYTES;
    const char *url = node_url(cheat, cheat_string(cheat, 0), error);
    if (!url) return cheat_fail_with_fault(cheat);
    ChainRequest request = {url, has_block ? word_clamp(cheat_word(cheat, 1)) : 0, .is_exact = has_block};
    Chain *chain = chains_open(chains_of(cheat), request, error);
    if (!chain) return node_refuse(cheat);
    if (!sandbox->overlay.vm) overlay_attach(&sandbox->overlay, cheat->vm, NULL);
    int64_t id = (int64_t)fork_count(sandbox);
    if (!place_fork(cheat, id, chain, false, error)) return node_refuse(cheat);
    count_another(sandbox, "forks");
    if (cheat->variant == AND_SELECT && !switch_to(cheat, id, error)) return node_refuse(cheat);
    return cheat_return_word(cheat, word_of((uint64_t)id));
}

// The one that the first argument names, or the active one.
static bool find_fork(const Cheat *cheat, int64_t *id, Error *error) {
    *id = overlay_view(&cheat->sandbox->overlay).fork;
    if (cheat->variant != BY_ID) return *id != NO_FORK || FAIL(error, "No fork active");
    *id = (int64_t)cheat_word(cheat, 0).limb[0];
    return word_clamp(cheat_word(cheat, 0)) < fork_count(cheat->sandbox) ||
           FAIL(error, "Requested fork `%s` does not exist", word_decimal(cheat_word(cheat, 0)).text);
}

static Status select_fork(const Cheat *cheat) {
    persist_caller(cheat);
    if (pranks_broadcaster(cheat->state)) return refuse_in_broadcast(cheat);
    Error *error = cheat_fault(cheat);
    int64_t id;
    if (!find_fork(cheat, &id, error))
        return cheat_fail(cheat, "No matching fork found for %s", word_decimal(cheat_word(cheat, 0)).text);
    return switch_to(cheat, id, error) ? STATUS_SUCCESS : node_refuse(cheat);
}

static Status active_fork(const Cheat *cheat) {
    int64_t id = overlay_view(&cheat->sandbox->overlay).fork;
    return id == NO_FORK ? cheat_fail(cheat, "no active fork") : cheat_return_word(cheat, word_of((uint64_t)id));
}

static Status roll_fork(const Cheat *cheat) {
    persist_caller(cheat);
    Error *error = cheat_fault(cheat);
    int64_t id;
    if (!find_fork(cheat, &id, error)) return cheat_fail_with_fault(cheat);
    return place_fork(cheat, id, chain_of(cheat->sandbox, id), true, error) ? STATUS_SUCCESS : node_refuse(cheat);
}

// Runs a mined transaction on a fork, in the block that it was mined in.
static Status transact(const Cheat *cheat) {
    Vm *vm = cheat->vm;
    Error *error = cheat_fault(cheat);
    Block before = vm->block;
    Word hash = cheat_word(cheat, cheat_argument_count(cheat) - 1);
    int64_t id;
    Mined mined;
    if (!find_fork(cheat, &id, error)) return cheat_fail_with_fault(cheat);
    if (!mined_find(cheat_arena(cheat), &mined, chains_of(cheat), chain_of(cheat->sandbox, id), hash, error) ||
        (id != overlay_view(&cheat->sandbox->overlay).fork && !enter(cheat, fork_at(cheat->sandbox, id), error)))
        return node_refuse(cheat);
    mined.header.block.view = vm->block.view;
    vm_set_block(vm, &mined.header.block);
    bool is_valid = inclusion_check(vm, &mined.envelope, WAIVE_ALL, error);
    if (is_valid) inclusion_run(vm, &mined.envelope);
    vm_set_block(vm, &before);
    if (is_valid) return STATUS_SUCCESS;
    error_prefix(error, "backend: failed committing transaction; transaction validation error");
    return cheat_fail_with_fault(cheat);
}

void forks_separate(Sandbox *sandbox, Address address) {
    State *state = &sandbox->vm->state;
    for (int64_t id = 0; id < (int64_t)fork_count(sandbox); id++) {
        const Account *shared = sandbox_account(sandbox, address);
        SuiteFork fork = fork_at(sandbox, id);
        View view = view_of(sandbox, fork);
        if (id == overlay_view(&sandbox->overlay).fork || view_partition_of(view, address) != shared->partition)
            continue;
        uint32_t partition = new_partition(sandbox, sandbox->overlay.partitions.items[shared->partition]);
        Map copies = {0};
        begin_copy(state, &copies, shared, state_account_at(state, place_in(partition, address)));
        copy_accounts(state, &copies);
        CarriedAccounts accounts = carried_by(view);
        persistence_carry(&accounts, (Carried){address, partition});
        fork.view = number_with(sandbox, view, &accounts);
        keep_fork(sandbox, id, fork);
    }
}

const CheatRow FORK_CHEATS[] = {
    {"createFork(string)(uint256)", create_fork, 0},
    {"createFork(string,uint256)(uint256)", create_fork, 0},
    {"createFork(string,bytes32)(uint256)", create_fork, 0},
    {"createSelectFork(string)(uint256)", create_fork, AND_SELECT},
    {"createSelectFork(string,uint256)(uint256)", create_fork, AND_SELECT},
    {"createSelectFork(string,bytes32)(uint256)", create_fork, AND_SELECT},
    {"selectFork(uint256)", select_fork, BY_ID},
    {"activeFork()(uint256)", active_fork, 0},
    {"rollFork(uint256)", roll_fork, 0},
    {"rollFork(bytes32)", roll_fork, 0},
    {"rollFork(uint256,uint256)", roll_fork, BY_ID},
    {"rollFork(uint256,bytes32)", roll_fork, BY_ID},
    {"transact(bytes32)", transact, 0},
    {"transact(uint256,bytes32)", transact, BY_ID},
    {0},
};
