#include "oracle/questions.h"

#include "sandbox/attacker/market.h"
#include "sandbox/targets.h"

static void fill(AbiValue *value, Address account, Word number) {
    if (value->type->kind == ABI_ADDRESS) value->word = account;
    if (value->type->kind == ABI_UINT || value->type->kind == ABI_BOOL)
        value->word = abi_normalise(value->type, number);
    FOR_EACH (item, value) fill(item, account, number);
}

Call question_plain(Arena *arena, const Target *target, Address sender, Address account, Word number) {
    const AbiFunction *abi = target->function->abi;
    AbiValue arguments = abi_zero(arena, abi->inputs);
    fill(&arguments, account, number);
    return (Call){target->function, target->address, sender, .data = abi_encode(arena, abi->prefix, &arguments)};
}

Call question_of_words(Arena *arena, const Sandbox *sandbox, Address sender, Address target, uint32_t selector,
                       const Word *words, size_t count) {
    const Target *found = targets_find(sandbox, target, selector);
    return (Call){found ? found->function : NULL, target, sender, .data = market_encode(arena, selector, words, count)};
}
