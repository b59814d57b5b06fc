#include "oracle/deposits/ways_out.h"

#include <strings.h>

#include "oracle/questions.h"
#include "sandbox/transact.h"
#include "subject/input.h"
#include "subject/parameter.h"

enum { AMOUNT_LIMIT = 28, VIEW_LIMIT = 8, PLACE_LIMIT = 4, WAY_LIMIT = 600 };

typedef struct Amounts {
    struct {
        Word word;
        Recipe recipe; // its query is empty for a plain number
    } items[AMOUNT_LIMIT];
    size_t count;
} Amounts;

static void add_amount(Amounts *amounts, Word word, Recipe recipe) {
    FOR_EACH (known, amounts)
        if (word_equal(known->word, word)) return;
    if (amounts->count == AMOUNT_LIMIT) return;
    amounts->items[amounts->count].word = word;
    amounts->items[amounts->count++].recipe = recipe;
}

static Amounts list_amounts(Arena *arena, Sandbox *sandbox, const Position *position) {
    Amounts amounts = {0};
    FOR_EACH (target, &sandbox->catalog.targets) {
        if (amounts.count == VIEW_LIMIT || !question_is_holding(target->function) ||
            !LISTS_ADDRESS(&position->contracts, target->address))
            continue;
        Bytes query = question_plain(arena, target, position->user, position->user, word_of(0)).data;
        Result result = sandbox_check(sandbox, target->address, query);
        if (result.status == STATUS_SUCCESS && !word_is_zero(word_at(result.output, 0)))
            add_amount(&amounts, word_at(result.output, 0),
                       (Recipe){RECIPE_VIEW, .share = WHOLE_SHARE, .account = target->address, .query = query});
    }
    Word paid = position->paid;
    const Word plain[] = {paid,
                          word_sub(paid, word_shr(paid, 5)),
                          word_shr(paid, 1),
                          word_shr(paid, 3),
                          WORD_MAX,
                          word_of(0),
                          word_of(1),
                          word_of(64)};
    FOR_EACH (number, &position->numbers) add_amount(&amounts, *number, (Recipe){0});
    for (size_t i = 0; i < COUNT_OF(plain); i++) add_amount(&amounts, plain[i], (Recipe){0});
    return amounts;
}

// What the entry gave for the same thing, such as a market or a token.
static const AbiValue *given_for(const AbiValue *entry, const AbiType *type) {
    FOR_EACH (given, entry) {
        bool is_named_alike = *type->name && !strcasecmp(given->type->name, type->name);
        bool is_key = type->kind == ABI_TUPLE || type->kind == ABI_FIXED_BYTES;
        bool is_id = type->kind == ABI_UINT && word_fits_64(given->word) && (parameter_is_id(type) || type->bits < 64);
        if (string_equal(given->type->canonical, type->canonical) &&
            (is_key || (is_named_alike && (is_id || type->kind != ABI_UINT))))
            return given;
    }
    return NULL;
}

typedef struct Filling {
    Arena *arena;
    const Position *position;
    AbiValue entry;
    Word amount;
    size_t place, seen; // which of the numbers gets the amount, from 1; 0 for all
    bool has_minimum;   // one of the others is a limit on slippage,
    uint64_t least;     // and gets this, since some code refuses zero
} Filling;

static void fill(Filling *f, AbiValue *value) {
    const AbiType *type = value->type;
    const AbiValue *given = given_for(&f->entry, type);
    if (given) {
        *value = *given;
        return;
    }
    if (type->kind == ABI_ARRAY) {
        AbiValue item = abi_zero(f->arena, type->items);
        *value = (AbiValue){type, .items = arena_copy(f->arena, &item, sizeof item), .count = 1};
    }
    if (type->kind == ABI_ADDRESS)
        value->word = parameter_is_token(type) ? f->position->asset.token : f->position->user;
    if (type->kind == ABI_UINT && PARAMETER_NAMED(type, "deadline"))
        value->word = word_mask(type->bits);
    else if (type->kind == ABI_UINT && (++f->seen == f->place || !f->place))
        value->word = abi_normalise(type, f->amount);
    else if (type->kind == ABI_UINT && PARAMETER_NAMED(type, "min", "minimum")) {
        value->word = word_of(f->least);
        f->has_minimum = true;
    }
    FOR_EACH (item, value) fill(f, item);
}

static void attach_recipe(Arena *arena, const Subject *subject, Call *call, Word amount, Recipe recipe) {
    Inputs inputs = {0};
    inputs_list_arguments(&inputs, subject, call);
    FOR_EACH (input, &inputs)
        if (input->type->kind == ABI_UINT && word_equal(input_get((Sequence){call, 1}, input), amount))
            input_set_recipe(arena, (Sequence){call, 1}, input, recipe);
    inputs_free(&inputs);
}

static Call filled_call(Filling *f, const Subject *subject, const Target *target, Recipe recipe) {
    const AbiFunction *abi = target->function->abi;
    AbiValue arguments = abi_zero(f->arena, abi->inputs);
    f->seen = 0;
    f->has_minimum = false;
    FOR_EACH (argument, &arguments) fill(f, argument);
    Call call = {target->function, target->address, f->position->user,
                 .data = abi_encode(f->arena, abi->prefix, &arguments)};
    if (recipe.query.size) attach_recipe(f->arena, subject, &call, f->amount, recipe);
    return call;
}

static void add_ways(WaysOut *ways, Filling *f, const Subject *subject, const Target *target, const Amounts *amounts) {
    FOR_EACH (amount, amounts) {
        f->amount = amount->word;
        f->seen = 0;
        for (f->place = 0; f->place <= (f->seen > 1 ? MIN(f->seen, PLACE_LIMIT) : 0) && ways->count < WAY_LIMIT;
             f->place++)
            for (f->least = 0; f->least <= f->has_minimum; f->least++)
                vector_push(ways, filled_call(f, subject, target, amount->recipe));
        if (!f->seen) return;
    }
}

void ways_out_list(WaysOut *ways, Arena *arena, Sandbox *sandbox, const Position *position) {
    const Call *entry = position->entry;
    Amounts amounts = list_amounts(arena, sandbox, position);
    Filling filling = {arena, position, .place = 0};
    if (!abi_decode(arena, &filling.entry, entry->function->abi->inputs, call_arguments(entry)))
        filling.entry.count = 0;
    FOR_EACH (target, &sandbox->catalog.targets) {
        const Function *function = target->function;
        if (!LISTS_ADDRESS(&position->contracts, target->address) || function == entry->function) continue;
        if (question_may_act(function)) add_ways(ways, &filling, sandbox->subject, target, &amounts);
        bool approves = function->abi->selector == SELECTOR_APPROVE || function->abi->selector == SELECTOR_APPROVE_ALL;
        if (approves && !word_equal(target->address, entry->target))
            vector_push(ways, question_plain(arena, target, position->user, entry->target, WORD_MAX));
    }
}
