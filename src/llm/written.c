#include "llm/written.h"

#include "llm/answer.h"

Strings written_arguments(Arena *arena, const json_t *arguments) {
    const char **texts = ARENA_ARRAY(arena, const char *, json_array_size(arguments) + json_object_size(arguments) + 1);
    size_t count = 0;
    for (; count < json_array_size(arguments); count++)
        texts[count] = answer_text(arena, json_array_get(arguments, count));
    // By name, they come in the order that they were written.
    for (void *item = json_object_iter((json_t *)arguments); item;
         item = json_object_iter_next((json_t *)arguments, item))
        texts[count++] = answer_text(arena, json_object_iter_value(item));
    if (json_string_length(arguments)) texts[count++] = answer_text(arena, arguments);
    return (Strings){texts, count};
}

json_t *written_arguments_schema(size_t most) {
    return schema_of_list(schema_of_string(), 0, MAX(most, 1));
}

bool written_set_arguments(Formulas *formulas, Call *call, Strings arguments, Error *error) {
    if (!formula_read_list(formulas, call, arguments, error)) return false;
    // Without data, the call would go to `receive`.
    if (call->function->abi->role == ABI_FALLBACK &&
        abi_find_signature(call->function->contract->abi.functions, "receive"))
        call->data = bytes_of_string("?");
    // A contract that passes a call on could be made to cheat, which no real one can.
    return !holds_address(call->data, CHEATS_ADDRESS) || FAIL(error, "the address of the cheatcodes may not be passed");
}

bool written_set_ether(Formulas *formulas, Call *call, const char *amount, Error *error) {
    const Rules *rules = &formulas->sandbox->subject->rules;
    if (!formula_read_ether(formulas, call, *amount ? amount : "0", error)) return false;
    if (!written_takes_ether(rules, call->function))
        return word_is_zero(call->value) || FAIL(error, "%s takes no ether", call->function->abi->name);
    Word most = word_mask(ETHER_BITS);
    if (word_less(rules->max_value, most)) most = rules->max_value;
    return !word_less(most, call->value) || FAIL(error, "no sender can pay more than %s wei", word_decimal(most).text);
}

const char *written_parameters(Arena *arena, const AbiFunction *abi) {
    Text text = {0};
    text_add(&text, "(");
    for (size_t i = 0; i < abi->inputs->count; i++) {
        const AbiType *type = &abi->inputs->items[i];
        text_printf(&text, "%s%s%s", i ? ", " : "", type->canonical, *type->name ? " " : "");
        text_add_printable(&text, type->name);
    }
    text_add(&text, abi->mutability == ABI_PAYABLE ? ") payable" : ")");
    return text_finish(&text, arena);
}
