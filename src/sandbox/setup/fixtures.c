#include "sandbox/setup/fixtures.h"

#include "sandbox/transact.h"
#include <strings.h>

#define PREFIX "fixture"
enum { VALUE_LIMIT = 4096 }; // of a getter that never reverts

// Names match in any case, and without the underscores around them.
static Bytes stem_of(const char *name) {
    Bytes stem = bytes_of_string(name + strspn(name, "_"));
    while (stem.size && stem.data[stem.size - 1] == '_') stem.size--;
    return stem;
}

static bool ask(Sandbox *sandbox, AbiValue *value, Address suite, const AbiFunction *getter, size_t index) {
    uint8_t data[SELECTOR_SIZE + WORD_SIZE];
    memcpy(data, getter->prefix.data, SELECTOR_SIZE);
    word_store(data + SELECTOR_SIZE, word_of(index));
    Result result = sandbox_check(sandbox, suite, (Bytes){data, getter->inputs->count ? sizeof data : SELECTOR_SIZE});
    if (result.status != STATUS_SUCCESS ||
        !abi_decode(&sandbox->arena, value, getter->outputs, bytes_copy(&sandbox->arena, result.output)))
        return false;
    // The getter of an array of structs gives the fields one by one.
    if (value->count == 1) *value = *value->items;
    return true;
}

// A function returns the whole list. A public array is read an item at a time, until that fails.
static Fixture read_fixture(Sandbox *sandbox, Address suite, const AbiFunction *getter) {
    Fixture fixture = {.name = getter->name + strlen(PREFIX)};
    AbiValue value;
    if (!getter->inputs->count) {
        if (!ask(sandbox, &value, suite, getter, 0) || value.type->kind == ABI_TUPLE) return fixture;
        return (Fixture){fixture.name, value.items, value.count};
    }
    VECTOR(AbiValue) values = {0};
    while (values.count < VALUE_LIMIT && ask(sandbox, &value, suite, getter, values.count)) vector_push(&values, value);
    fixture.items = ARENA_COPY_ITEMS(&sandbox->arena, values);
    fixture.count = values.count;
    vector_free(&values);
    return fixture;
}

void fixtures_read(Sandbox *sandbox, Address suite) {
    FOR_EACH (function, &sandbox->subject->contract->abi.functions) {
        if (!string_starts_with(function->name, PREFIX)) continue;
        Fixture fixture = read_fixture(sandbox, suite, function);
        if (fixture.count) vector_push(&sandbox->catalog.fixtures, fixture);
    }
}

const Fixture *fixtures_for(const Sandbox *sandbox, const AbiType *parameter) {
    FOR_EACH (fixture, &sandbox->catalog.fixtures) {
        Bytes own = stem_of(fixture->name), wanted = stem_of(parameter->name);
        if (own.size == wanted.size && strncasecmp((const char *)own.data, (const char *)wanted.data, own.size) == 0 &&
            string_equal(fixture->items->type->canonical, parameter->canonical))
            return fixture;
    }
    return NULL;
}
