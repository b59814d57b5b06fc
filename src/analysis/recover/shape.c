#include "analysis/recover/shape.h"

#include "abi/interface.h"

enum {
    DEPTH_LIMIT = 8,
    FIELD_LIMIT = 512, // of all the tuples in one function's arguments
    STRIDE_LIMIT = 32 * WORD_SIZE,
};

static bool is_word_boundary(uint64_t position) {
    return position % WORD_SIZE == SELECTOR_SIZE && position / WORD_SIZE <= FIELD_LIMIT;
}

uint16_t shape_slot(CalldataShape *shape, uint16_t parent, uint64_t position) {
    if (!is_word_boundary(position) || shape->slots[parent].depth == DEPTH_LIMIT) return 0;
    uint16_t *link = &shape->slots[parent].child;
    while (*link && shape->slots[*link].position != position) link = &shape->slots[*link].sibling;
    if (!*link && shape->count < SHAPE_SLOT_LIMIT) {
        *link = shape->count++;
        shape->slots[*link] =
            (ShapeSlot){.parent = parent, .depth = shape->slots[parent].depth + 1, .position = (uint32_t)position};
    }
    return *link;
}

void shape_note_end(CalldataShape *shape, uint16_t parent, uint64_t end) {
    if (is_word_boundary(end)) shape->slots[parent].end = MAX(shape->slots[parent].end, (uint32_t)end);
}

void shape_note_stride(CalldataShape *shape, uint16_t index, uint64_t stride) {
    ShapeSlot *slot = &shape->slots[index];
    if (stride != 1 && (stride % WORD_SIZE || stride > STRIDE_LIMIT)) return;
    // A tuple's size is checked before its first field is read. An array of structs counts pointers to them first.
    bool is_settled = slot->stride ? slot->stride == 1 : shape->slots[slot->parent].end;
    if (!is_settled) slot->stride = MAX(slot->stride, (uint32_t)stride);
}

void shape_note_kind(CalldataShape *shape, uint16_t index, AbiKind kind, unsigned bits) {
    ShapeSlot *slot = &shape->slots[index];
    if (slot->bits) return;
    slot->kind = kind;
    slot->bits = bits;
}

typedef struct Speller {
    const ShapeSlot *slots;
    bool is_v2;
    Text text;
    uint32_t fields_left;
} Speller;

// The child that says most about this position, or about the same field of any later item. Null if none was read.
static const ShapeSlot *child_at(const Speller *speller, const ShapeSlot *parent, uint32_t position, uint32_t stride) {
    const ShapeSlot *found = NULL;
    for (uint16_t i = parent->child; i; i = speller->slots[i].sibling) {
        const ShapeSlot *slot = &speller->slots[i];
        if (slot->position < position || (slot->position - position) % stride) continue;
        if (!found || (!found->child && !found->bits)) found = slot;
    }
    return found;
}

static uint32_t head_words(const Speller *speller, const ShapeSlot *parent, uint32_t start) {
    uint32_t end = MAX(parent->end, start);
    for (uint16_t i = parent->child; i; i = speller->slots[i].sibling)
        end = MAX(end, speller->slots[i].position + WORD_SIZE);
    return (end - start) / WORD_SIZE;
}

static void spell(Speller *speller, const ShapeSlot *slot, uint32_t start);

static void spell_tuple(Speller *speller, const ShapeSlot *parent, uint32_t start, uint32_t count, uint32_t stride) {
    count = MIN(count, speller->fields_left);
    speller->fields_left -= count;
    text_add(&speller->text, "(");
    for (uint32_t i = 0; i < count; i++) {
        if (i) text_add(&speller->text, ",");
        spell(speller, child_at(speller, parent, start + i * WORD_SIZE, stride), start);
    }
    text_add(&speller->text, count || parent == speller->slots ? ")" : "uint256)");
}

static void spell_dynamic(Speller *speller, const ShapeSlot *slot, uint32_t start) {
    const ShapeSlot *first = child_at(speller, slot, start, UINT32_MAX);
    bool may_be_length = first && !first->child;
    uint32_t stride = may_be_length ? first->stride : 0, words = head_words(speller, slot, start);
    uint32_t items = start + WORD_SIZE;
    if (!stride && words > 1 && !speller->is_v2) stride = WORD_SIZE; // v1 may only compare an array's length
    if (stride == WORD_SIZE)
        spell(speller, child_at(speller, slot, items, stride), items);
    else if (stride > WORD_SIZE)
        spell_tuple(speller, slot, items, stride / WORD_SIZE, stride);
    else if (stride || (may_be_length && words == 1))
        text_add(&speller->text, "bytes");
    else
        spell_tuple(speller, slot, start, words, UINT32_MAX);
    if (stride >= WORD_SIZE) text_add(&speller->text, "[]");
}

// `start` is the position that the slot counts from, if it is an offset.
static void spell(Speller *speller, const ShapeSlot *slot, uint32_t start) {
    if (slot && slot->child)
        spell_dynamic(speller, slot, start);
    else if (!slot || !slot->bits)
        text_add(&speller->text, "uint256");
    else if (slot->kind == ABI_ADDRESS || slot->kind == ABI_BOOL)
        text_add(&speller->text, slot->kind == ABI_BOOL ? "bool" : "address");
    else if (slot->kind == ABI_FIXED_BYTES)
        text_printf(&speller->text, "bytes%u", slot->bits / 8);
    else
        text_printf(&speller->text, "%s%u", slot->kind == ABI_INT ? "int" : "uint", slot->bits);
}

const AbiType *shape_type(Arena *arena, const CalldataShape *shape) {
    Speller speller = {.slots = shape->slots, .is_v2 = shape->is_v2, .fields_left = FIELD_LIMIT};
    const ShapeSlot *root = &shape->slots[SHAPE_ROOT];
    spell_tuple(&speller, root, SELECTOR_SIZE, head_words(&speller, root, SELECTOR_SIZE), UINT32_MAX);
    Error error = {0};
    const AbiType *type = abi_type_parse(arena, text_string(&speller.text), &error);
    assert(type);
    text_free(&speller.text);
    return type;
}
