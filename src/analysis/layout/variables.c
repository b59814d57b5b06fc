#include "analysis/layout/variables.h"

#include "analysis/layout/layout.h"
#include "analysis/source/ast.h"
#include "evm/keccak.h"

enum {
    CHAIN_LIMIT = 16,     // nested mappings and arrays
    NEAR_BITS = 128,      // a slot that is this near above a hash was derived from it
    SMALL_ARRAY = 16,     // elements
    VISIT_LIMIT = 4096,   // elements tried on the chance that they hold a dynamic array
    DEPTH_LIMIT = 64,     // types within each other
    STEP_LIMIT = 1 << 18, // places visited: a struct of two structs, each of two more, soon has billions
    FIRST_SLOTS = 256,    // tried as the base of an array where there is no layout
};

// A slot on the way to the one that changed. All but the last are at or just above the hash of `key` and the next.
typedef struct HashedSlot {
    Word slot, hash;
    Bytes key;
} HashedSlot;

typedef struct Namer {
    Arena *arena;
    VariableChanges *changes;
    const SlotChange *change;
    AbiNames names;
    HashedSlot chain[CHAIN_LIMIT]; // from the changed slot back to a state variable's
    size_t depth;
    unsigned visits, steps, nesting;
    Text name; // of the place being visited
} Namer;

static bool is_near_above(Word slot, Word start) {
    return word_bit_length(word_sub(slot, start)) <= NEAR_BITS;
}

static const Preimage *origin_of(const Preimages *preimages, Word slot) {
    if (!preimages || word_bit_length(slot) <= NEAR_BITS) return NULL;
    FOR_EACH (preimage, &preimages->list)
        if (preimage->input.size >= WORD_SIZE && is_near_above(slot, preimage->hash)) return preimage;
    return NULL;
}

static void follow_preimages(Namer *namer, const Preimages *preimages) {
    HashedSlot *link = namer->chain;
    link->slot = namer->change->key;
    for (const Preimage *origin;
         link + 1 < namer->chain + CHAIN_LIMIT && (origin = origin_of(preimages, link->slot));) {
        link->hash = origin->hash;
        link->key = (Bytes){origin->input.data, origin->input.size - WORD_SIZE};
        link[1].slot = word_at(origin->input, link->key.size);
        link++;
    }
    namer->depth = (size_t)(link - namer->chain) + 1;
}

static Word hash_of_slot(Word slot) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, slot);
    return keccak((Bytes){bytes, WORD_SIZE});
}

// A scalar is given as the ABI encodes it; a byte string, by its bytes.
static void print_value(Text *text, const StorageType *type, Word word, Bytes bytes, AbiNames names) {
    const char *member = ast_text(json_array_get(type->enumerators, word_clamp(word)), "name");
    if (*member)
        text_add_printable(text, member);
    else
        abi_print_value(text, &(AbiValue){.type = &type->abi, .word = word, .bytes = bytes}, names);
}

// A word of no known type, as what it most likely is.
static void print_word(Text *text, Word word, AbiNames names) {
    unsigned length = word_bit_length(word);
    bool is_named = length && length <= 8 * ADDRESS_SIZE && names.name && names.name(names.context, word);
    if (is_named || (length > 8 * (ADDRESS_SIZE - 2) && length <= 8 * ADDRESS_SIZE))
        abi_print_address(text, word, names);
    else if (length > 8 * ADDRESS_SIZE && word_bit_length(word_not(word)) > 10)
        text_add(text, word_hex(word, 2 * WORD_SIZE).text);
    else
        abi_print_number(text, word);
}

typedef void Printer(Text *text, const StorageType *type, Word contents, AbiNames names);

static void print_untyped(Text *text, UNUSED const StorageType *type, Word contents, AbiNames names) {
    print_word(text, contents, names);
}

static void print_length(Text *text, UNUSED const StorageType *type, Word contents, UNUSED AbiNames names) {
    abi_print_number(text, contents);
}

static void print_scalar(Text *text, const StorageType *type, Word contents, AbiNames names) {
    if (type->abi.kind == ABI_INT) contents = word_sign_extend(contents, type->abi.bits);
    if (type->abi.kind == ABI_FIXED_BYTES) contents = word_shl(contents, WORD_BITS - type->abi.bits);
    print_value(text, type, contents, (Bytes){0}, names);
}

// A short string is in its own slot, above twice its length. A long one leaves only twice its length plus one there.
static void print_string_head(Text *text, const StorageType *type, Word contents, AbiNames names) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, contents);
    if (contents.limb[0] & 1) {
        text_add(text, "(");
        abi_print_number(text, word_shr(contents, 1));
        text_add(text, " bytes)");
    } else {
        print_value(text, type, contents, (Bytes){bytes, MIN(bytes[WORD_SIZE - 1] / 2u, WORD_SIZE - 1u)}, names);
    }
}

static void print_string_part(Text *text, const StorageType *type, Word contents, AbiNames names) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, contents);
    size_t size = WORD_SIZE;
    while (type->abi.kind == ABI_STRING && size && !bytes[size - 1]) size--;
    print_value(text, type, contents, (Bytes){bytes, size}, names);
}

// Adds the place being visited, if its bytes of the slot differ.
static void add_change(Namer *namer, const StorageType *type, unsigned offset, Printer *print) {
    Word mask = word_mask(type ? 8 * type->size : WORD_BITS);
    Word before = word_and(word_shr(namer->change->before, (uint64_t)8 * offset), mask);
    Word after = word_and(word_shr(namer->change->after, (uint64_t)8 * offset), mask);
    if (word_equal(before, after)) return;
    Text old = {0}, new = {0};
    print(&old, type, before, namer->names);
    print(&new, type, after, namer->names);
    vector_push(namer->changes, (VariableChange){arena_string(namer->arena, text_string(&namer->name)),
                                                 text_finish(&old, namer->arena), text_finish(&new, namer->arena)});
}

static void shorten_name(Namer *namer, size_t length) {
    namer->name.length = length;
    if (namer->name.data) namer->name.data[length] = '\0';
}

static void visit(Namer *namer, const StorageType *type, Word slot, unsigned offset);

static void visit_fields(Namer *namer, Layout fields, Word start) {
    size_t length = namer->name.length;
    FOR_EACH (field, &fields) {
        if (length) text_add(&namer->name, ".");
        text_add_printable(&namer->name, field->name);
        visit(namer, field->type, word_add(start, field->slot), field->offset);
        shorten_name(namer, length);
    }
}

// A row of an array is one element, or all that are packed into one slot.
static void visit_row(Namer *namer, const StorageType *array, Word start, Word row) {
    const StorageType *element = array->element;
    size_t length = namer->name.length;
    unsigned per_slot = WORD_SIZE / element->size;
    for (unsigned i = 0; i < per_slot; i++) {
        Word index = word_add(word_mul(row, word_of(per_slot)), word_of(i));
        if (array->kind == STORAGE_FIXED_ARRAY && !word_less(index, array->length)) break;
        text_add(&namer->name, "[");
        abi_print_number(&namer->name, index);
        text_add(&namer->name, "]");
        visit(namer, element, word_add(start, word_mul(row, element->slots)), i * element->size);
        shorten_name(namer, length);
    }
}

static void visit_elements(Namer *namer, const StorageType *array, Word start) {
    bool is_fixed = array->kind == STORAGE_FIXED_ARRAY;
    for (size_t i = 0; i < namer->depth; i++) {
        Word slot = namer->chain[i].slot, distance = word_sub(slot, start);
        if (is_fixed ? !word_less(distance, array->slots) : !is_near_above(slot, start)) continue;
        visit_row(namer, array, start, word_div(distance, array->element->slots));
        return;
    }
    // With a constant index, an optimiser may have folded the hash of an array inside an element.
    if (!is_fixed || array->element->kind == STORAGE_SCALAR) return;
    for (uint64_t i = 0; i < MIN(word_clamp(array->length), SMALL_ARRAY) && namer->visits < VISIT_LIMIT; i++) {
        namer->visits++;
        visit_row(namer, array, start, word_of(i));
    }
}

static void visit_entry(Namer *namer, const StorageType *mapping, Word slot) {
    for (const HashedSlot *link = namer->chain; link + 1 < namer->chain + namer->depth; link++) {
        if (!word_equal(link[1].slot, slot)) continue;
        if (mapping->key->kind != STORAGE_BYTES && link->key.size != WORD_SIZE) continue;
        text_add(&namer->name, "[");
        print_value(&namer->name, mapping->key, word_at(link->key, 0), link->key, namer->names);
        text_add(&namer->name, "]");
        visit(namer, mapping->element, link->hash, 0);
        return;
    }
}

static void visit_string_data(Namer *namer, const StorageType *type, Word start) {
    if (!is_near_above(namer->change->key, start)) return;
    Word from = word_mul(word_sub(namer->change->key, start), word_of(WORD_SIZE));
    text_printf(&namer->name, "[%s:%s]", word_decimal(from).text,
                word_decimal(word_add(from, word_of(WORD_SIZE))).text);
    add_change(namer, type, 0, print_string_part);
}

// Looks for the changed slot in a value of this type. It may lengthen the name.
static void visit(Namer *namer, const StorageType *type, Word slot, unsigned offset) {
    if (namer->nesting == DEPTH_LIMIT || namer->steps == STEP_LIMIT) return;
    namer->steps++;
    namer->nesting++;
    bool is_here = word_equal(slot, namer->change->key);
    switch (type->kind) {
    case STORAGE_SCALAR:
        if (is_here) add_change(namer, type, offset, print_scalar);
        break;
    case STORAGE_BYTES:
        if (is_here)
            add_change(namer, type, 0, print_string_head);
        else
            visit_string_data(namer, type, hash_of_slot(slot));
        break;
    case STORAGE_ARRAY:
        if (is_here) {
            text_add(&namer->name, ".length");
            add_change(namer, type, 0, print_length);
        } else {
            visit_elements(namer, type, hash_of_slot(slot));
        }
        break;
    case STORAGE_FIXED_ARRAY: visit_elements(namer, type, slot); break;
    case STORAGE_MAPPING: visit_entry(namer, type, slot); break;
    case STORAGE_STRUCT: visit_fields(namer, type->members, slot); break;
    }
    namer->nesting--;
}

// ERC-1967 keeps each of a proxy's addresses just below the hash of its name.
static bool name_proxy_slot(Namer *namer) {
    static const char *const names[] = {"eip1967.proxy.implementation", "eip1967.proxy.admin", "eip1967.proxy.beacon"};
    static const StorageType address = {.size = WORD_SIZE, .abi = {.kind = ABI_ADDRESS, .bits = 8 * ADDRESS_SIZE}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!word_equal(word_add(namer->change->key, word_of(1)), keccak(bytes_of_string(names[i])))) continue;
        text_add(&namer->name, names[i]);
        add_change(namer, &address, 0, print_scalar);
        return true;
    }
    return false;
}

static void name_root(Text *name, Word slot) {
    bool is_small = word_bit_length(slot) <= NEAR_BITS;
    for (unsigned base = 0; !is_small && base < FIRST_SLOTS; base++) {
        Word start = hash_of_slot(word_of(base));
        if (!is_near_above(slot, start)) continue;
        text_printf(name, "slot %u[%s]", base, word_decimal(word_sub(slot, start)).text);
        return;
    }
    text_printf(name, "slot %s", is_small ? word_decimal(slot).text : word_hex(slot, 2 * WORD_SIZE).text);
}

// Whether a link may be an array's or a mapping's, and not just any hash that is used as a slot.
static bool is_plausible(const HashedSlot *link) {
    return !link->key.size || link->key.size == WORD_SIZE || word_fits_64(link[1].slot);
}

static void name_by_number(Namer *namer) {
    static const AbiType string = {.kind = ABI_STRING};
    const HashedSlot *link = namer->chain;
    while (link + 1 < namer->chain + namer->depth && is_plausible(link)) link++;
    name_root(&namer->name, link->slot);
    while (link != namer->chain) {
        link--;
        Word distance = word_sub(link->slot, link->hash);
        text_add(&namer->name, "[");
        if (!link->key.size)
            abi_print_number(&namer->name, distance);
        else if (link->key.size == WORD_SIZE)
            print_word(&namer->name, word_load(link->key.data), namer->names);
        else
            abi_print_value(&namer->name, &(AbiValue){.type = &string, .bytes = link->key}, namer->names);
        text_add(&namer->name, "]");
        if (link->key.size && !word_is_zero(distance)) text_printf(&namer->name, "+%s", word_decimal(distance).text);
    }
    add_change(namer, NULL, 0, print_untyped);
}

void variables_describe(Arena *arena, VariableChanges *changes, const Project *project, const SlotChange *change,
                        const Preimages *preimages, AbiNames names) {
    Namer namer = {.arena = arena, .changes = changes, .change = change, .names = names};
    Arena scratch = {0};
    size_t count = changes->count;
    follow_preimages(&namer, preimages);
    if (change->contract) visit_fields(&namer, layout_of(&scratch, project, change->contract), word_of(0));
    if (changes->count == count && !name_proxy_slot(&namer)) name_by_number(&namer);
    text_free(&namer.name);
    arena_free(&scratch);
}
