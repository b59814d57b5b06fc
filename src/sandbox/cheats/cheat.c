#include "sandbox/cheats/cheat.h"

Bytes cheat_bytes(const Cheat *cheat, size_t index) {
    const AbiType *type = cheat_type(cheat, index);
    if (!type->dynamic) return (Bytes){cheat->arguments.data + index * WORD_SIZE, type->bits / 8};
    const uint8_t *length = cheat->arguments.data + cheat_word(cheat, index).limb[0];
    return (Bytes){length + WORD_SIZE, word_load(length).limb[0]};
}

char *cheat_string(const Cheat *cheat, size_t index) {
    Bytes bytes = cheat_bytes(cheat, index);
    return arena_substring(&cheat->frame->arena, (const char *)bytes.data, bytes.size);
}

const AbiValue *cheat_values(const Cheat *cheat) {
    AbiValue tuple;
    bool decoded UNUSED = abi_decode(&cheat->frame->arena, &tuple, cheat->abi->inputs, cheat->arguments);
    assert(decoded);
    return tuple.items;
}

Bytes cheat_keep_bytes(const Cheat *cheat, Bytes bytes) {
    cheat->vm->memory_used += bytes.size;
    return bytes_copy(&cheat->vm->record.arena, bytes);
}

Status cheat_do_nothing(const Cheat *cheat UNUSED) {
    return STATUS_SUCCESS;
}

// Gives each value of a tree its type, so that a cheatcode need only fill in the contents.
static void assign_types(AbiValue *value, const AbiType *type) {
    value->type = type;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the caller has filled in `count` items
    for (size_t i = 0; i < value->count; i++) assign_types(&value->items[i], abi_item_type(type, i));
}

Status cheat_return(const Cheat *cheat, AbiValue *outputs) {
    AbiValue tuple = {.items = outputs, .count = cheat->abi->outputs->count};
    assign_types(&tuple, cheat->abi->outputs);
    cheat->frame->output = abi_encode(&cheat->frame->arena, (Bytes){0}, &tuple);
    return STATUS_SUCCESS;
}

Status cheat_return_word(const Cheat *cheat, Word word) {
    uint8_t *output = arena_take(&cheat->frame->arena, WORD_SIZE);
    word_store(output, word);
    cheat->frame->output = (Bytes){output, WORD_SIZE};
    return STATUS_SUCCESS;
}

Status cheat_return_bytes(const Cheat *cheat, Bytes bytes) {
    return cheat_return(cheat, &(AbiValue){.bytes = bytes});
}

Status cheat_revert(const Cheat *cheat, Bytes data) {
    cheat->frame->output = data;
    return STATUS_REVERT;
}

__attribute__((format(printf, 2, 0))) static Status fail(const Cheat *cheat, const char *format, va_list arguments) {
    Text *text = cheat_scratch(cheat->state);
    text_printf(text, "vm.%s: ", cheat->abi->name);
    text_vprintf(text, format, arguments);
    return cheat_revert(cheat, cheat_error(cheat->sandbox, text_bytes(text)));
}

Status cheat_fail(const Cheat *cheat, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Status status = fail(cheat, format, arguments);
    va_end(arguments);
    return status;
}

Status cheat_refuse(const Cheat *cheat, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Status status = fail(cheat, format, arguments);
    va_end(arguments);
    cheat_note_refusal(cheat->sandbox, text_bytes(&cheat->state->scratch));
    return status;
}

void cheat_note_refusal(Sandbox *sandbox, Bytes sentence) {
    enum { KEPT_LIMIT = 16 << 20 }; // a handler may be refused for ever new reasons
    Cheats *cheats = &sandbox->cheats;
    sandbox->latest->cheats.met_unknown = true;
    Text text = {0};
    text_add_escaped(&text, sentence, "");
    secrets_mask(sandbox->subject->project->secrets, &text, 0);
    if (!cheats->unknown || (!string_equal(cheats->unknown, text.data) && cheats->state->arena.size < KEPT_LIMIT))
        cheats->unknown = arena_string(&cheats->state->arena, text.data);
    text_free(&text);
}

Text *cheat_scratch(CheatState *state) {
    text_clear(&state->scratch);
    return &state->scratch;
}

Bytes cheat_encode_error(Vm *vm, uint32_t selector, Bytes message) {
    size_t start = SELECTOR_SIZE + 2 * WORD_SIZE, size = start + (size_t)words_in(message.size) * WORD_SIZE;
    uint8_t *data = arena_alloc(&vm->record.arena, size);
    word_store(data, word_shl(word_of(selector), WORD_BITS - 8 * SELECTOR_SIZE));
    word_store(data + SELECTOR_SIZE, word_of(WORD_SIZE));
    word_store(data + SELECTOR_SIZE + WORD_SIZE, word_of(message.size));
    if (message.size) memcpy(data + start, message.data, message.size);
    vm->memory_used += size;
    return (Bytes){data, size};
}

Bytes cheat_error(Sandbox *sandbox, Bytes message) {
    bool is_own = sandbox->subject->rules.cheats.have_own_error;
    return cheat_encode_error(sandbox->vm, is_own ? SELECTOR_CHEATCODE_ERROR : SELECTOR_ERROR, message);
}

void cheat_overrule(Sandbox *sandbox, Result *result, const char *message) {
    *result = (Result){STATUS_REVERT, result->gas_left, cheat_error(sandbox, bytes_of_string(message)), NULL};
}

Block *cheat_change_block(const Cheat *cheat) {
    if (!cheat->state->changed_block) cheat->state->block_before = cheat->vm->block;
    cheat->state->changed_block = true;
    return &cheat->vm->block;
}

Address cheat_emitter(const Vm *vm, const Log *log) {
    // A call is only written into the record when it ends.
    for (uint32_t i = 0; i < vm->depth; i++)
        if (vm->frames[i].record == log->call) return vm->frames[i].message.recipient->address;
    return vm->record.calls.items[log->call].recipient->address;
}
