#include "solver/history.h"

static void *lookup(const Map *map, const void *key) {
    const MapValue *found = map_find(map, (uintptr_t)key);
    return found ? found->pointer : NULL;
}

History history_new(const Trace *trace) {
    History history = {.trace = trace};
    FOR_EACH (event, &trace->events) {
        if (event->kind != EVENT_STORE || event->slot->is_transient) continue;
        MapValue *latest = map_at(&history.latest, (uintptr_t)event->slot);
        if (latest->pointer) map_at(&history.earlier, (uintptr_t)event)->pointer = latest->pointer;
        latest->pointer = event;
        if (taint_of(event->key) & (TAINT_ARGUMENT | TAINT_VALUE)) vector_push(&history.keyed, event);
    }
    const State *state = &trace->sandbox->vm->state;
    for (size_t i = state->journal.count; i-- > trace->first_change;) {
        Change *change = &state->journal.items[i];
        if (change->kind == CHANGE_SLOT) map_at(&history.first_changes, (uintptr_t)change->slot)->pointer = change;
    }
    return history;
}

void history_free(History *history) {
    map_free(&history->latest);
    map_free(&history->earlier);
    map_free(&history->first_changes);
    vector_free(&history->keyed);
}

bool history_shows(const History *history, const Event *load, const Event *store) {
    return store < load && (!store->undone || load < history->trace->events.items + store->undone);
}

const Event *history_store(const History *history, const Event *load, const Slot *slot, const Event *after) {
    const Event *store = after ? lookup(&history->earlier, after) : lookup(&history->latest, slot);
    while (store && !history_shows(history, load, store)) store = lookup(&history->earlier, store);
    return store;
}

Word history_first_value(const History *history, const Slot *slot) {
    const Change *change = lookup(&history->first_changes, slot);
    return change ? change->old : slot->value;
}
