// Gives inputs recipes, which are worked out when the call runs.
#include "search/mutate/mutators.h"

enum { VIEW_TRIES = 16 };

typedef bool Suits(const Inputs *inputs, const Input *input);

// One of the call's own. Null if none suits, or it is not the search's to choose.
static const Input *choose_input(Generator *gen, Call *call, Suits *suits) {
    if (!gen->subject->rules.has_attacker || call->function->opens) return NULL;
    inputs_list(&gen->inputs, gen->subject, (Sequence){call, 1}, 0, INPUT_VALUE);
    const Input *chosen = NULL;
    size_t seen = 0;
    FOR_EACH (input, &gen->inputs)
        if (!input->node && suits(&gen->inputs, input) && one_in(gen, ++seen)) chosen = input;
    return chosen;
}

static bool is_amount(const Inputs *inputs UNUSED, const Input *input) {
    return (input->kind == INPUT_ARGUMENT || input->kind == INPUT_VALUE) && input->type->kind == ABI_UINT &&
           input->type->bits >= LEAST_AMOUNT_BITS;
}

// A view that returns a number, of nothing or of one account. Null if none turns up.
static const Target *choose_view(Generator *gen) {
    for (int i = 0; i < VIEW_TRIES; i++) {
        const Target *target = &RANDOM_ITEM(&gen->random, &gen->catalog->targets);
        const AbiType *inputs = target->function->abi->inputs, *outputs = target->function->abi->outputs;
        if (function_only_reads(target->function) && outputs->count && outputs->items->kind == ABI_UINT &&
            (!inputs->count || (inputs->count == 1 && inputs->items->kind == ABI_ADDRESS)))
            return target;
    }
    return NULL;
}

// All of something that the caller or the target has, or a part of it, or just above or below that.
bool mutate_share(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    const Input *input = choose_input(gen, call, is_amount);
    if (!input) return false;
    const Target *view = one_in(gen, 4) ? NULL : choose_view(gen);
    Recipe recipe = {.kind = view ? RECIPE_VIEW : RECIPE_BALANCE, .account = view ? view->address : call->target};
    recipe.share = one_in(gen, 2) ? WHOLE_SHARE : 1 + (uint32_t)below(gen, WHOLE_SHARE);
    recipe.plus = one_in(gen, 2) ? 0 : (int32_t)below(gen, 3) - 1;
    if (view) {
        const AbiFunction *abi = view->function->abi;
        AbiValue arguments = abi_zero(&gen->scratch, abi->inputs);
        FOR_EACH (holder, &arguments) holder->word = one_in(gen, 3) ? call->target : call_caller(call);
        recipe.query = abi_encode(&gen->scratch, abi->prefix, &arguments);
    }
    input_set_recipe(&gen->scratch, (Sequence){call, 1}, input, recipe);
    return true;
}

bool mutate_signature(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    const Input *input =
        call_stats_of(gen, call)->checks_signatures ? choose_input(gen, call, input_starts_signature) : NULL;
    if (!input) return false;
    input_set_signature(&gen->scratch, call, input);
    return true;
}
