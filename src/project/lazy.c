#include "project/lazy.h"

#include "project/load/skim.h"

// Two threads may both make it. The first to finish wins.
void *lazy_make(Lazy *lazy) {
    void *made = lazy->make(lazy), *earlier = NULL;
    if (atomic_compare_exchange_strong(&lazy->value, &earlier, made)) return made;
    lazy->release(made);
    return earlier;
}

void lazy_release_all(Lazy *first) {
    for (Lazy *lazy = first; lazy; lazy = lazy->next)
        if (lazy->value) lazy->release(lazy->value);
}

static void *parse(const Lazy *lazy) {
    return skim_parse(((const LazyJson *)lazy)->text) ?: json_null();
}

static void release_tree(void *tree) {
    json_decref(tree);
}

LazyJson *lazy_json_new(Arena *arena, Lazy **list, Bytes text) {
    LazyJson *json = ARENA_NEW(arena, LazyJson);
    *json = (LazyJson){{.make = parse, .release = release_tree, .next = *list}, text};
    *list = &json->lazy;
    return json;
}

const json_t *lazy_json_tree(LazyJson *json) {
    const json_t *tree = json ? lazy_value(&json->lazy) : NULL;
    return json_is_object(tree) ? tree : NULL;
}
