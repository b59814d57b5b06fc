#include "subject/parameter.h"

#include <ctype.h>
#include <strings.h>

// A run of capitals is one word, as in `tokenID` and `NFTOwner`.
static size_t word_length(const unsigned char *name) {
    size_t length = 1;
    if (isupper(name[0]) && isupper(name[1])) {
        while (isupper(name[length])) length++;
        bool is_plural = name[length] == 's' && !islower(name[length + 1]);
        return length + is_plural - (!is_plural && islower(name[length]));
    }
    while (isalpha(name[0]) && islower(name[length])) length++;
    return length;
}

bool parameter_has_word(const AbiType *type, const char *const *words) {
    size_t length = 0;
    for (const char *at = type->name; *at; at += length) {
        length = word_length((const unsigned char *)at);
        for (const char *const *word = words; *word; word++) {
            if (tolower((unsigned char)*at) != **word) continue;
            size_t wanted = strlen(*word);
            bool fits = length == wanted || (length == wanted + 1 && tolower((unsigned char)at[wanted]) == 's');
            if (fits && !strncasecmp(at, *word, wanted)) return true;
        }
    }
    return false;
}
