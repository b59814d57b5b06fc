// What the recorded accesses have changed in all, as text or as JSON; and where a variable is stored.
#include <strings.h>

#include "base/json.h"
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/labels.h"
#include "sandbox/cheats/record/slot_labels.h"

enum { AS_JSON = 1, SLOT_LIMIT = 1 << 16 };

typedef enum Part { PART_BALANCE, PART_NONCE, PART_SLOT } Part;

typedef struct Difference {
    StorageAccess change; // a balance or a nonce has no slot
    Part part;
    const AccountAccess *access; // the latest that changed it
} Difference;

typedef VECTOR(Difference) Differences;

static int by_place(const void *a, const void *b) {
    const Difference *left = a, *right = b;
    return word_compare(left->change.account, right->change.account)
               ?: (int)left->part - (int)right->part ?: word_compare(left->change.slot, right->change.slot);
}

static void note(Differences *differences, Map *places, Difference new) {
    if (new.part != PART_SLOT && word_equal(new.change.before, new.change.after)) return;
    MapValue *index = map_at(places, hash_mix(word_hash(new.change.account) + new.part, word_hash(new.change.slot)));
    assert(index->number <= differences->count);
    if (index->number) {
        new.change.before = differences->items[index->number - 1].change.before;
        differences->items[index->number - 1] = new;
    } else {
        vector_push(differences, new);
        index->number = differences->count;
    }
}

static Differences differences_of(const AccountAccesses *accesses) {
    Differences differences = {0};
    Map places = {0};
    FOR_EACH (access, accesses) {
        StorageAccess own = {access->account, .before = access->old_balance, .after = access->new_balance};
        note(&differences, &places, (Difference){own, PART_BALANCE, access});
        own.before = word_of(access->old_nonce);
        own.after = word_of(access->new_nonce);
        note(&differences, &places, (Difference){own, PART_NONCE, access});
        FOR_EACH (used, &access->storage)
            if (used->is_write && !access->is_undone)
                note(&differences, &places, (Difference){*used, PART_SLOT, access});
    }
    map_free(&places);
    SORT(&differences, by_place);
    return differences;
}

static json_t *begin_account(const Cheat *cheat, Text *text, json_t *accounts, Address address) {
    const Contract *contract = sandbox_contract_of(cheat->sandbox, sandbox_account(cheat->sandbox, address)->code);
    const char *label = cheats_label(cheat->sandbox, address);
    const char *name =
        contract ? arena_printf(&cheat->frame->arena, "%s:%s", contract->source_name, contract->name) : NULL;
    text_printf(text, "%s%s\n", text->length ? "\n" : "", abi_checksummed(address).text);
    if (label) text_printf(text, "label: %s\n", label);
    if (name) text_printf(text, "contract: %s\n", name);
    json_t *account =
        json_pack("{ss? ss? sn sn s{}}", "label", label, "contract", name, "balanceDiff", "nonceDiff", "stateDiff");
    json_object_set_new(accounts, word_hex(address, 2 * ADDRESS_SIZE).text, account);
    return account;
}

static void add_slot(const Cheat *cheat, Text *text, json_t *slots, const Difference *difference) {
    const StorageAccess *change = &difference->change;
    WordText slot = word_hex(change->slot, 2 * WORD_SIZE);
    json_t *object = json_pack("{ss ss}", "previousValue", word_hex(change->before, 2 * WORD_SIZE).text, "newValue",
                               word_hex(change->after, 2 * WORD_SIZE).text);
    const char *type = slot_describe(object, cheat->sandbox, &cheat->frame->arena, change, difference->access);
    text_printf(text, "%s@ %s", json_object_size(slots) ? "" : "- state diff:\n", slot.text);
    if (type) text_printf(text, " (%s, %s)", json_string_at(object, "label"), type);
    const json_t *values = json_at(object, "decoded") ?: object;
    text_printf(text, ": %s → %s\n", json_string_at(values, "previousValue"), json_string_at(values, "newValue"));
    json_object_set_new(slots, slot.text, object);
}

static json_t *json_of_amount(Part part, Word amount) {
    return part == PART_BALANCE ? json_string(word_hex(amount, 1).text) : json_integer((json_int_t)amount.limb[0]);
}

static void add_amount(Text *text, json_t *account, const Difference *difference) {
    Word before = difference->change.before, after = difference->change.after;
    bool is_balance = difference->part == PART_BALANCE;
    if (!word_equal(before, after))
        text_printf(text, "- %s diff: %s → %s\n", is_balance ? "balance" : "nonce", word_decimal(before).text,
                    word_decimal(after).text);
    json_object_set_new(account, is_balance ? "balanceDiff" : "nonceDiff",
                        json_pack("{so so}", "previousValue", json_of_amount(difference->part, before), "newValue",
                                  json_of_amount(difference->part, after)));
}

static Status get_state_diff(const Cheat *cheat) {
    AccountAccesses accesses = accesses_list(cheat->sandbox);
    Differences differences = differences_of(&accesses);
    Text *text = cheat_scratch(cheat->state);
    json_t *accounts = json_object(), *account = NULL;
    FOR_EACH (difference, &differences) {
        if (!account || !word_equal(difference->change.account, difference[-1].change.account))
            account = begin_account(cheat, text, accounts, difference->change.account);
        if (difference->part == PART_SLOT)
            add_slot(cheat, text, json_at(account, "stateDiff"), difference);
        else
            add_amount(text, account, difference);
    }
    if (account) text_add(text, "\n");
    char *json = memory_checked(json_dumps(accounts, JSON_COMPACT));
    Status status = cheat_return_bytes(cheat, cheat->variant == AS_JSON ? bytes_of_string(json) : text_bytes(text));
    free(json);
    json_decref(accounts);
    vector_free(&differences);
    accesses_free(&accesses);
    return status;
}

static Status return_slots(const Cheat *cheat, const json_t *variable, const json_t *type) {
    const char *encoding = json_string_at(type, "encoding") ?: "";
    Word slot, size;
    if (string_equal(encoding, "mapping") || string_equal(encoding, "dynamic_array") ||
        !word_parse(&slot, json_string_at(variable, "slot") ?: "") ||
        !word_parse(&size, json_string_at(type, "numberOfBytes") ?: ""))
        return cheat_fail(cheat, "cannot get storage slots for variables with mapping or dynamic array types");
    SlotRun rest = string_equal(encoding, "bytes")
                       ? slots_of_contents(slot, state_slot(&cheat->vm->state, cheat_account(cheat, 0), slot)->value)
                       : (SlotRun){word_add(slot, word_of(1)), (word_clamp(size) - 1) / WORD_SIZE};
    if (rest.count > SLOT_LIMIT) return cheat_fail(cheat, "the variable has more than %d slots", SLOT_LIMIT);
    AbiValue slots = cheat_list(cheat, 1 + rest.count);
    slots.items[slots.count++].word = slot;
    for (uint64_t i = 0; i < rest.count; i++) slots.items[slots.count++].word = word_add(rest.first, word_of(i));
    return cheat_return(cheat, &slots);
}

static Status get_storage_slots(const Cheat *cheat) {
    const json_t *layout = slot_layout_of(cheat->sandbox, cheat_address(cheat, 0)), *variable;
    if (!layout)
        return cheat_fail(cheat,
                          "Storage layout not available for contract at %s. Try compiling contracts with "
                          "`--extra-output storageLayout`",
                          abi_checksummed(cheat_address(cheat, 0)).text);
    const char *name = cheat_string(cheat, 1);
    size_t i;
    json_array_foreach(json_at(layout, "storage"), i, variable) {
        if (strcasecmp(json_string_at(variable, "label") ?: "", name) == 0)
            return return_slots(cheat, variable,
                                json_object_get(json_at(layout, "types"), json_string_at(variable, "type")));
    }
    return cheat_fail(cheat, "variable '%s' not found in storage layout", name);
}

const CheatRow STATE_DIFF_CHEATS[] = {
    {"getStateDiff()(string)", get_state_diff, 0},
    {"getStateDiffJson()(string)", get_state_diff, AS_JSON},
    {"getStorageSlots(address,string)(uint256[])", get_storage_slots, 0},
    {0},
};
