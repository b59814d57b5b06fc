// Layouts: where merged code expects each word of the stack. A layout keeps what the paths that merge have in common,
// such as a constant, or a register that two positions share, so that most of them have little to move.
#include "evm/fast/translator.h"

enum { INDEX_BITS = 48 }; // a counter or an offset has room to grow within these, and still be narrow

// The first position that holds the same as this one, in both stacks.
static uint32_t first_twin(const Value *a, const Value *b, uint32_t position) {
    uint32_t first = 0;
    while (a[first].place != a[position].place || b[first].place != b[position].place) first++;
    return first;
}

bool layout_fits(const Translator *t, const Value *layout) {
    for (uint32_t i = 0; i < t->at.height; i++) {
        Value value = t->stack[i];
        Place expected = value_is_constant(layout[i]) ? layout[i].place : t->stack[first_twin(layout, layout, i)].place;
        if (value.place != expected || value.bits > layout[i].bits) return false;
    }
    return true;
}

// The width to allow for at a position where these two have arrived.
static uint16_t common_bits(Value a, Value b) {
    uint16_t most = MAX(a.bits, b.bits);
    bool is_settled = (a.kind == VALUE_REGISTER && a.bits == most && (b.bits == most || value_is_constant(b))) ||
                      (b.kind == VALUE_REGISTER && b.bits == most && value_is_constant(a));
    return most <= INDEX_BITS && most > 1 ? INDEX_BITS : is_settled || most <= 1 ? most : WORD_BITS;
}

static bool has_room(Place place, unsigned bits) {
    return bits <= NARROW_BITS || !register_is_narrow(place);
}

void layout_with(Translator *t, Value *layout, const Value *other) {
    const Value *stack = t->stack;
    Registers taken = {0};
    for (uint32_t i = 0; i < t->at.height; i++) {
        Value value = stack[i];
        bool stays = value.kind == VALUE_LABEL || (other && value_is_constant(value) && value.place == other[i].place);
        uint16_t bits = other ? common_bits(value, other[i]) : WORD_BITS;
        layout[i] = stays ? value : (Value){0, bits, VALUE_REGISTER, value.is_arithmetic};
        if (value.kind == VALUE_REGISTER && has_room(value.place, bits) && registers_take(t, &taken, value.place))
            layout[i].place = value.place;
    }
    for (uint32_t i = 0; i < t->at.height; i++) {
        if (layout[i].place) continue;
        uint32_t twin = other ? first_twin(stack, other, i) : i;
        bool shares = twin < i && !value_is_constant(layout[twin]) && has_room(layout[twin].place, layout[i].bits);
        layout[i].place = shares ? layout[twin].place : registers_take_free(t, &taken, i, layout[i].bits);
    }
}

void layout_settle(Translator *t, const Value *layout) {
    for (bool is_settled = false; !is_settled;) {
        Place blocked = 0;
        bool moved = false;
        for (uint32_t i = 0; i < t->at.height; i++) {
            Place home = layout[i].place;
            if (t->stack[i].place == home) continue;
            if (translator_holds(t, home)) {
                blocked = home;
                continue;
            }
            emit(t, KIND_MOVE, (Op){.a = t->stack[i].place, .a_bits = t->stack[i].bits, .out = home});
            for (uint32_t j = 0; j < t->at.height; j++)
                if (layout[j].place == home) t->stack[j] = layout[j];
            moved = true;
        }
        is_settled = !blocked;
        if (is_settled || moved) continue;
        // Only cycles are left. The spare register is live just inside this run of moves, so no call must save it.
        Place spare = t->program->registers + SPARE_REGISTER * (Place)sizeof(Word);
        emit(t, KIND_MOVE, (Op){.a = blocked, .a_bits = WORD_BITS, .out = spare});
        for (uint32_t i = 0; i < t->at.height; i++)
            if (t->stack[i].place == blocked) t->stack[i].place = spare;
    }
    memcpy(t->stack, layout, t->at.height * sizeof(Value));
}
