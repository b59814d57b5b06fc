#include "sandbox/setup/routes.h"

#include "base/map.h"

enum { NO_SUCH_SELECTOR = 0x5a55a75a, SELECTOR_FACETS = 0x7a0ed627, LISTED_LIMIT = 4096 };
enum { ASKING_GAS = 1 << 20, LOUPE_GAS = 1 << 27 }; // some loupes take time by the square of their selectors

typedef VECTOR(uint32_t) SelectorList;

// The place that an offset in ABI data points to, or the end of the data.
static uint64_t follow(Bytes data, uint64_t base, uint64_t at) {
    return MIN(base + MIN(word_clamp(word_at(data, at)), data.size), data.size);
}

static uint64_t length_at(Bytes data, uint64_t at) {
    return MIN(word_clamp(word_at(data, at)), bytes_after(data, at + WORD_SIZE).size / WORD_SIZE);
}

// From an (address, bytes4[])[]. Anything else gives selectors that lead nowhere.
static void read_loupe(SelectorList *selectors, Bytes output) {
    uint64_t facets = follow(output, 0, 0), first = facets + WORD_SIZE;
    for (uint64_t i = 0; i < length_at(output, facets); i++) {
        uint64_t facet = follow(output, first, first + i * WORD_SIZE), list = follow(output, facet, facet + WORD_SIZE);
        for (uint64_t j = 1; j <= length_at(output, list) && selectors->count < LISTED_LIMIT; j++)
            vector_push(selectors, bytes_first_four(bytes_after(output, list + j * WORD_SIZE)));
    }
}

static Route *route_to(const Routes *routes, Address address, Address code_at) {
    FOR_EACH (route, routes)
        if (word_equal(route->address, address) && word_equal(route->code_at, code_at)) return route;
    return NULL;
}

static void try_selector(Arena *arena, Routes *routes, const Asker *asker, Address address, uint32_t selector) {
    asker->ask(asker->context, address, selector, ASKING_GAS);
    FOR_EACH (call, &asker->vm->record.calls) {
        if (call->opcode != OP_DELEGATECALL || !word_equal(call->recipient->address, address) ||
            call->selector != selector || !call->code->bytes.size || call->code->is_foreign ||
            call->code_account == call->recipient)
            continue;
        Route *route = route_to(routes, address, call->code_account->address);
        if (route && !route->selectors.count) continue;
        if (!route) *(route = vector_add(routes)) = (Route){address, .code_at = call->code_account->address};
        if (selector == NO_SUCH_SELECTOR) continue;
        uint32_t *items = ARENA_ARRAY(arena, uint32_t, route->selectors.count + 1);
        for (size_t i = 0; i < route->selectors.count; i++) items[i] = route->selectors.items[i];
        items[route->selectors.count++] = selector;
        route->selectors.items = items;
    }
}

// A proxy of any kind shows itself by passing on a call that it does not know, unless that is its admin's.
void routes_find(Arena *arena, Routes *routes, const Asker *asker, Address address, Selectors guesses) {
    SelectorList selectors = {0};
    vector_push(&selectors, NO_SUCH_SELECTOR);
    read_loupe(&selectors, asker->ask(asker->context, address, SELECTOR_FACETS, LOUPE_GAS));
    FOR_EACH (guess, &guesses) vector_push(&selectors, *guess);
    Map tried = {0};
    FOR_EACH (selector, &selectors)
        if (map_add(&tried, *selector)) try_selector(arena, routes, asker, address, *selector);
    map_free(&tried);
    vector_free(&selectors);
}
