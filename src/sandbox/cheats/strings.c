// Values to text and back.
#include "sandbox/cheats/data/coerce.h"
#include "sandbox/cheats/data/data.h"

void cheat_print_value(Text *text, const AbiValue *value) {
    Word word = value->word;
    switch (value->type->kind) {
    case ABI_UINT: text_add(text, word_decimal(word).text); break;
    case ABI_INT:
        text_add(text, word_is_negative(word) ? "-" : "");
        text_add(text, word_decimal(word_is_negative(word) ? word_negate(word) : word).text);
        break;
    case ABI_ADDRESS: text_add(text, abi_checksummed(word_to_address(word)).text); break;
    case ABI_BOOL: text_add(text, word_is_zero(word) ? "false" : "true"); break;
    case ABI_FIXED_BYTES: text_add(text, word_hex(word, 2 * WORD_SIZE).text); break;
    case ABI_STRING: text_append(text, value->bytes.data, value->bytes.size); break;
    case ABI_BYTES:
        text_add(text, "0x");
        for (size_t i = 0; i < value->bytes.size; i++) text_printf(text, "%02x", value->bytes.data[i]);
        break;
    default:
        text_add(text, "[");
        FOR_EACH (item, value) {
            if (item != value->items) text_add(text, ", ");
            cheat_print_value(text, item);
        }
        text_add(text, "]");
    }
}

static Status to_string(const Cheat *cheat) {
    Text *text = cheat_scratch(cheat->state);
    cheat_print_value(text, cheat_values(cheat));
    return cheat_return_bytes(cheat, text_bytes(text));
}

static Status parse(const Cheat *cheat) {
    AbiValue value;
    const AbiType *type = cheat->abi->outputs->items;
    return coerce_text(cheat_arena(cheat), &value, type, cheat_text(cheat, 0), NULL, cheat_fault(cheat))
               ? cheat_return(cheat, &value)
               : cheat_fail_with_fault(cheat);
}

// clang-format off
#define TYPE_ROWS(Name, type)                     \
    {"toString(" type ")(string)", to_string, 0}, \
    {"parse" Name "(string)(" type ")", parse, 0}

const CheatRow STRING_CHEATS[] = {
    CHEAT_TYPES(TYPE_ROWS),
    {0},
};
// clang-format on
