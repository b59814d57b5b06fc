#include "evm/state.h"

enum { FIRST_TABLE_SIZE = 256, CLUTTER_ALLOWANCE = 4 << 20 };

static StateTable table_new(size_t size) {
    return (StateTable){.entries = NEW_ARRAY(void *, size), .mask = size - 1};
}

static uint64_t hash_of_account(const void *account) {
    return ((const Account *)account)->hash;
}

static uint64_t hash_of_address(const void *account) {
    return state_index(((const Account *)account)->address, 0);
}

static uint64_t hash_of_slot(const void *entry) {
    const Slot *slot = entry;
    return state_index(slot->key, slot->account->hash);
}

static void table_insert(StateTable *table, void *entry, uint64_t (*hash_of)(const void *)) {
    if (table->count * 2 > table->mask) {
        StateTable old = *table;
        *table = table_new((old.mask + 1) * 2);
        for (size_t i = 0; i <= old.mask; i++)
            if (old.entries[i]) table_insert(table, old.entries[i], hash_of);
        free(old.entries);
    }
    uint64_t i = hash_of(entry);
    while (table->entries[i & table->mask]) i++;
    table->entries[i & table->mask] = entry;
    table->count++;
}

void state_init(State *state) {
    *state = (State){.accounts = table_new(FIRST_TABLE_SIZE), .slots = table_new(FIRST_TABLE_SIZE)};
    state_change_view(state);
    state->no_code = state_intern_code(state, (Bytes){0});
    state->no_code->pins++;
}

static void free_code(Code *code) {
    arena_free(&code->arena);
    free(code);
}

void state_free(State *state) {
    FOR_EACH (code, &state->codes) free_code(*code);
    vector_free(&state->codes);
    map_free(&state->codes_by_hash);
    vector_free(&state->journal);
    free(state->accounts.entries);
    free(state->slots.entries);
    free(state->visible.entries);
    arena_free(&state->arena);
}

static bool load_account(State *state, Account *account) {
    bool is_loaded = !state->source.load_account || state->source.load_account(state->source.context, account);
    state->is_lacking |= !is_loaded;
    return is_loaded;
}

static bool load_slot(State *state, Slot *slot) {
    bool is_loaded =
        !slot->account->is_remote || slot->is_transient || state->source.load_slot(state->source.context, slot);
    state->is_lacking |= !is_loaded;
    return is_loaded;
}

void state_change_view(State *state) {
    free(state->visible.entries);
    state->visible = table_new(FIRST_TABLE_SIZE);
}

// False if it is a blank, since it could not be loaded.
static bool find_account(State *state, Account **found, Word place) {
    uint64_t hash = word_hash(place);
    for (uint64_t i = hash; (*found = state->accounts.entries[i & state->accounts.mask]); i++)
        if ((*found)->hash == hash && word_equal(account_place(*found), place)) return true;
    *found = arena_take(&state->arena, sizeof **found);
    **found = (Account){
        .address = word_to_address(place), .code = state->no_code, .hash = hash, .partition = place.limb[2] >> 32};
    if (!load_account(state, *found)) return false;
    table_insert(&state->accounts, *found, hash_of_account);
    return true;
}

Account *state_account_at(State *state, Word place) {
    Account *account;
    place.limb[3] = 0;
    find_account(state, &account, place);
    return account;
}

NEVER_INLINE Account *state_add_account(State *state, const Address *address) {
    const StateSource *source = &state->source;
    uint32_t partition = source->partition_of ? source->partition_of(source->context, *address) : 0;
    Account *account;
    if (find_account(state, &account, place_in(partition, *address)))
        table_insert(&state->visible, account, hash_of_address);
    return account;
}

// A slot fills two lines of the processor's cache, if it starts at one.
static Slot *take_slot(State *state) {
    enum { CACHE_LINE = 64 };
    arena_take(&state->arena, -(uintptr_t)state->arena.next % CACHE_LINE);
    return arena_take(&state->arena, sizeof(Slot));
}

Slot *state_add_slot(State *state, Account *account, const Word *key, bool is_transient) {
    Slot *slot = take_slot(state);
    *slot = (Slot){.key = *key, .account = account, .is_transient = is_transient};
    if (load_slot(state, slot)) table_insert(&state->slots, slot, hash_of_slot);
    return slot;
}

// The map's place for these bytes: it holds their code, or null.
static MapValue *code_place(State *state, Bytes bytes) {
    for (uint64_t hash = hash_quickly(bytes.data, bytes.size);; hash++) {
        MapValue *place = map_at(&state->codes_by_hash, hash);
        const Code *code = place->pointer;
        if (!code || bytes_equal(code->bytes, bytes)) return place;
    }
}

static void keep_code(State *state, MapValue *place, Code *code) {
    place->pointer = code;
    state->code_size += sizeof *code + code->arena.size;
    vector_push(&state->codes, code);
}

Code *state_intern_code(State *state, Bytes bytes) {
    if (state->rewriter.rewrite) bytes = state->rewriter.rewrite(state->rewriter.context, bytes);
    MapValue *place = code_place(state, bytes);
    if (place->pointer) return place->pointer;
    Arena arena = {0};
    Code *code = NEW(Code);
    *code = code_analyse(&arena, bytes);
    code->arena = arena;
    keep_code(state, place, code);
    return code;
}

void state_set_balance(State *state, Account *account, Word balance) {
    vector_push(&state->journal, (Change){.kind = CHANGE_BALANCE, .account = account, .old = account->balance});
    account->balance = balance;
}

void state_set_nonce(State *state, Account *account, uint64_t nonce) {
    vector_push(&state->journal, (Change){.kind = CHANGE_NONCE, .account = account, .old = word_of(account->nonce)});
    account->nonce = nonce;
}

void state_set_code(State *state, Account *account, Code *code) {
    vector_push(&state->journal, (Change){.kind = CHANGE_CODE, .account = account, .old_code = account->code});
    account->code = code;
}

void state_transfer(State *state, Account *sender, Account *recipient, Word amount) {
    state_set_balance(state, sender, word_sub(sender->balance, amount));
    state_set_balance(state, recipient, word_add(recipient->balance, amount));
}

void state_rollback(State *state, size_t snapshot) {
    assert(snapshot <= state->journal.count);
    while (state->journal.count > snapshot) {
        const Change *change = &state->journal.items[--state->journal.count];
        switch (change->kind) {
        case CHANGE_SLOT:
        case CHANGE_TRANSIENT:
            change->slot->value = word_copy(&change->old);
            change->slot->writer = change->old_writer;
            break;
        case CHANGE_BALANCE: change->account->balance = change->old; break;
        case CHANGE_NONCE: change->account->nonce = change->old.limb[0]; break;
        case CHANGE_CODE: change->account->code = change->old_code; break;
        }
    }
}

void state_commit(State *state) {
    FOR_EACH (change, &state->journal) {
        if (change->kind == CHANGE_SLOT) {
            Slot *slot = change->slot;
            slot->in_base = slot->account->in_base = true;
            slot->account->has_base_storage |= !word_is_zero(slot->value);
        } else if (change->kind != CHANGE_TRANSIENT) {
            change->account->in_base = true;
            if (change->kind == CHANGE_CODE) change->account->code->pins++;
        }
    }
    state->journal.count = 0;
}

size_t state_clutter(const State *state) {
    size_t size = state->arena.size + state->code_size;
    return size - MIN(size, 2 * state->kept_size);
}

bool state_is_cluttered(const State *state) {
    return state_clutter(state) > CLUTTER_ALLOWANCE;
}

static void collect_codes(State *state) {
    size_t count = state->codes.count;
    state->codes.count = state->code_size = 0;
    map_clear(&state->codes_by_hash);
    for (size_t i = 0; i < count; i++) {
        Code *code = state->codes.items[i];
        if (code->pins)
            keep_code(state, code_place(state, code->bytes), code);
        else
            free_code(code);
    }
}

void state_collect(State *state) {
    assert(!state->journal.count);
    StateTable accounts = state->accounts, slots = state->slots;
    Arena old = state->arena;
    state->arena = (Arena){0};
    state->accounts = table_new(FIRST_TABLE_SIZE);
    state->slots = table_new(FIRST_TABLE_SIZE);
    for (size_t i = 0; i <= accounts.mask; i++) {
        const Account *account = accounts.entries[i];
        if (!account || !account->in_base) continue;
        Account *copy = arena_copy(&state->arena, account, sizeof *account);
        table_insert(&state->accounts, copy, hash_of_account);
    }
    for (size_t i = 0; i <= slots.mask; i++) {
        const Slot *slot = slots.entries[i];
        if (!slot || !slot->in_base) continue;
        Slot *copy = take_slot(state);
        *copy = *slot;
        copy->account = state_account_at(state, account_place(slot->account));
        table_insert(&state->slots, copy, hash_of_slot);
    }
    state_change_view(state);
    free(accounts.entries);
    free(slots.entries);
    arena_free(&old);
    collect_codes(state);
    state->kept_size = state->arena.size + state->code_size;
    state->collections++;
}
