#include "report/foundry/recording.h"

enum { STIPEND = 2300, READ_LIMIT = 300 }; // enough for every hash that a block can see

typedef struct Camera {
    Observer observer;
    Sandbox *sandbox;
    Shot *shot;
    Arena *arena;
} Camera;

static void note_ask(Shot *shot, const Message *message) {
    vector_push(&shot->asks, (Ask){message->code_account->address, abi_selector_of(message->input),
                                   message->gas <= STIPEND, message->recipient != message->code_account});
}

static void note_child(Camera *camera, const Frame *frame) {
    const Message *message = &frame->message;
    if (!message->recipient) return;
    Child child = {message->recipient->address, message->sender->address, .nonce = message->sender->nonce - 1};
    child.has_salt = message->opcode == OP_CREATE2;
    if (child.has_salt) {
        child.salt = *message->salt;
        child.code = bytes_copy(camera->arena, frame->code->bytes);
    }
    vector_push(&camera->shot->children, child);
}

// The attacker's contract is noted on the way in, since it may make calls of its own before it has answered.
static void enter(Observer *observer, const Frame *frame) {
    Camera *camera = (Camera *)observer;
    if (!frame->depth) return;
    if (opcode_is_create(frame->message.opcode))
        note_child(camera, frame);
    else if (frame->message.code_account->native == NATIVE_ATTACKER)
        note_ask(camera->shot, &frame->message);
}

static bool is_cheat_assertion(Sandbox *sandbox, const Message *message) {
    if (!message->code_account || message->code_account->native != NATIVE_CHEATS) return false;
    const AbiFunction *cheat = cheats_function(sandbox, abi_selector_of(message->input));
    return cheat && string_starts_with(cheat->name, "assert");
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    Camera *camera = (Camera *)observer;
    Shot *shot = camera->shot;
    shot->needs_gas_limit |= result->status == STATUS_OUT_OF_GAS;
    if (!frame->depth) shot->drops_prank = cheats_has_prank(camera->sandbox);
    if (frame->record + 1 == camera->sandbox->vm->record.calls.count)
        shot->fails_in_cheat = result->status != STATUS_SUCCESS && is_cheat_assertion(camera->sandbox, &frame->message);
    if (camera->sandbox->replies_used > camera->shot->asks.count) note_ask(camera->shot, &frame->message);
}

static void note_read(Shot *shot, BlockRead read) {
    FOR_EACH (known, &shot->reads)
        if (known->opcode == read.opcode && known->age == read.age) return;
    if (shot->reads.count < READ_LIMIT) vector_push(&shot->reads, read);
}

static void note_transient(Shot *shot, TransientSlot slot, Word value) {
    FOR_EACH (known, &shot->transients) {
        if (!word_equal(known->account, slot.account) || !word_equal(known->key, slot.key)) continue;
        if (word_is_zero(value)) *known = shot->transients.items[--shot->transients.count];
        return;
    }
    if (!word_is_zero(value) && shot->transients.count < READ_LIMIT) vector_push(&shot->transients, slot);
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    Camera *camera = (Camera *)observer;
    if (done->status != STATUS_RUNNING) return;
    switch (done->opcode) {
    case OP_BLOCKHASH:
        if (word_is_zero(done->out)) return;
        uint64_t age = word_clamp(word_sub(camera->sandbox->vm->block.number, done->in[0]));
        note_read(camera->shot, (BlockRead){OP_BLOCKHASH, age, done->out});
        return;
    case OP_PREVRANDAO:
    case OP_COINBASE:
    case OP_BASEFEE:
    case OP_GASPRICE:
    case OP_CHAINID: note_read(camera->shot, (BlockRead){done->opcode, 0, done->out}); return;
    case OP_TSTORE:
        note_transient(camera->shot, (TransientSlot){frame->message.recipient->address, done->in[0]}, done->in[1]);
        return;
    case OP_EXTCODESIZE:
        if (!word_is_zero(done->out) &&
            !sandbox_account(camera->sandbox, word_to_address(done->in[0]))->code->bytes.size)
            vector_push(&camera->shot->sized, word_to_address(done->in[0]));
        return;
    default: return;
    }
}

static Bytes remark_of(Arena *arena, const Log *log) {
    Bytes text = bytes_after(log->data, 2 * (size_t)WORD_SIZE);
    uint64_t size = word_clamp(word_at(log->data, WORD_SIZE));
    bool is_string =
        word_equal(word_at(log->data, 0), word_of(WORD_SIZE)) && size <= text.size && text.size - size < WORD_SIZE;
    return is_string ? bytes_copy(arena, (Bytes){text.data, size}) : (Bytes){0};
}

static void note_ending(Arena *arena, const Sandbox *sandbox, Shot *shot, Status status, Bytes output) {
    const Record *record = &sandbox->vm->record;
    shot->status = status;
    shot->output = bytes_copy(arena, output);
    shot->gas = record->calls.items->gas;
    shot->is_flagged = sandbox->has_failure_flag;
    shot->drops_prank &= !sandbox->scene.cheats.pranks;
    FOR_EACH (log, &record->logs) vector_push(&shot->remarks, remark_of(arena, log));
}

static void shoot(Arena *arena, Sandbox *sandbox, Shot *shot) {
    const Call *call = shot->call;
    const Account *sender = sandbox_account(sandbox, call->relayed ? ATTACKER_CONTRACT : call->sender);
    shot->nonce = sender->nonce;
    shot->was_funded = sandbox->subject->rules.payment == PAYMENT_BY_ANYONE && word_less(sender->balance, call->value);
    Outcome outcome = sandbox_run(sandbox, call);
    const Record *record = &sandbox->vm->record;
    const Purse *purse = sandbox->scene.purse;
    if (call->loan && purse && word_equal(purse->token, call->loan->token)) shot->purse = purse;
    note_ending(arena, sandbox, shot, outcome.status, outcome.output);
    shot->has_effect = outcome.status == STATUS_SUCCESS || outcome.changed_state;
    shot->was_funded &= outcome.status != STATUS_NO_FUNDS;
    if (function_is_constructor(call->function) && outcome.status == STATUS_SUCCESS)
        shot->created = record->calls.items->recipient->address;
    FOR_EACH (log, &record->logs) {
        TokenTransfer transfer;
        if (ledger_read_transfer(record, log, &transfer)) vector_push(&shot->transfers, transfer);
    }
}

static void shoot_check(Arena *arena, Sandbox *sandbox, Shot *shot, const Target *property) {
    Call *call = ARENA_NEW(arena, Call);
    *call = (Call){property->function, property->address, sandbox->subject->rules.checker,
                   .data = property->function->abi->prefix};
    shot->call = call;
    Result result = sandbox_ask(sandbox, call->target, call->data);
    note_ending(arena, sandbox, shot, result.status, result.output);
}

Footage footage_record(Arena *arena, Sandbox *sandbox, Sequence sequence, const Function *function) {
    Footage footage = {ARENA_ARRAY(arena, Shot, sequence.count), .count = sequence.count};
    Camera camera = {{enter, step, leave}, sandbox, NULL, arena};
    sandbox_reset(sandbox);
    sandbox->vm->observer = &camera.observer;
    sandbox->vm->stepping = true;
    for (size_t i = 0; i < sequence.count; i++) {
        camera.shot = &footage.items[i];
        camera.shot->call = &sequence.items[i];
        shoot(arena, sandbox, camera.shot);
    }
    camera.shot = &footage.check;
    FOR_EACH (property, &sandbox->properties)
        if (property->function == function && !footage.check.call) shoot_check(arena, sandbox, camera.shot, property);
    sandbox->vm->observer = NULL;
    sandbox->vm->stepping = false;
    return footage;
}

static void free_shot(Shot *shot) {
    vector_free(&shot->asks);
    vector_free(&shot->reads);
    vector_free(&shot->children);
    vector_free(&shot->sized);
    vector_free(&shot->transfers);
    vector_free(&shot->transients);
    vector_free(&shot->remarks);
}

void footage_free(Footage *footage) {
    FOR_EACH (shot, footage) free_shot(shot);
    free_shot(&footage->check);
}
