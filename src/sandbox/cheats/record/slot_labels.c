#include "sandbox/cheats/record/slot_labels.h"

#include <inttypes.h>

#include "base/json.h"
#include "evm/keccak.h"
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/record/mappings.h"

enum { NESTING_LIMIT = 10, CONTENTS_LIMIT = 256 };

typedef struct Describer {
    json_t *object;
    Sandbox *sandbox;
    Arena *arena;
    const json_t *types;
    const StorageAccess *change;
    const AccountAccess *writes;
} Describer;

const json_t *slot_layout_of(Sandbox *sandbox, Address account) {
    const json_t *outputs = json_at(sandbox->subject->project->forge_config, "extra_output");
    const Contract *contract = sandbox_contract_of(sandbox, sandbox_account(sandbox, account)->code);
    for (size_t i = 0; contract && i < json_array_size(outputs); i++)
        if (string_equal(json_string_value(json_array_get(outputs, i)) ?: "", "storageLayout"))
            return lazy_json_tree(contract->storage_layout);
    return NULL;
}

SlotRun slots_of_contents(Word slot, Word head) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, slot);
    uint64_t size = MIN(word_clamp(word_shr(head, 1)), UINT32_MAX);
    return (SlotRun){keccak((Bytes){bytes, sizeof bytes}), head.limb[0] & 1 ? (uint64_t)words_in(size) : 0};
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_at(object, key) ?: "";
}

static Word number_at(const json_t *object, const char *key) {
    Word number;
    return word_parse(&number, text_at(object, key)) ? number : word_of(0);
}

static const json_t *type_at(const Describer *d, const json_t *object, const char *key) {
    return json_object_get(d->types, text_at(object, key));
}

// Null for a struct, a mapping, an enum or a contract.
static const AbiType *abi_type_of(const Describer *d, const json_t *type) {
    Error unknown = {0};
    const AbiType *parsed = abi_type_parse(d->arena, text_at(type, "label"), &unknown);
    error_free(&unknown);
    return parsed;
}

static json_t *text_of(const Describer *d, const AbiValue *value) {
    Text text = {0};
    if (value->type->kind == ABI_FIXED_BYTES)
        text_add(&text, word_hex(word_shr(value->word, WORD_BITS - value->type->bits), value->type->bits / 4).text);
    else
        cheat_print_value(&text, value);
    return json_string(text_finish(&text, d->arena)) ?: json_string("");
}

static void add_decoded(const Describer *d, json_t *object, AbiValue before, AbiValue after) {
    json_object_set_new(object, "decoded",
                        json_pack("{so so}", "previousValue", text_of(d, &before), "newValue", text_of(d, &after)));
}

static void add_place(json_t *object, const char *label, const json_t *type, const json_t *offset, Word slot) {
    json_object_update_new(object, json_pack("{ss ss sI ss}", "label", label, "type", text_at(type, "label"), "offset",
                                             json_integer_value(offset), "slot", word_decimal(slot).text));
}

// The value of a slot before or after the writes beside the change. False if none of them is to it.
static bool written_value(const Describer *d, Word *value, Word slot, bool is_after) {
    bool found = false;
    FOR_EACH (write, &d->writes->storage) {
        if (!write->is_write || !word_equal(write->slot, slot)) continue;
        *value = is_after ? write->after : write->before;
        found = true;
    }
    return found;
}

// Lists the slots of a long one among the object's members.
static AbiValue byte_string(const Describer *d, const AbiType *type, bool is_after) {
    Word head = {0}, word = {0};
    written_value(d, &head, d->change->slot, is_after);
    SlotRun contents = slots_of_contents(d->change->slot, head);
    uint8_t *data = arena_alloc(d->arena, (size_t)(CONTENTS_LIMIT + 1) * WORD_SIZE);
    word_store(data, head);
    size_t size = contents.count ? 0 : MIN((head.limb[0] & UINT8_MAX) / 2, WORD_SIZE);
    json_t *members = contents.count ? json_array() : NULL;
    for (uint64_t i = 0; i < MIN(contents.count, CONTENTS_LIMIT); i++) {
        Word slot = word_add(contents.first, word_of(i));
        json_array_append_new(
            members, json_pack("{ss ss si ss}", "label",
                               arena_printf(d->arena, "%s[%" PRIu64 "]", text_at(d->object, "label"), i), "type",
                               text_at(d->object, "type"), "offset", 0, "slot", word_decimal(slot).text));
        if (!written_value(d, &word, slot, is_after)) continue;
        word_store(data + size, word);
        size += MIN(WORD_SIZE, word_clamp(word_shr(head, 1)) - size);
    }
    if (members) json_object_set_new(d->object, "members", members);
    return (AbiValue){type, .bytes = {data, size}};
}

// Completes the object for a slot that holds this type, or is one element of it.
static const char *finish(const Describer *d, const AbiType *type) {
    const AbiType *element = type;
    while (element->kind == ABI_FIXED_ARRAY) element = element->items;
    if (abi_is_byte_string(element)) {
        AbiValue before = byte_string(d, element, false);
        add_decoded(d, d->object, before, byte_string(d, element, true));
    } else if (abi_is_scalar(element)) {
        add_decoded(d, d->object, (AbiValue){element, .word = d->change->before},
                    (AbiValue){element, .word = d->change->after});
    }
    return type->canonical;
}

static const char *describe_value(const Describer *d, const char *label, const json_t *type, const json_t *offset) {
    const AbiType *parsed = abi_type_of(d, type);
    if (!parsed) return NULL;
    add_place(d->object, label, type, offset, d->change->slot);
    return finish(d, parsed);
}

static const char *describe_packed_struct(const Describer *d, const char *label, const json_t *type) {
    add_place(d->object, label, type, NULL, d->change->slot);
    json_t *members = json_array();
    size_t i;
    const json_t *member;
    json_array_foreach(json_at(type, "members"), i, member) {
        const json_t *member_type = type_at(d, member, "type"), *offset = json_at(member, "offset");
        const AbiType *parsed = abi_type_of(d, member_type);
        if (!parsed) continue;
        json_t *object = json_object();
        add_place(object, text_at(member, "label"), member_type, offset, d->change->slot);
        json_array_append_new(members, object);
        if (!abi_is_scalar(parsed)) continue;
        Word mask = word_mask(MAX(parsed->bits, 8));
        uint64_t shift = 8 * (uint64_t)json_integer_value(offset);
        add_decoded(d, object, (AbiValue){parsed, .word = word_and(word_shr(d->change->before, shift), mask)},
                    (AbiValue){parsed, .word = word_and(word_shr(d->change->after, shift), mask)});
    }
    json_object_set_new(d->object, "members", members);
    return text_at(type, "label") + strlen("struct ");
}

static const char *describe_struct(const Describer *d, const char *label, const json_t *type, Word start,
                                   unsigned depth) {
    if (word_equal(start, d->change->slot) && word_clamp(number_at(type, "numberOfBytes")) == WORD_SIZE)
        return describe_packed_struct(d, label, type);
    size_t i;
    const json_t *member;
    json_array_foreach(json_at(type, "members"), i, member) {
        const json_t *member_type = type_at(d, member, "type");
        const char *inner = arena_printf(d->arena, "%s.%s", label, text_at(member, "label")), *found = NULL;
        Word slot = word_add(start, number_at(member, "slot"));
        if (json_at(member_type, "members") && depth < NESTING_LIMIT)
            found = describe_struct(d, inner, member_type, slot, depth + 1);
        if (found) return found;
        if (word_equal(slot, d->change->slot)) return describe_value(d, inner, member_type, json_at(member, "offset"));
    }
    return NULL;
}

// forge numbers an array's slots, not its elements.
static const char *describe_array(const Describer *d, const json_t *variable, const json_t *type,
                                  const AbiType *array) {
    uint64_t index = word_clamp(word_sub(d->change->slot, number_at(variable, "slot")));
    if (index >= word_clamp(number_at(type, "numberOfBytes")) / WORD_SIZE) return NULL;
    const char *name = text_at(variable, "label");
    uint64_t width = array->items->kind == ABI_FIXED_ARRAY ? array->items->count : 0;
    return describe_value(
        d,
        width ? arena_printf(d->arena, "%s[%" PRIu64 "][%" PRIu64 "]", name, index / width, index % width)
              : arena_printf(d->arena, "%s[%" PRIu64 "]", name, index),
        type, NULL);
}

static const char *describe_entry(const Describer *d, const json_t *variable, const json_t *type) {
    Word keys[NESTING_LIMIT], slot = d->change->slot;
    size_t count = 0;
    do {
        const Preimage *preimage = mappings_preimage(d->sandbox, d->change->account, slot);
        if (!preimage || count == NESTING_LIMIT) return NULL;
        keys[count++] = preimage->key;
        slot = preimage->parent;
    } while (!word_equal(slot, number_at(variable, "slot")));
    const char *label = text_at(variable, "label");
    const json_t *inner = type;
    json_t *shown = json_array();
    for (; count--; inner = type_at(d, inner, "value")) {
        const AbiType *key_type = abi_type_of(d, type_at(d, inner, "key"));
        json_t *key = key_type && abi_is_scalar(key_type) ? text_of(d, &(AbiValue){key_type, .word = keys[count]})
                                                          : json_string(word_hex(keys[count], 2 * WORD_SIZE).text);
        label = arena_printf(d->arena, "%s[%s]", label, json_string_value(key));
        json_array_append_new(shown, key);
    }
    add_place(d->object, label, type, NULL, d->change->slot);
    const AbiType *value = abi_type_of(d, inner);
    const char *name = value ? finish(d, value) : "bytes";
    bool is_single = json_array_size(shown) == 1;
    json_object_set(d->object, is_single ? "key" : "keys", is_single ? json_array_get(shown, 0) : shown);
    json_decref(shown);
    return name;
}

static const char *describe_contents(const Describer *d, const json_t *variable, const json_t *type) {
    static const AbiType word = {ABI_FIXED_BYTES, WORD_BITS, .canonical = "bytes32"};
    Word head, start = number_at(variable, "slot");
    if (!written_value(d, &head, start, true)) return NULL;
    SlotRun contents = slots_of_contents(start, head);
    uint64_t index = word_clamp(word_sub(d->change->slot, contents.first));
    if (index >= contents.count) return NULL;
    add_place(d->object, arena_printf(d->arena, "%s[%" PRIu64 "]", text_at(variable, "label"), index), type, NULL,
              d->change->slot);
    return finish(d, &word);
}

static const char *describe_in(const Describer *d, const json_t *variable) {
    const json_t *type = type_at(d, variable, "type");
    const char *label = text_at(variable, "label"), *encoding = text_at(type, "encoding");
    const AbiType *parsed = abi_type_of(d, type);
    Word start = number_at(variable, "slot");
    if (parsed && parsed->kind == ABI_FIXED_ARRAY) return describe_array(d, variable, type, parsed);
    if (parsed && word_equal(start, d->change->slot))
        return describe_value(d, label, type, json_at(variable, "offset"));
    if (json_at(type, "members")) return describe_struct(d, label, type, start, 0);
    if (string_equal(encoding, "mapping")) return describe_entry(d, variable, type);
    return string_equal(encoding, "bytes") ? describe_contents(d, variable, type) : NULL;
}

const char *slot_describe(json_t *object, Sandbox *sandbox, Arena *arena, const StorageAccess *change,
                          const AccountAccess *writes) {
    const json_t *layout = slot_layout_of(sandbox, change->account), *variables = json_at(layout, "storage");
    Describer d = {object, sandbox, arena, json_at(layout, "types"), change, writes};
    const char *type = NULL;
    for (size_t i = 0; !type && i < json_array_size(variables); i++)
        type = describe_in(&d, json_array_get(variables, i));
    return type;
}
