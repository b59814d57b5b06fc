#include "subject/patch.h"

#include "base/text.h"

enum { JUMP_SIZE = 5, SHORT_LABELS = 0xf000, LABEL_REACH = 4096 };

// Instructions that no jump leads into. They end before a JUMPDEST, or with one that does not go on.
typedef struct Stretch {
    uint32_t start, end;
    uint32_t label_push; // if it is too short for a jump, the PUSH of the one label that leads to it; else 0
} Stretch;

static bool ends_stretch(uint8_t opcode) {
    return opcode == OP_JUMP || opcode == OP_INVALID || opcode_info(opcode).class == CLASS_HALT;
}

// Where an internal call comes back to, its caller has pushed shortly before, and nothing else goes.
static uint32_t push_of_return(const Code *code, uint32_t label) {
    const uint8_t *bytes = code->bytes.data;
    uint32_t push = 0, before = 0;
    for (uint32_t pc = 0; pc < label; pc += opcode_size(bytes[before = pc]))
        if (opcode_is_push(bytes[pc]) && pc + LABEL_REACH > label && word_clamp(code_pushed(code, pc)) == label)
            push = pc;
    bool has_room = push && (opcode_size(bytes[push]) > 3 || code->bytes.size < SHORT_LABELS);
    return has_room && opcode_size(bytes[push]) > 2 && bytes[before] == OP_JUMP ? push : 0;
}

static Stretch stretch_around(const Code *code, uint32_t pc) {
    const uint8_t *bytes = code->bytes.data;
    uint32_t label = pc;
    while (label && !code_is_destination(code, label)) label--;
    Stretch stretch = {label + code_is_destination(code, label), 0, 0};
    for (uint32_t at = stretch.start; !stretch.end; at += opcode_size(bytes[at])) {
        if (at >= code->bytes.size || (at > pc && bytes[at] == OP_JUMPDEST))
            stretch.end = MIN(at, (uint32_t)code->bytes.size);
        else if (ends_stretch(bytes[at]))
            *(at < pc ? &stretch.start : &stretch.end) = at + 1;
    }
    if (stretch.end - stretch.start < JUMP_SIZE && stretch.start == label + 1)
        stretch.label_push = push_of_return(code, label);
    return stretch;
}

bool patch_fits(const Code *code, uint32_t pc) {
    Stretch stretch = stretch_around(code, pc);
    return stretch.end - stretch.start >= JUMP_SIZE || stretch.label_push;
}

static void write_label(char *push, size_t label) {
    for (uint32_t i = opcode_size((uint8_t)*push); --i; label >>= 8) push[i] = (char)label;
}

static void write_jump(char *place, size_t label) {
    place[0] = OP_PUSH0 + JUMP_SIZE - 2;
    write_label(place, label);
    place[JUMP_SIZE - 1] = OP_JUMP;
}

// Copies a stretch to the end, with these patches, which are all of its own.
static void move_stretch(Text *out, const Code *code, const Patch *patch, const Patch *end) {
    Stretch stretch = stretch_around(code, patch->pc);
    size_t label = out->length;
    text_append(out, &(uint8_t){OP_JUMPDEST}, 1);
    uint32_t pc = stretch.start;
    for (; patch < end; patch++) {
        text_append(out, code->bytes.data + pc, patch->pc - pc);
        text_append(out, patch->code.data, patch->code.size);
        pc = patch->pc + opcode_size(code->bytes.data[patch->pc]);
    }
    text_append(out, code->bytes.data + pc, stretch.end - pc);
    char back[JUMP_SIZE];
    write_jump(back, stretch.end);
    text_append(out, back, sizeof back);
    if (stretch.label_push) {
        write_label((char *)code->bytes.data + stretch.label_push, label);
        write_label(out->data + stretch.label_push, label);
    } else {
        memset(out->data + stretch.start, OP_STOP, stretch.end - stretch.start);
        write_jump(out->data + stretch.start, label);
    }
}

Bytes patches_apply(Arena *arena, Patches patches, const Contract *contract, Bytes deployed) {
    const Patch *first = patches.items, *end = first + patches.count;
    while (first < end && first->contract != contract) first++;
    while (end > first && end[-1].contract != contract) end--;
    if (first == end) return deployed;
    Code code = code_analyse(arena, deployed);
    Text out = {0};
    text_append(&out, code.bytes.data, code.bytes.size + WORD_SIZE + 1); // its padding outlasts any PUSH in the data
    // From the back, since a label that is changed may be in a stretch that then moves.
    for (const Patch *next = end, *own; next > first; next = own) {
        uint32_t start = stretch_around(&code, next[-1].pc).start;
        for (own = next - 1; own > first && own[-1].pc >= start;) own--;
        move_stretch(&out, &code, own, next);
    }
    size_t size = out.length;
    return (Bytes){(const uint8_t *)text_finish(&out, arena), size};
}
