#include "search/dataflow.h"

enum { WANTED_READS = 4 };

static SlotUsers *users_of(Dataflow *dataflow, const Slot *slot) {
    uint64_t hash = dataflow_hash(slot);
    SlotUsers *users = &dataflow->slots[hash % DATAFLOW_SLOTS];
    if (users->slot != hash) *users = (SlotUsers){.slot = hash};
    return users;
}

// Of two, the one with the greater share of the work keeps the place.
static void offer(const CorpusEntry **place, const CorpusEntry *entry) {
    if (!*place || (*place)->weight <= entry->weight) *place = entry;
}

void dataflow_add(Dataflow *dataflow, const CorpusEntry *entry, const Vm *vm) {
    const Record *record = &vm->record;
    size_t wanted = record->calls.items->status == STATUS_SUCCESS ? 0 : WANTED_READS;
    for (size_t i = record->slots.count; i--;) {
        const Slot *slot = record->slots.items[i].slot;
        SlotUsers *users = users_of(dataflow, slot);
        offer(&users->reader, entry);
        if (!wanted || !word_is_zero(slot->value)) continue;
        wanted--;
        users->is_wanted = true;
        users->reader = entry;
    }
    for (size_t i = record->first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (dataflow_is_write(change)) offer(&users_of(dataflow, change->slot)->writer, entry);
    }
}

void dataflow_prune(Dataflow *dataflow) {
    for (SlotUsers *users = dataflow->slots; users < dataflow->slots + DATAFLOW_SLOTS; users++) {
        if (users->reader && !users->reader->is_lasting) users->reader = NULL;
        if (users->writer && !users->writer->is_lasting) users->writer = NULL;
    }
}
