#include "report/foundry/recording.h"

#include "sandbox/cheats/cheats.h"
#include "sandbox/run.h"
#include "sandbox/transact.h"
#include "subject/tree.h"

enum { READ_LIMIT = 300 }; // enough for every hash that a block can see

typedef struct Recorder {
    Observer observer;
    Sandbox *sandbox;
    RecordedCall *recorded;
    Arena *arena;
} Recorder;

static void note_child(Recorder *recorder, const Frame *frame) {
    const Message *message = &frame->message;
    if (!message->recipient) return;
    Child child = {message->recipient->address, message->sender->address, .nonce = message->sender->nonce - 1};
    child.has_salt = message->opcode == OP_CREATE2;
    if (child.has_salt) {
        child.salt = *message->salt;
        child.code = bytes_copy(recorder->arena, frame->code->bytes);
    }
    vector_push(&recorder->recorded->children, child);
}

static void enter(Observer *observer, const Frame *frame) {
    if (frame->depth && opcode_is_create(frame->message.opcode)) note_child((Recorder *)observer, frame);
}

static bool is_cheat_assertion(Sandbox *sandbox, const Message *message) {
    if (!message->code_account || message->code_account->native != NATIVE_CHEATS) return false;
    const AbiFunction *cheat = cheats_function(sandbox, abi_selector_of(message->input));
    return cheat && string_starts_with(cheat->name, "assert");
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    Recorder *recorder = (Recorder *)observer;
    RecordedCall *recorded = recorder->recorded;
    recorded->needs_gas_limit |= result->status == STATUS_OUT_OF_GAS;
    if (!frame->depth) recorded->drops_prank = cheats_has_prank(recorder->sandbox);
    if (frame->record + 1 == recorder->sandbox->vm->record.calls.count)
        recorded->fails_in_cheat =
            result->status != STATUS_SUCCESS && is_cheat_assertion(recorder->sandbox, &frame->message);
}

static void note_read(RecordedCall *recorded, BlockRead read) {
    FOR_EACH (known, &recorded->reads)
        if (known->opcode == read.opcode && known->age == read.age) return;
    if (recorded->reads.count < READ_LIMIT) vector_push(&recorded->reads, read);
}

static void note_transient(RecordedCall *recorded, TransientSlot slot, Word value) {
    FOR_EACH (known, &recorded->transients) {
        if (!word_equal(known->account, slot.account) || !word_equal(known->key, slot.key)) continue;
        if (word_is_zero(value)) *known = recorded->transients.items[--recorded->transients.count];
        return;
    }
    if (!word_is_zero(value) && recorded->transients.count < READ_LIMIT) vector_push(&recorded->transients, slot);
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    Recorder *recorder = (Recorder *)observer;
    if (done->status != STATUS_RUNNING) return;
    switch (done->opcode) {
    case OP_BLOCKHASH:
        if (word_is_zero(done->out)) return;
        uint64_t age = word_clamp(word_sub(recorder->sandbox->vm->block.number, done->in[0]));
        note_read(recorder->recorded, (BlockRead){OP_BLOCKHASH, age, done->out});
        return;
    case OP_PREVRANDAO:
    case OP_COINBASE:
    case OP_BASEFEE:
    case OP_GASPRICE:
    case OP_CHAINID: note_read(recorder->recorded, (BlockRead){done->opcode, 0, done->out}); return;
    case OP_TSTORE:
        note_transient(recorder->recorded, (TransientSlot){frame->message.recipient->address, done->in[0]},
                       done->in[1]);
        return;
    case OP_EXTCODESIZE:
        if (!word_is_zero(done->out) &&
            !sandbox_account(recorder->sandbox, word_to_address(done->in[0]))->code->bytes.size)
            vector_push(&recorder->recorded->sized, word_to_address(done->in[0]));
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

static void note_ending(Arena *arena, const Sandbox *sandbox, RecordedCall *recorded, Status status, Bytes output) {
    const Record *record = &sandbox->vm->record;
    recorded->status = status;
    recorded->output = bytes_copy(arena, output);
    recorded->gas = record->calls.items->gas;
    recorded->is_flagged = sandbox->latest->has_failure_flag;
    recorded->drops_prank &= !sandbox->sequence_state.cheats.pranks;
    FOR_EACH (log, &record->logs) vector_push(&recorded->remarks, remark_of(arena, log));
}

static void record_call(Arena *arena, Sandbox *sandbox, RecordedCall *recorded) {
    const Call *call = recorded->call;
    const Account *sender = sandbox_account(sandbox, call_caller(call));
    recorded->nonce = sender->nonce;
    recorded->was_funded =
        sandbox->subject->rules.payment == PAYMENT_BY_ANYONE && word_less(sender->balance, call->value);
    Outcome outcome = sandbox_run(sandbox, call);
    const Record *record = &sandbox->vm->record;
    const LoanSlot *loan_slot = sandbox->sequence_state.loan_slot;
    if (call->loan && loan_slot && word_equal(loan_slot->token, call->loan->token)) recorded->loan_slot = loan_slot;
    note_ending(arena, sandbox, recorded, outcome.status, outcome.output);
    recorded->has_effect = outcome.status == STATUS_SUCCESS || outcome.changed_state;
    recorded->was_funded &= outcome.status != STATUS_NO_FUNDS;
    if (function_is_constructor(call->function) && outcome.status == STATUS_SUCCESS)
        recorded->created = record->calls.items->recipient->address;
    transfers_read(&recorded->transfers, record, sandbox->actors);
    FOR_EACH (answered, &sandbox->latest->asks) {
        if (word_equal(answered->ask.callee, CHEATS_ADDRESS))
            recorded->draws_random_values = true;
        else if (answered->reply || !sandbox->subject->rules.overrides_calls)
            vector_push(&recorded->asks, *answered);
    }
    FOR_EACH (made, &sandbox->latest->made) recorded->reentries += !record->calls.items[made->record].undone;
}

static void record_check(Arena *arena, Sandbox *sandbox, RecordedCall *recorded, const Target *property) {
    Call *call = ARENA_NEW(arena, Call);
    *call = (Call){property->function, property->address, sandbox->subject->rules.checker,
                   .data = property->function->abi->prefix};
    recorded->call = call;
    Result result = sandbox_check(sandbox, call->target, call->data);
    note_ending(arena, sandbox, recorded, result.status, result.output);
}

Recording recording_record(Arena *arena, Sandbox *sandbox, Sequence sequence, const Function *function) {
    Recording recording = {ARENA_ARRAY(arena, RecordedCall, sequence.count), .count = sequence.count};
    Recorder recorder = {{enter, step, leave}, sandbox, NULL, arena};
    sandbox_reset(sandbox);
    sandbox->vm->observer = &recorder.observer;
    sandbox->vm->stepping = true;
    for (size_t i = 0; i < sequence.count; i++) {
        recorder.recorded = &recording.items[i];
        Call *call = arena_copy(arena, &sequence.items[i], sizeof(Call));
        tree_drop_recipes(arena, call, false); // a test has what they came to
        recorder.recorded->call = call;
        record_call(arena, sandbox, recorder.recorded);
    }
    recorder.recorded = &recording.check;
    FOR_EACH (property, &sandbox->catalog.properties)
        if (property->function == function && !recording.check.call)
            record_check(arena, sandbox, recorder.recorded, property);
    sandbox->vm->observer = NULL;
    sandbox->vm->stepping = false;
    return recording;
}

static void free_recorded(RecordedCall *recorded) {
    vector_free(&recorded->asks);
    vector_free(&recorded->reads);
    vector_free(&recorded->children);
    vector_free(&recorded->sized);
    vector_free(&recorded->transfers);
    vector_free(&recorded->transients);
    vector_free(&recorded->remarks);
}

void recording_free(Recording *recording) {
    FOR_EACH (recorded, recording) free_recorded(recorded);
    free_recorded(&recording->check);
}
