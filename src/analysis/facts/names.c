#include "analysis/facts/names.h"

void name_set_add(NameSet *set, const char *name) {
    if (!strings_contain((Strings){set->items, set->count}, name)) vector_push(set, name);
}

bool name_set_add_slot(NameSet *set, Arena *arena, Layout layout, const FlowAction *action) {
    if (action->slot_kind == SLOT_UNKNOWN || action->slot_kind == SLOT_ANY_HASH) return false;
    Layout variables = layout_at(layout, action->slot);
    FOR_EACH (variable, &variables) name_set_add(set, variable->name);
    if (variables.count) return true;
    WordText number = word_clamp(action->slot) <= UINT32_MAX ? word_decimal(action->slot) : word_hex(action->slot, 0);
    name_set_add(set, arena_printf(arena, "slot %s", number.text));
    return true;
}

static int compare_names(const void *a, const void *b) {
    return string_compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

Strings name_set_finish(NameSet *set, Arena *arena) {
    SORT(set, compare_names);
    Strings names = {arena_copy(arena, set->items, set->count * sizeof *set->items), set->count};
    vector_free(set);
    return names;
}
