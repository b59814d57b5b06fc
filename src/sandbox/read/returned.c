#include "sandbox/read/returned.h"

#include <inttypes.h>

#include "sandbox/transact.h"

const Returned *returned_add(Arena *arena, const Returned *list, Sandbox *sandbox, const Call *call,
                             const Outcome *outcome) {
    Returned *added = ARENA_NEW(arena, Returned);
    *added = (Returned){list, .number = list ? list->number + 1 : 1};
    if (!outcome || outcome->status != STATUS_SUCCESS) return added;
    if (function_is_constructor(call->function)) {
        Term address = term_of_word(arena, "address", sandbox->vm->record.calls.items->recipient->address);
        added->outputs = abi_type_parse(arena, "(address)", &(Error){0});
        added->data = abi_encode(arena, (Bytes){0}, &(Term){added->outputs, .items = &address, .count = 1});
    } else {
        added->outputs = call->function->abi->outputs;
        added->data = bytes_copy(arena, outcome->output);
    }
    return added;
}

static bool decode(Arena *arena, Term *term, const Sandbox *sandbox, const AbiType *outputs, Bytes data, size_t *spent,
                   Error *error) {
    *spent += data.size;
    if (!outputs || !outputs->count || !abi_decode(arena, term, outputs, data))
        return FAIL(error, "it failed, or returned nothing");
    if (secrets_split(arena, sandbox->subject->project->secrets, data).count) return FAIL(error, "it returns a secret");
    if (term->count == 1) *term = *term->items;
    return true;
}

bool returned_by_call(Arena *arena, Term *term, const Sandbox *sandbox, const Returned *list, uint64_t number,
                      size_t *spent, Error *error) {
    while (list && list->number != number) list = list->before;
    if (!list) return FAIL(error, "$%" PRIu64 " is no earlier call", number);
    return decode(arena, term, sandbox, list->outputs, list->data, spent, error) ||
           FAIL_WITHIN(error, "$%" PRIu64 " has no value", number);
}

bool returned_by_view(Arena *arena, Term *term, Sandbox *sandbox, Target view, Bytes query, size_t *spent,
                      Error *error) {
    const AbiFunction *abi = view.function->abi;
    // A view that passes a call on could be made to read files or the environment.
    if (holds_address(query, CHEATS_ADDRESS)) return FAIL(error, "the address of the cheatcodes may not be passed");
    Bytes data = bytes_copy(arena, sandbox_ask(sandbox, view.address, query));
    if (!decode(arena, term, sandbox, abi->outputs, data, spent, error))
        return FAIL_WITHIN(error, "%s has no value", abi->signature);
    term_set_source(arena, abi->outputs->count == 1 ? term : term->items,
                    (Recipe){RECIPE_VIEW, .account = view.address, .query = query});
    return true;
}
