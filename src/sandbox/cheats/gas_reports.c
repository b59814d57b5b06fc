// Telling a test how much gas something took. forge also writes such figures to files; assay keeps none.
#include "sandbox/cheats/cheat.h"

enum { WITH_CREATIONS = 1 };
enum { GAS_OF_ASKING = 271 }; // what forge takes off for the two cheatcodes around a section

static bool is_open(const Vm *vm, size_t record) {
    for (uint32_t depth = 0; depth < vm->depth; depth++)
        if (vm->frames[depth].record == record) return true;
    return false;
}

// The one that ended last. Null if none has.
static const CallRecord *last_call(const Cheat *cheat) {
    const Vm *vm = cheat->vm;
    for (size_t i = vm->record.calls.count; i--;) {
        const CallRecord *call = &vm->record.calls.items[i];
        if (is_open(vm, i) || !is_open(vm, call->parent) || call->opcode == OP_SELFDESTRUCT) continue;
        if (opcode_is_create(call->opcode) ? cheat->variant == WITH_CREATIONS : !cheat_is_tooling(call->code_account))
            return call;
    }
    return NULL;
}

// All of it, or only what was used.
static Status gas_of_last_call(const Cheat *cheat) {
    const CallRecord *call = last_call(cheat);
    if (!call) return cheat_fail(cheat, "no external call was made yet");
    Word used = word_of((uint64_t)(call->gas - call->gas_left));
    if (abi_is_scalar(cheat->abi->outputs->items)) return cheat_return_word(cheat, used);
    AbiValue gas = CHEAT_TUPLE(cheat, {.word = word_of((uint64_t)call->gas)}, {.word = used}, {.word = word_of(0)},
                               {.word = word_sign_extend(word_of((uint64_t)call->refund), 64)},
                               {.word = word_of((uint64_t)call->gas_left)});
    return cheat_return(cheat, &gas);
}

static int64_t gas_of_caller(const Cheat *cheat) {
    return cheat->vm->shown_gas ?: cheat->frame[-1].gas + cheat->frame->gas;
}

static Status start_section(const Cheat *cheat) {
    GasSection *section = &cheat->state->section;
    if (section->name)
        return cheat_fail(cheat, "gas snapshot was already started with group: %s and name: %s", section->group,
                          section->name);
    size_t count = cheat_argument_count(cheat);
    Arena *arena = &cheat->vm->record.arena;
    *section =
        (GasSection){count > 1 ? arena_string(arena, cheat_string(cheat, 0)) : cheat->sandbox->subject->contract->name,
                     arena_string(arena, cheat_string(cheat, count - 1)), gas_of_caller(cheat)};
    return STATUS_SUCCESS;
}

static Status stop_section(const Cheat *cheat) {
    GasSection *section = &cheat->state->section;
    if (cheat_argument_count(cheat) == 2) {
        const char *group = cheat_string(cheat, 0), *name = cheat_string(cheat, 1);
        if (!section->name || !string_equal(group, section->group) || !string_equal(name, section->name))
            return cheat_fail(cheat, "no gas snapshot was started with the name: %s in group: %s", name, group);
    }
    if (!section->name) return cheat_fail(cheat, "no active gas snapshot; call `startGasSnapshot` first");
    section->name = NULL;
    return cheat_return_word(cheat, word_of((uint64_t)MAX(section->gas - gas_of_caller(cheat) - GAS_OF_ASKING, 0)));
}

#define GAS "((uint64,uint64,uint64,int64,uint64))"

const CheatRow GAS_REPORT_CHEATS[] = {
    {"lastCallGas()" GAS, gas_of_last_call, 0},
    {"lastFrameGas()" GAS, gas_of_last_call, WITH_CREATIONS},
    {"snapshotGasLastCall(string)(uint256)", gas_of_last_call, 0},
    {"snapshotGasLastCall(string,string)(uint256)", gas_of_last_call, 0},
    {"snapshotGasLastFrame(string)(uint256)", gas_of_last_call, WITH_CREATIONS},
    {"snapshotGasLastFrame(string,string)(uint256)", gas_of_last_call, WITH_CREATIONS},
    {"startSnapshotGas(string)", start_section, 0},
    {"startSnapshotGas(string,string)", start_section, 0},
    {"stopSnapshotGas()(uint256)", stop_section, 0},
    {"stopSnapshotGas(string)(uint256)", stop_section, 0},
    {"stopSnapshotGas(string,string)(uint256)", stop_section, 0},
    {"snapshotValue(string,uint256)", cheat_do_nothing, 0},
    {"snapshotValue(string,string,uint256)", cheat_do_nothing, 0},
    {0},
};
