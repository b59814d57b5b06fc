// Telling a suite which slots were used and which logs were emitted, in the transaction under way.
#include "sandbox/cheats/cheat.h"

static void note_access(void *context, const Slot *slot, bool is_write) {
    Sandbox *sandbox = context;
    vector_push(&sandbox->cheats.state->accesses, (RecordedAccess){slot, is_write});
}

static Status record(const Cheat *cheat) {
    cheat->state->accesses.count = 0;
    cheat->vm->hooks.storage_accessed = note_access;
    return STATUS_SUCCESS;
}

static Status stop_record(const Cheat *cheat) {
    cheat->vm->hooks.storage_accessed = NULL;
    return STATUS_SUCCESS;
}

static AbiValue list_with_room(const Cheat *cheat, size_t room) {
    return (AbiValue){.items = ARENA_ARRAY(&cheat->frame->arena, AbiValue, room)};
}

// A write counts as a read too.
static Status accesses(const Cheat *cheat) {
    const Account *account = cheat_account(cheat, 0);
    size_t room = cheat->state->accesses.count;
    AbiValue reads = list_with_room(cheat, room), writes = list_with_room(cheat, room);
    FOR_EACH (access, &cheat->state->accesses) {
        if (access->slot->account != account) continue;
        reads.items[reads.count++].word = access->slot->key;
        if (access->is_write) writes.items[writes.count++].word = access->slot->key;
    }
    return cheat_return(cheat, (AbiValue[]){reads, writes});
}

static Status record_logs(const Cheat *cheat) {
    cheat->sandbox->scene.cheats.records_logs = true;
    cheat->state->first_log = cheat->vm->record.logs.count;
    return STATUS_SUCCESS;
}

static AbiValue describe_log(const Cheat *cheat, const Log *log) {
    AbiValue topics = list_with_room(cheat, log->topic_count), fields = list_with_room(cheat, 3);
    for (; topics.count < log->topic_count; topics.count++) topics.items[topics.count].word = log->topics[topics.count];
    fields.items[fields.count++] = topics;
    fields.items[fields.count++].bytes = log->data;
    fields.items[fields.count++].word = cheat_emitter(cheat->vm, log);
    return fields;
}

static Status get_recorded_logs(const Cheat *cheat) {
    const Record *made = &cheat->vm->record;
    size_t first = cheat->sandbox->scene.cheats.records_logs ? cheat->state->first_log : SIZE_MAX;
    AbiValue logs = list_with_room(cheat, made->logs.count - MIN(first, made->logs.count));
    for (size_t i = first; i < made->logs.count; i++)
        logs.items[logs.count++] = describe_log(cheat, &made->logs.items[i]);
    cheat->state->first_log = made->logs.count;
    return cheat_return(cheat, &logs);
}

const CheatRow RECORDING_CHEATS[] = {
    {"record()", record, 0},
    {"stopRecord()", stop_record, 0},
    {"accesses(address)(bytes32[],bytes32[])", accesses, 0},
    {"recordLogs()", record_logs, 0},
    {"getRecordedLogs()((bytes32[],bytes,address)[])", get_recorded_logs, 0},
    {0},
};
