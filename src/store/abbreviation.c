#include "store/abbreviation.h"

#include "abi/interface.h"
#include "base/text.h"
#include "evm/word.h"

static const char *const INHERITED[] = {"contract", "target", "sender"};

enum { SELECTOR_LENGTH = 2 + 2 * SELECTOR_SIZE, WORD_LENGTH = 2 * WORD_SIZE }; // in hexadecimal

static void replace_field(json_t *call, const char *old, const char *key, Text *value) {
    json_object_del(call, old);
    json_object_set_new(call, key, json_string(text_string(value)));
}

static void abbreviate_data(json_t *call) {
    const char *data = json_string_value(json_object_get(call, "data")) ?: "";
    size_t length = strlen(data);
    if (length <= SELECTOR_LENGTH || (length - SELECTOR_LENGTH) % WORD_LENGTH) return;
    Text words = {0};
    text_append(&words, data, SELECTOR_LENGTH);
    for (const char *word = data + SELECTOR_LENGTH; *word; word += WORD_LENGTH) {
        size_t zeros = MIN(strspn(word, "0"), (size_t)WORD_LENGTH - 1);
        text_add(&words, " ");
        text_append(&words, word + zeros, WORD_LENGTH - zeros);
    }
    replace_field(call, "data", "words", &words);
    text_free(&words);
}

static bool expand_data(json_t *call) {
    if (!json_object_get(call, "words")) return true;
    const char *words = json_string_value(json_object_get(call, "words")) ?: "";
    if (strcspn(words, " ") != SELECTOR_LENGTH) return false;
    Text data = {0};
    text_append(&data, words, SELECTOR_LENGTH);
    const char *gap = words + SELECTOR_LENGTH;
    for (size_t length; *gap && (length = strcspn(gap + 1, " ")) && length <= WORD_LENGTH; gap += 1 + length) {
        for (size_t zeros = length; zeros < WORD_LENGTH; zeros++) text_add(&data, "0");
        text_append(&data, gap + 1, length);
    }
    bool is_whole = !*gap;
    replace_field(call, "words", "data", &data);
    text_free(&data);
    return is_whole;
}

void calls_abbreviate(json_t *calls) {
    for (size_t i = json_array_size(calls); i--;) {
        json_t *call = json_array_get(calls, i), *before = i ? json_array_get(calls, i - 1) : NULL;
        for (size_t k = 0; k < COUNT_OF(INHERITED); k++)
            if (json_equal(json_object_get(call, INHERITED[k]), json_object_get(before, INHERITED[k])))
                json_object_del(call, INHERITED[k]);
        abbreviate_data(call);
    }
}

bool calls_expand(json_t *calls) {
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_t *call = json_array_get(calls, i), *before = i ? json_array_get(calls, i - 1) : NULL;
        for (size_t k = 0; k < COUNT_OF(INHERITED); k++)
            if (!json_object_get(call, INHERITED[k]))
                json_object_set(call, INHERITED[k], json_object_get(before, INHERITED[k]));
        if (!expand_data(call)) return false;
    }
    return true;
}
