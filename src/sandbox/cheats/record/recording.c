// Telling a suite which slots were used and which logs were emitted. What earlier transactions recorded is in the
// cheats' storage.
//
// forge-std's `stdstore` may leave vm.record() on for ever, and to keep every later access would be slow. So where
// calls come in sequences, a recording of accesses ends with a transaction that has started it and asked for it. To ask
// again in a later one stops the run.
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/cheat_storage.h"

// Both are whole words without padding. A log is followed by its topics and its data.
typedef struct KeptAccess {
    Address account;
    Word key, is_write;
} KeptAccess;

typedef struct KeptLog {
    Address emitter;
    uint64_t topic_count, data_size, unused[2];
} KeptLog;

static Status record(const Cheat *cheat) {
    cheat->state->accesses.count = 0;
    cheat->state->drops_earlier_accesses = true;
    cheat->state->gave_accesses = cheat->sandbox->sequence_state.cheats.has_lost_accesses = false;
    cheat_watch(cheat->sandbox, WATCH_SLOTS, true);
    return STATUS_SUCCESS;
}

static Status stop_record(const Cheat *cheat) {
    cheat_watch(cheat->sandbox, WATCH_SLOTS, false);
    return STATUS_SUCCESS;
}

static KeptAccess kept_access_of(const RecordedAccess *access) {
    return (KeptAccess){access->slot->account->address, access->slot->key, word_of(access->is_write)};
}

// A write counts as a read too.
static Status accesses(const Cheat *cheat) {
    Sandbox *sandbox = cheat->sandbox;
    CheatState *state = cheat->state;
    if (sandbox->sequence_state.cheats.has_lost_accesses)
        return cheat_refuse(cheat, "an earlier top-level call has started this recording and read it, so assay has not "
                                   "kept it; call vm.record() again first");
    state->gave_accesses = true;
    size_t kept = state->drops_earlier_accesses ? 0 : cheat_storage_size(sandbox, STORED_ACCESSES) / sizeof(KeptAccess);
    size_t room = kept + state->accesses.count;
    AbiValue reads = cheat_list(cheat, room), writes = cheat_list(cheat, room);
    for (size_t i = 0; i < room; i++) {
        KeptAccess access;
        if (i < kept)
            cheat_storage_read(sandbox, STORED_ACCESSES, i * sizeof access, &access, sizeof access);
        else
            access = kept_access_of(&state->accesses.items[i - kept]);
        if (!word_equal(access.account, cheat_address(cheat, 0))) continue;
        reads.items[reads.count++].word = access.key;
        if (!word_is_zero(access.is_write)) writes.items[writes.count++].word = access.key;
    }
    return cheat_return(cheat, (AbiValue[]){reads, writes});
}

static Status record_logs(const Cheat *cheat) {
    cheat_watch(cheat->sandbox, WATCH_LOGS, true);
    cheat->state->drops_earlier_logs = true;
    cheat->state->first_log = cheat->vm->record.logs.count;
    return STATUS_SUCCESS;
}

static AbiValue describe_log(const Cheat *cheat, const Log *log, Address emitter) {
    AbiValue topics = cheat_list(cheat, log->topic_count), fields = cheat_list(cheat, 3);
    for (; topics.count < log->topic_count; topics.count++) topics.items[topics.count].word = log->topics[topics.count];
    fields.items[fields.count++] = topics;
    fields.items[fields.count++].bytes = log->data;
    fields.items[fields.count++].word = emitter;
    return fields;
}

// Moves the offset past it.
static AbiValue read_kept_log(const Cheat *cheat, size_t *offset) {
    KeptLog kept;
    cheat_storage_read(cheat->sandbox, STORED_LOGS, *offset, &kept, sizeof kept);
    uint8_t *data = arena_take(&cheat->frame->arena, kept.data_size);
    Log log = {.topic_count = (uint32_t)kept.topic_count, .data = {data, kept.data_size}};
    cheat_storage_read(cheat->sandbox, STORED_LOGS, *offset += sizeof kept, log.topics, kept.topic_count * WORD_SIZE);
    cheat_storage_read(cheat->sandbox, STORED_LOGS, *offset += kept.topic_count * WORD_SIZE, data, kept.data_size);
    *offset += (size_t)words_in(kept.data_size) * WORD_SIZE;
    return describe_log(cheat, &log, kept.emitter);
}

// As in forge, this starts a recording too.
static AbiValue take_recorded_logs(const Cheat *cheat) {
    const Record *made = &cheat->vm->record;
    size_t first = cheat_is_watching(cheat->sandbox, WATCH_LOGS) ? cheat->state->first_log : made->logs.count;
    size_t kept = cheat->state->drops_earlier_logs ? 0 : cheat_storage_size(cheat->sandbox, STORED_LOGS);
    AbiValue logs = cheat_list(cheat, kept / sizeof(KeptLog) + made->logs.count - MIN(first, made->logs.count));
    for (size_t offset = 0; offset < kept;) logs.items[logs.count++] = read_kept_log(cheat, &offset);
    for (size_t i = first; i < made->logs.count; i++)
        logs.items[logs.count++] =
            describe_log(cheat, &made->logs.items[i], cheat_emitter(cheat->vm, &made->logs.items[i]));
    record_logs(cheat);
    return logs;
}

static Status get_recorded_logs(const Cheat *cheat) {
    AbiValue logs = take_recorded_logs(cheat);
    return cheat_return(cheat, &logs);
}

static Status get_recorded_logs_json(const Cheat *cheat) {
    AbiValue logs = take_recorded_logs(cheat);
    Text *text = cheat_scratch(cheat->state);
    text_add(text, "[");
    FOR_EACH (log, &logs) {
        const AbiValue *topics = &log->items[0];
        text_printf(text, "%s{\"topics\":[", log == logs.items ? "" : ",");
        FOR_EACH (topic, topics)
            text_printf(text, "%s\"%s\"", topic == topics->items ? "" : ",", word_hex(topic->word, 2 * WORD_SIZE).text);
        text_printf(text, "],\"data\":\"%s\",\"emitter\":\"%s\"}",
                    bytes_to_hex(&cheat->frame->arena, log->items[1].bytes), abi_checksummed(log->items[2].word).text);
    }
    text_add(text, "]");
    return cheat_return_bytes(cheat, text_bytes(text));
}

void recording_resume(Sandbox *sandbox) {
    CheatState *state = sandbox->cheats.state;
    state->accesses.count = state->first_log = 0;
    state->drops_earlier_logs = state->drops_earlier_accesses = state->gave_accesses = false;
}

static void append(Sandbox *sandbox, CheatStorage storage, const void *data, size_t size) {
    if (size)
        cheat_storage_write(sandbox, storage, (size_t)words_in(cheat_storage_size(sandbox, storage)) * WORD_SIZE, data,
                            size);
}

void recording_keep(Sandbox *sandbox) {
    CheatState *state = sandbox->cheats.state;
    LastingCheats *sequence_state = &sandbox->sequence_state.cheats;
    const Vm *vm = sandbox->vm;
    size_t journal = state_snapshot(&vm->state);
    if (state->drops_earlier_logs) cheat_storage_clear(sandbox, STORED_LOGS);
    for (size_t i = state->first_log; cheat_is_watching(sandbox, WATCH_LOGS) && i < vm->record.logs.count; i++) {
        const Log *log = &vm->record.logs.items[i];
        KeptLog kept = {cheat_emitter(vm, log), log->topic_count, log->data.size, {0}};
        append(sandbox, STORED_LOGS, &kept, sizeof kept);
        append(sandbox, STORED_LOGS, log->topics, log->topic_count * sizeof(Word));
        append(sandbox, STORED_LOGS, log->data.data, log->data.size);
    }
    if (state->drops_earlier_accesses) cheat_storage_clear(sandbox, STORED_ACCESSES);
    if (state->drops_earlier_accesses && state->gave_accesses && !sandbox->subject->rules.is_stateless) {
        sequence_state->watched &= ~WATCH_SLOTS;
        sequence_state->has_lost_accesses = true;
        state->accesses.count = 0;
    }
    FOR_EACH (access, &state->accesses) {
        KeptAccess kept = kept_access_of(access);
        append(sandbox, STORED_ACCESSES, &kept, sizeof kept);
    }
    sandbox->latest->cheats.changed_sequence_state |= state_snapshot(&vm->state) > journal;
}

const CheatRow RECORDING_CHEATS[] = {
    {"record()", record, 0},
    {"stopRecord()", stop_record, 0},
    {"accesses(address)(bytes32[],bytes32[])", accesses, 0},
    {"recordLogs()", record_logs, 0},
    {"getRecordedLogs()((bytes32[],bytes,address)[])", get_recorded_logs, 0},
    {"getRecordedLogsJson()(string)", get_recorded_logs_json, 0},
    {0},
};
