#include "search/mutate/neighbourhood.h"

enum {
    FEW_INSTANCES = 40, // are all one neighbourhood
    WHOLE_RARITY = 16,
    STRANGERS = 2,
    PARTNERS_EACH = 4,
    CHOSEN_LIMIT = 16, // at which no more partners are added
};

void neighbourhood_free(Neighbourhood *near) {
    FOR_EACH (neighbour, &near->all) {
        vector_free(&neighbour->targets);
        vector_free(&neighbour->partners);
    }
    vector_free(&near->all);
    map_free(&near->by_address);
    map_free(&near->partnerships);
    vector_free(&near->chosen);
    vector_free(&near->catalog.instances);
    vector_free(&near->catalog.targets);
    vector_free(&near->catalog.tokens);
}

static Neighbour *neighbour_at(const Neighbourhood *near, Address address) {
    const MapValue *index = map_find(&near->by_address, word_hash(address));
    return index ? &near->all.items[index->number] : NULL;
}

static size_t index_of(const Neighbourhood *near, const Neighbour *neighbour) {
    return (size_t)(neighbour - near->all.items);
}

static void catch_up(Neighbourhood *near, const Catalog *catalog) {
    while (near->all.count < catalog->instances.count) {
        map_at(&near->by_address, word_hash(catalog->instances.items[near->all.count].address))->number =
            near->all.count;
        vector_push(&near->all, (Neighbour){0});
    }
    for (; near->targets_read < catalog->targets.count; near->targets_read++) {
        Neighbour *neighbour = neighbour_at(near, catalog->targets.items[near->targets_read].address);
        if (neighbour) vector_push(&neighbour->targets, near->targets_read);
    }
    for (; near->tokens_read < catalog->tokens.count; near->tokens_read++) {
        Neighbour *neighbour = neighbour_at(near, catalog->tokens.items[near->tokens_read]);
        if (neighbour) neighbour->is_token = true;
    }
}

void neighbourhood_learn(Neighbourhood *near, const Sandbox *sandbox) {
    if (!sandbox->subject->rules.has_attacker) return;
    catch_up(near, &sandbox->catalog);
    Neighbour *target = NULL;
    FOR_EACH (call, &sandbox->vm->record.calls) {
        Neighbour *reached = call->recipient ? neighbour_at(near, call->recipient->address) : NULL;
        target = target ?: reached;
        if (!reached || reached == target) continue;
        size_t one = index_of(near, target), other = index_of(near, reached);
        if (!map_add(&near->partnerships, hash_mix(MIN(one, other), MAX(one, other)))) continue;
        vector_push(&target->partners, other);
        vector_push(&reached->partners, one);
    }
}

static void add(Neighbourhood *near, const Catalog *catalog, Neighbour *neighbour) {
    if (!neighbour || neighbour->chosen_in == near->choices) return;
    neighbour->chosen_in = near->choices;
    const Instance *instance = &catalog->instances.items[index_of(near, neighbour)];
    vector_push(&near->chosen, index_of(near, neighbour));
    vector_push(&near->catalog.instances, *instance);
    if (neighbour->is_token) vector_push(&near->catalog.tokens, instance->address);
    FOR_EACH (target, &neighbour->targets) vector_push(&near->catalog.targets, catalog->targets.items[*target]);
}

// Nearest first, and of one that has many, a run from a random place.
static void add_partners(Neighbourhood *near, const Catalog *catalog, Random *random, size_t from) {
    for (size_t i = from; i < near->chosen.count && near->chosen.count < CHOSEN_LIMIT; i++) {
        const Neighbour *neighbour = &near->all.items[near->chosen.items[i]];
        size_t count = neighbour->partners.count, start = count ? random_below(random, count) : 0;
        for (size_t j = 0; j < MIN(count, PARTNERS_EACH); j++)
            add(near, catalog, &near->all.items[neighbour->partners.items[(start + j) % count]]);
    }
}

const Catalog *neighbourhood_choose(Neighbourhood *near, const Sandbox *sandbox, Random *random, Sequence calls) {
    const Catalog *catalog = &sandbox->catalog;
    if (!sandbox->subject->rules.has_attacker || catalog->instances.count <= FEW_INSTANCES || !catalog->targets.count ||
        random_one_in(random, WHOLE_RARITY))
        return catalog;
    catch_up(near, catalog);
    near->choices++;
    near->chosen.count = near->catalog.instances.count = near->catalog.targets.count = near->catalog.tokens.count = 0;
    FOR_EACH (call, &calls) add(near, catalog, neighbour_at(near, call->target));
    add_partners(near, catalog, random, 0);
    size_t known = near->chosen.count;
    for (int i = 0; i < STRANGERS; i++)
        add(near, catalog, neighbour_at(near, RANDOM_ITEM(random, &catalog->targets).address));
    add_partners(near, catalog, random, known);
    if (!near->catalog.tokens.count && catalog->tokens.count)
        add(near, catalog, neighbour_at(near, RANDOM_ITEM(random, &catalog->tokens)));
    return near->catalog.targets.count && !near->catalog.tokens.count == !catalog->tokens.count ? &near->catalog
                                                                                                : catalog;
}
