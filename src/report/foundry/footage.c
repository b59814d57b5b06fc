#include "report/foundry/footage.h"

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

static void leave(Observer *observer, const Frame *frame, const Result *result UNUSED) {
    Camera *camera = (Camera *)observer;
    if (camera->sandbox->replies_used > camera->shot->asks.count) note_ask(camera->shot, &frame->message);
}

static void note_read(Shot *shot, BlockRead read) {
    FOR_EACH (known, &shot->reads)
        if (known->opcode == read.opcode && known->age == read.age) return;
    if (shot->reads.count < READ_LIMIT) vector_push(&shot->reads, read);
}

static void step(Observer *observer, const Frame *frame UNUSED, const Step *done) {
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
    case OP_EXTCODESIZE:
        if (!word_is_zero(done->out) &&
            !sandbox_account(camera->sandbox, word_to_address(done->in[0]))->code->bytes.size)
            vector_push(&camera->shot->sized, word_to_address(done->in[0]));
        return;
    default: return;
    }
}

static void shoot(Arena *arena, Sandbox *sandbox, Shot *shot) {
    const Call *call = shot->call;
    const Account *sender = sandbox_account(sandbox, call->relayed ? ATTACKER_CONTRACT : call->sender);
    shot->nonce = sender->nonce;
    shot->was_funded = word_less(sender->balance, call->value);
    Outcome outcome = sandbox_run(sandbox, call);
    const Record *record = &sandbox->vm->record;
    const Purse *purse = sandbox->scene.purse;
    if (call->loan && purse && word_equal(purse->token, call->loan->token)) shot->purse = purse;
    shot->status = outcome.status;
    shot->was_funded &= outcome.status != STATUS_NO_FUNDS;
    shot->output = bytes_copy(arena, outcome.output);
    shot->gas = record->calls.items->gas;
    if (function_is_constructor(call->function) && outcome.status == STATUS_SUCCESS)
        shot->created = record->calls.items->recipient->address;
    FOR_EACH (log, &record->logs) {
        TokenTransfer transfer;
        if (ledger_read_transfer(record, log, &transfer)) vector_push(&shot->transfers, transfer);
    }
}

Footage footage_record(Arena *arena, Sandbox *sandbox, Sequence sequence) {
    Footage footage = {ARENA_ARRAY(arena, Shot, sequence.count), sequence.count};
    Camera camera = {{enter, step, leave}, sandbox, NULL, arena};
    sandbox_reset(sandbox);
    sandbox->vm->observer = &camera.observer;
    sandbox->vm->stepping = true;
    for (size_t i = 0; i < sequence.count; i++) {
        camera.shot = &footage.items[i];
        camera.shot->call = &sequence.items[i];
        shoot(arena, sandbox, camera.shot);
    }
    sandbox->vm->observer = NULL;
    sandbox->vm->stepping = false;
    return footage;
}

void footage_free(Footage *footage) {
    FOR_EACH (shot, footage) {
        vector_free(&shot->asks);
        vector_free(&shot->reads);
        vector_free(&shot->children);
        vector_free(&shot->sized);
        vector_free(&shot->transfers);
    }
}
