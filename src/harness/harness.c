#include "harness/harness.h"

#include "sandbox/accounts.h"

void harness_free(Harness *harness) {
    if (!harness) return;
    map_free(&harness->symbols.by_name);
    vector_free(&harness->bindings);
    text_free(&harness->variables);
    text_free(&harness->set_up);
    text_free(&harness->helpers);
    vector_free(&harness->parts);
    vector_free(&harness->omissions);
    arena_free(&harness->arena);
    free(harness);
}

bool harness_has_actor(const Harness *harness, Address address) {
    for (size_t i = 0; i < HARNESS_ACTORS; i++)
        if (word_equal(harness->bindings.items[i].value, address)) return true;
    return false;
}

bool harness_has_stand_in(const Harness *harness) {
    FOR_EACH (binding, &harness->bindings)
        if (is_stand_in(binding->value)) return true;
    return false;
}

HarnessPart *harness_find(const Harness *harness, HarnessPartKind kind, const char *name) {
    FOR_EACH (part, &harness->parts)
        if (part->kind == kind && string_equal(part->name, name)) return part;
    return NULL;
}

void harness_put(Harness *harness, HarnessPart part) {
    *(harness_find(harness, part.kind, part.name) ?: vector_add(&harness->parts)) = part;
}

void harness_remove(Harness *harness, const HarnessPart *part) {
    HarnessParts *parts = &harness->parts;
    size_t index = (size_t)(part - parts->items);
    memmove(&parts->items[index], part + 1, (--parts->count - index) * sizeof(HarnessPart));
}

void harness_omit(Harness *harness, const HarnessPart *part, const char *why) {
    const char *what = part->kind != PART_PROPERTY ? part->name
                                                   : arena_printf(&harness->arena, "the %sproperty %s",
                                                                  part->is_models ? "model's " : "", part->name);
    vector_push(&harness->omissions, (Omission){what, arena_string(&harness->arena, why), false});
    harness_remove(harness, part);
}

bool harness_remove_faulty(Harness *harness) {
    size_t count = harness->parts.count;
    for (size_t i = count; i--;) {
        const HarnessPart *part = &harness->parts.items[i];
        if (part->fault)
            harness_omit(harness, part, arena_printf(&harness->arena, "it does not compile: %s", part->fault));
    }
    return harness->parts.count < count;
}
