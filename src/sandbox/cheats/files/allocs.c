// Accounts to and from a file, in the form of a genesis block's "alloc". forge does not ask fs_permissions here.
#include "sandbox/cheats/data/coerce.h"
#include "sandbox/cheats/files/access.h"

// A number, or its digits as a string; zero if it is absent.
static bool read_number(Word *number, const json_t *json) {
    *number = word_of(0);
    if (!json || json_is_null(json)) return true;
    return json_is_string(json) && coerce_unsigned(number, document_spelling(json));
}

// Hexadecimal digits, with or without 0x.
static bool read_digits(Arena *arena, Word *word, const char *text) {
    return text &&
           coerce_unsigned(word,
                           bytes_of_string(string_starts_with(text, "0x") ? text : arena_printf(arena, "0x%s", text)));
}

static bool load_account(const Cheat *cheat, const char *name, const json_t *json) {
    State *state = &cheat->vm->state;
    Bytes address, code;
    Word balance, nonce, key, value;
    const char *digits = json_string_at(json, "code"), *slot;
    if (!bytes_from_hex(cheat_arena(cheat), &address, name) || address.size != ADDRESS_SIZE || !json_is_object(json) ||
        !read_number(&balance, json_at(json, "balance")) || !read_number(&nonce, json_at(json, "nonce")) ||
        !word_fits_64(nonce) || (digits && !bytes_from_hex(cheat_arena(cheat), &code, digits)))
        return false;
    Account *account = state_account(state, word_of_bytes(address));
    vm_warm_account(cheat->vm, account);
    if (digits) state_set_code(state, account, state_intern_code(state, code));
    state_set_balance(state, account, balance);
    state_set_nonce(state, account, nonce.limb[0]);
    const json_t *stored;
    json_object_foreach(json_at(json, "storage"), slot, stored) {
        if (!read_digits(cheat_arena(cheat), &key, slot) ||
            !read_digits(cheat_arena(cheat), &value, json_string_value(stored)))
            return false;
        vm_warm_slot(cheat->vm, state_slot(state, account, key), 0, 0);
        state_set_slot(state, state_slot(state, account, key), value, 0);
    }
    return true;
}

// The file may also be a whole genesis block.
static Status load_allocs(const Cheat *cheat) {
    const char *path = access_path(cheat, cheat_bytes(cheat, 0), ACCESS_ANY), *name;
    if (!path) return STATUS_REVERT;
    if (view_inspect(cheat, path).kind == FILE_ABSENT)
        return cheat_fail(cheat, "allocs file does not exist: %s", cheat_string(cheat, 0));
    const json_t *document = access_read_json(cheat, path), *account;
    if (!document) return STATUS_REVERT;
    const json_t *accounts = json_at(document, "alloc") ? json_at(document, "alloc") : document;
    if (!json_is_object(accounts))
        return cheat_fail(cheat, "failed to parse json file: %s: it is no object", cheat_quoted(cheat, 0));
    json_object_foreach((json_t *)accounts, name, account) {
        if (!load_account(cheat, name, account))
            return cheat_fail(cheat, "failed to parse json file: %s: the account %s is not valid",
                              cheat_quoted(cheat, 0), name);
    }
    return STATUS_SUCCESS;
}

static bool is_left_out(const Cheat *cheat, const Account *account) {
    const Account *suite = cheat->vm->frames[0].message.recipient;
    return account_is_empty(account) || account->native || account == suite ||
           account == cheat->frame->message.sender || word_equal(account->address, cheat->sandbox->actors->deployer);
}

// Gives the account's storage, or null if it is left out.
static json_t *dump_account(const Cheat *cheat, json_t *accounts, const Account *account) {
    if (is_left_out(cheat, account)) return NULL;
    WordText name = word_hex(account->address, 2 * ADDRESS_SIZE);
    if (!json_object_get(accounts, name.text))
        json_object_set_new(accounts, name.text,
                            json_pack("{ss ss ss s{}}", "nonce", word_hex(word_of(account->nonce), 1).text, "balance",
                                      word_hex(account->balance, 1).text, "code",
                                      bytes_to_hex(cheat_arena(cheat), account->code->bytes), "storage"));
    return json_at(json_object_get(accounts, name.text), "storage");
}

static void dump_slot(const Cheat *cheat, json_t *accounts, const Slot *slot) {
    json_t *storage = dump_account(cheat, accounts, slot->account);
    if (storage)
        json_object_set_new(storage, word_hex(slot->key, 2 * WORD_SIZE).text,
                            json_string(word_hex(slot->value, 2 * WORD_SIZE).text));
}

// As in forge, only what the top-level call has used so far.
static Status dump_state(const Cheat *cheat) {
    const char *path = access_path(cheat, cheat_bytes(cheat, 0), ACCESS_ANY), *name;
    if (!path) return STATUS_REVERT;
    const Record *record = &cheat->vm->record;
    json_t *accounts = cheat_hold(cheat, json_object()), *account;
    FOR_EACH (used, &record->accounts) dump_account(cheat, accounts, *used);
    FOR_EACH (used, &record->slots) dump_slot(cheat, accounts, used->slot);
    for (size_t i = record->first_change; i < cheat->vm->state.journal.count; i++) {
        const Change *change = &cheat->vm->state.journal.items[i];
        if (change->kind == CHANGE_SLOT) dump_slot(cheat, accounts, change->slot);
        if (change->kind >= CHANGE_BALANCE) dump_account(cheat, accounts, change->account);
    }
    json_object_foreach(accounts, name, account) {
        document_sort(cheat_arena(cheat), json_at(account, "storage"));
    }
    document_sort(cheat_arena(cheat), accounts);
    Text text = {0};
    document_print(&text, accounts, false);
    bool is_written = access_write(cheat, path, text_bytes(&text), false);
    text_free(&text);
    return is_written ? STATUS_SUCCESS : STATUS_REVERT;
}

const CheatRow ALLOC_CHEATS[] = {
    {"loadAllocs(string)", load_allocs, 0},
    {"dumpState(string)", dump_state, 0},
    {0},
};
