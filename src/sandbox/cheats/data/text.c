// Searching, cutting and encoding strings.
#include <openssl/evp.h>
#include <unicase.h>

#include "evm/keccak.h"
#include "sandbox/cheats/data/data.h"

enum { UPPER = 1, FOR_URL = 1 };

static Status change_case(const Cheat *cheat) {
    Bytes text = cheat_text(cheat, 0);
    size_t size = 0;
    uint8_t *changed = memory_checked(
        (cheat->variant == UPPER ? u8_toupper : u8_tolower)(text.data, text.size, "", NULL, NULL, &size));
    Status status = cheat_return_bytes(cheat, (Bytes){changed, size});
    free(changed);
    return status;
}

static Status trim(const Cheat *cheat) {
    return cheat_return_bytes(cheat, unicode_trim(cheat_text(cheat, 0)));
}

static Status replace(const Cheat *cheat) {
    Splitter splitter = {.rest = cheat_text(cheat, 0), .separator = cheat_text(cheat, 1)};
    Bytes replacement = cheat_text(cheat, 2);
    Text text = {0};
    for (Bytes part; text.length <= DATA_SIZE_LIMIT && splitter_next(&splitter, &part);) {
        text_append(&text, part.data, part.size);
        if (!splitter.has_ended) text_append(&text, replacement.data, replacement.size);
    }
    return cheat_return_text(cheat, &text);
}

static Status split(const Cheat *cheat) {
    Splitter splitter = {.rest = cheat_text(cheat, 0), .separator = cheat_text(cheat, 1)};
    AbiValues parts = {0};
    for (Bytes part; parts.count <= JSON_VALUE_LIMIT && splitter_next(&splitter, &part);)
        vector_push(&parts, (AbiValue){.bytes = part});
    if (splitter.has_ended) return cheat_return_list(cheat, &parts);
    vector_free(&parts);
    return cheat_refuse(cheat, "its result is over assay's limit of %d parts", JSON_VALUE_LIMIT);
}

static Status search(const Cheat *cheat) {
    Bytes text = cheat_text(cheat, 0), key = cheat_text(cheat, 1);
    const uint8_t *found = memmem(text.data, text.size, key.data, key.size);
    if (cheat->abi->outputs->items->kind == ABI_BOOL) return cheat_return_word(cheat, word_of(found != NULL));
    return cheat_return_word(cheat, found ? word_of((uint64_t)(found - text.data)) : WORD_MAX);
}

static Status to_base64(const Cheat *cheat) {
    Bytes data = cheat_type(cheat, 0)->kind == ABI_STRING ? cheat_text(cheat, 0) : cheat_bytes(cheat, 0);
    uint8_t *digits = arena_take(cheat_arena(cheat), (data.size + 2) / 3 * 4 + 1);
    size_t size = (size_t)EVP_EncodeBlock(digits, data.data, (int)data.size);
    for (size_t i = 0; cheat->variant == FOR_URL && i < size; i++)
        digits[i] = digits[i] == '+' ? '-' : digits[i] == '/' ? '_' : digits[i];
    return cheat_return_bytes(cheat, (Bytes){digits, size});
}

// EIP-137. forge normalises a name only by dropping U+FE0F, which selects the form of an emoji.
static Status ens_namehash(const Cheat *cheat) {
    Splitter splitter = {.rest = cheat_text(cheat, 0), .separator = bytes_of_string("\xef\xb8\x8f")};
    bool is_root = !splitter.rest.size;
    Text *name = cheat_scratch(cheat->state);
    text_add(name, ".");
    for (Bytes part; splitter_next(&splitter, &part);) text_append(name, part.data, part.size);
    Word node = word_of(0);
    for (const char *end = name->data + name->length, *dot; !is_root && end > name->data; end = dot) {
        dot = string_last_within(name->data, '.', (size_t)(end - name->data));
        uint8_t pair[2 * WORD_SIZE];
        word_store(pair, node);
        word_store(pair + WORD_SIZE, keccak((Bytes){(const uint8_t *)dot + 1, (size_t)(end - dot - 1)}));
        node = keccak((Bytes){pair, sizeof pair});
    }
    return cheat_return_word(cheat, node);
}

const CheatRow TEXT_CHEATS[] = {
    {"toLowercase(string)(string)", change_case, 0},
    {"toUppercase(string)(string)", change_case, UPPER},
    {"trim(string)(string)", trim, 0},
    {"replace(string,string,string)(string)", replace, 0},
    {"split(string,string)(string[])", split, 0},
    {"indexOf(string,string)(uint256)", search, 0},
    {"contains(string,string)(bool)", search, 0},
    {"toBase64(bytes)(string)", to_base64, 0},
    {"toBase64(string)(string)", to_base64, 0},
    {"toBase64URL(bytes)(string)", to_base64, FOR_URL},
    {"toBase64URL(string)(string)", to_base64, FOR_URL},
    {"ensNamehash(string)(bytes32)", ens_namehash, 0},
    {0},
};
