#include "cli/flags.h"

#include <math.h>
#include <stdio.h>

#include "base/vector.h"
#include "evm/word.h"

enum { HELP_COLUMN = 25, JOB_LIMIT = 1024 };

bool flag_text(void *field, const char *value, Error *error) {
    *(const char **)field = value;
    return *value || FAIL(error, "its value is empty");
}

bool flag_switch(void *field, const char *value UNUSED, Error *error UNUSED) {
    *(bool *)field = true;
    return true;
}

bool flag_seconds(void *field, const char *value, Error *error) {
    char *end;
    double seconds = *(double *)field = strtod(value, &end);
    return (!*end && isfinite(seconds) && seconds > 0) ||
           FAIL(error, "expected a number of seconds above 0, not \"%s\"", value);
}

bool flag_number(void *field, const char *value, Error *error) {
    Word word;
    if (!word_parse(&word, value) || word_bit_length(word) > 63)
        return FAIL(error, "expected a whole number below 2^63, not \"%s\"", value);
    *(uint64_t *)field = word.limb[0];
    return true;
}

bool flag_count(void *field, const char *value, Error *error) {
    return flag_number(field, value, error) && (*(uint64_t *)field || FAIL(error, "expected a number above 0"));
}

bool flag_jobs(void *field, const char *value, Error *error) {
    return flag_count(field, value, error) && (*(uint64_t *)field <= JOB_LIMIT || FAIL(error, "at most %d", JOB_LIMIT));
}

bool flags_read_set(bool *set, const char *list, const char *(*name_at)(unsigned index), unsigned count, Error *error) {
    for (size_t length;; list += length + 1) {
        length = strcspn(list, ",");
        Bytes word = {(const uint8_t *)list, length};
        bool is_all = bytes_equal(word, bytes_of_string("all")), named = false;
        for (unsigned i = 0; i < count; i++)
            if (is_all || bytes_equal(word, bytes_of_string(name_at(i)))) set[i] = named = true;
        if (!named) {
            error_format(error, "\"%.*s\" is none of", (int)length, list);
            for (unsigned i = 0; i < count; i++) text_printf(&error->text, "%s %s", i ? "," : "", name_at(i));
            return false;
        }

        if (!list[length]) return true;
    }
}

static const Flag *find(Flags flags, const char *word) {
    size_t length = strcspn(word, "=");
    FOR_EACH (flag, &flags)
        if (string_starts_with(word, "--") && strlen(flag->name) + 2 == length &&
            string_starts_with(word + 2, flag->name))
            return flag;
    return NULL;
}

// Reads the flag at `*index`, and moves on to its value if that is a word of its own.
static bool read_flag(Flags flags, void *options, Strings words, size_t *index, Error *error) {
    const char *word = words.items[*index], *equals = strchr(word, '=');
    const Flag *flag = find(flags, word);
    if (!flag) return FAIL(error, "unknown flag %.*s", (int)strcspn(word, "=:"), word);
    if (!flag->placeholder && equals) return FAIL(error, "--%s takes no value", flag->name);
    if (flag->placeholder && !equals && *index + 1 == words.count)
        return FAIL(error, "--%s needs a value: %s", flag->name, flag->placeholder);
    const char *value = equals ? equals + 1 : flag->placeholder ? words.items[++*index] : NULL;
    return flag->read((char *)options + flag->offset, value, error) || FAIL_WITHIN(error, "--%s", flag->name);
}

bool flags_parse(Flags flags, void *options, Strings words, Arena *arena, Strings *operands, Error *error) {
    const char **others = ARENA_ARRAY(arena, const char *, words.count);
    *operands = (Strings){others, 0};
    Error later = {0};
    bool has_ended = false, is_read = true;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        Error *first = is_read ? error : &later;
        if (!has_ended && string_equal(word, "--"))
            has_ended = true;
        else if (!has_ended && word[0] == '-')
            is_read &= read_flag(flags, options, words, &i, first);
        else if (strstr(word, "://")) // it may hold a secret, and later errors would repeat it
            is_read = FAIL(first, "a URL must follow the flag that takes it");
        else
            others[operands->count++] = word;
    }
    error_free(&later);
    return is_read;
}

void flags_print_help(Flags flags) {
    int column = HELP_COLUMN;
    FOR_EACH (flag, &flags)
        column = MAX(column, (int)(strlen("  --  ") + strlen(flag->name) + strlen(flag->placeholder ?: "")));
    FOR_EACH (flag, &flags) {
        int width = printf("  --%s %s", flag->name, flag->placeholder ?: "");
        printf("%*s%s\n", column - width, "", flag->help);
    }
}
