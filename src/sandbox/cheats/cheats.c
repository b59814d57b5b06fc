#include "sandbox/cheats/cheats.h"

#include "sandbox/sandbox.h"

typedef struct Cheat {
    const char *signature;
    Status (*run)(Sandbox *sandbox, Frame *frame);
} Cheat;

static Word argument(const Frame *frame, size_t index) {
    return word_at(frame->message.input, SELECTOR_SIZE + index * WORD_SIZE);
}

static Status stop_prank(Sandbox *sandbox, Frame *frame UNUSED) {
    sandbox->cheats.prank.pranker = NULL;
    sandbox->vm->hooks.before_call = NULL;
    return STATUS_SUCCESS;
}

static bool apply_prank(void *context, Message *message, Result *result UNUSED) {
    Sandbox *sandbox = context;
    const Prank *prank = &sandbox->cheats.prank;
    if (sandbox->vm->depth != prank->depth || message->sender != prank->pranker || message->opcode == OP_DELEGATECALL ||
        (message->code_account && message->code_account->native))
        return false;
    message->sender = prank->sender;
    if (!prank->lasts) stop_prank(sandbox, NULL);
    return false;
}

static Status begin_prank(Sandbox *sandbox, const Frame *frame, bool lasts) {
    Account *sender = sandbox_account(sandbox, word_to_address(argument(frame, 0)));
    sandbox->cheats.prank = (Prank){frame->message.sender, sender, frame->depth, lasts};
    sandbox->vm->hooks.before_call = apply_prank;
    return STATUS_SUCCESS;
}

static Status prank(Sandbox *sandbox, Frame *frame) {
    return begin_prank(sandbox, frame, false);
}

static Status start_prank(Sandbox *sandbox, Frame *frame) {
    return begin_prank(sandbox, frame, true);
}

static Status warp(Sandbox *sandbox, Frame *frame) {
    sandbox->vm->block.timestamp = argument(frame, 0);
    sandbox->cheats.changed_scene = true;
    return STATUS_SUCCESS;
}

static Status roll(Sandbox *sandbox, Frame *frame) {
    sandbox->vm->block.number = argument(frame, 0);
    sandbox->cheats.changed_scene = true;
    return STATUS_SUCCESS;
}

static Status deal(Sandbox *sandbox, Frame *frame) {
    state_set_balance(&sandbox->vm->state, sandbox_account(sandbox, word_to_address(argument(frame, 0))),
                      argument(frame, 1));
    return STATUS_SUCCESS;
}

static const Cheat CHEATS[] = {
    {"prank(address)", prank},   {"startPrank(address)", start_prank},
    {"stopPrank()", stop_prank}, {"warp(uint256)", warp},
    {"roll(uint256)", roll},     {"deal(address,uint256)", deal},
};

void cheats_init(Cheats *cheats) {
    for (size_t i = 0; i < COUNT_OF(CHEATS); i++)
        map_at(&cheats->by_selector, keccak(bytes_of_string(CHEATS[i].signature)).limb[3] >> 32)->number = i;
}

void cheats_free(Cheats *cheats) {
    map_free(&cheats->by_selector);
}

Status cheats_answer(Sandbox *sandbox, Frame *frame) {
    uint32_t selector = abi_selector_of(frame->message.input);
    const MapValue *index = map_find(&sandbox->cheats.by_selector, selector);
    if (index) return CHEATS[index->number].run(sandbox, frame);
    sandbox->cheats.unknown_selector = selector;
    return STATUS_REVERT;
}

void cheats_end_transaction(Sandbox *sandbox) {
    stop_prank(sandbox, NULL);
}
