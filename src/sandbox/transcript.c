#include "sandbox/transcript.h"

#include "sandbox/targets.h"

enum { CALL_LIMIT = 1 << 14, SIZE_LIMIT = 16 << 20, LEFT_OUT = CALL_LIMIT };

static void note_movement(Transcript *transcript, Word amount) {
    FOR_EACH (index, &transcript->open)
        if (*index != LEFT_OUT && word_less(transcript->calls.items[*index].moved, amount))
            transcript->calls.items[*index].moved = amount;
}

static void enter(Observer *observer, const Frame *frame) {
    Transcript *transcript = (Transcript *)observer;
    const Message *message = &frame->message;
    bool is_kept = message->recipient && (!message->is_static || message->recipient->native == NATIVE_CHEATS) &&
                   transcript->calls.count < CALL_LIMIT && transcript->arena.size < SIZE_LIMIT;
    vector_push(&transcript->open, is_kept ? transcript->calls.count : LEFT_OUT);
    if (!is_kept) return;

    Bytes data = opcode_is_create(message->opcode) ? frame->code->bytes : message->input;
    SeenCall seen = {message->sender->address, message->recipient->address,
                     message->value,           bytes_copy(&transcript->arena, data),
                     .depth = frame->depth,    .opcode = message->opcode};
    if (transcript->vm) {
        seen.timestamp = transcript->vm->block.timestamp;
        seen.number = transcript->vm->block.number;
    }
    vector_push(&transcript->calls, seen);
    note_movement(transcript, message->value);
}

static void note_transfer(Transcript *transcript, Address to, Word amount) {
    note_movement(transcript, amount);
    if (transcript->payees.count < CALL_LIMIT) vector_push(&transcript->payees, to);
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    bool is_log = (done->opcode == OP_LOG3 || done->opcode == OP_LOG4) && done->status == STATUS_RUNNING;
    if (!is_log || !word_equal(done->in[2], TRANSFER_TOPIC)) return;
    bool has_amount = word_clamp(done->in[1]) >= WORD_SIZE;
    note_transfer((Transcript *)observer, word_to_address(done->in[4]),
                  has_amount ? word_load(frame->memory + word_clamp(done->in[0])) : word_of(1));
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    Transcript *transcript = (Transcript *)observer;
    size_t index = transcript->open.items[--transcript->open.count];
    if (index == LEFT_OUT) return;
    Transfer transfer;
    if (word_is_zero(transcript->calls.items[index].moved) && transfer_of_call(&transfer, &frame->message, result)) {
        transcript->calls.items[index].moved = transfer.amount; // the token emitted no event
        note_transfer(transcript, transfer.to, transfer.amount);
    }
    transcript->calls.items[index].output =
        bytes_copy(&transcript->arena, (Bytes){result->output.data, MIN(result->output.size, WORD_SIZE)});
    for (; result->status != STATUS_SUCCESS && index < transcript->calls.count; index++)
        transcript->calls.items[index].is_undone = true;
}

Transcript transcript_new(const Vm *vm) {
    return (Transcript){.observer = {enter, step, leave}, .vm = vm};
}

void transcript_free(Transcript *transcript) {
    vector_free(&transcript->calls);
    vector_free(&transcript->open);
    vector_free(&transcript->payees);
    arena_free(&transcript->arena);
}

bool transcript_call(Call *call, const Sandbox *sandbox, const SeenCall *seen) {
    if (seen->is_undone || !opcode_is_call(seen->opcode)) return false;
    const Target *target = targets_find(sandbox, seen->recipient, abi_selector_of(seen->data));
    if (!target || function_only_reads(target->function)) return false;
    *call = (Call){target->function, target->address, seen->sender, seen->value, .data = seen->data};
    return true;
}
