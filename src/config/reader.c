#include "config/reader.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

void config_free(Config *config) {
    map_free(&config->read);
    text_free(&config->warnings);
    vector_free(&config->deployments);
    vector_free(&config->unsupported);
}

static const char *folded(const Config *config, const char *key) {
    char *copy = arena_string(config->arena, key);
    for (char *next = copy; config->ignores_case && *next; next++) *next = (char)tolower((unsigned char)*next);
    return copy;
}

// Of keys that differ only in case, the last counts.
static const json_t *member(const Config *config, const json_t *table, const char *wanted) {
    const json_t *found = NULL, *value;
    const char *name;
    json_object_foreach((json_t *)table, name,
                        value) if ((config->ignores_case ? strcasecmp : strcmp)(name, wanted) == 0) found = value;
    return found;
}

// Null if the value is absent or null.
static const json_t *config_value(Config *config, const char *key) {
    map_add(&config->read, hash_string(folded(config, key)));
    const json_t *value = config->document;
    for (size_t length; value && *key; key += length + (key[length] == '.'))
        value = member(config, value, arena_substring(config->arena, key, length = strcspn(key, ".")));
    return json_is_null(value) ? NULL : value;
}

void config_fail(Config *config, const char *format, ...) {
    if (config->failed) return;
    config->failed = true;
    text_clear(&config->error->text);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&config->error->text, format, arguments);
    va_end(arguments);
}

void config_reject(Config *config, const char *key, const char *expected) {
    config_fail(config, "%s: %s must be %s", config->path, key, expected);
}

// Such as 1.5e+18, if that is whole.
static bool parse_scientific(Arena *arena, Word *word, const char *text) {
    static const char digits[] = "0123456789";
    int whole = (int)strspn(text, digits);
    const char *fraction = text + whole + (text[whole] == '.');
    int places = (int)strspn(fraction, digits);
    const char *end = fraction + places;
    long exponent = 0;
    if (tolower((unsigned char)*end) == 'e') {
        end += 1 + (end[1] == '+');
        if (!isdigit((unsigned char)*end)) return false;
        exponent = strtol(end, NULL, 10);
        end += strspn(end, digits);
    }
    while (places && fraction[places - 1] == '0') places--;
    if (*end || exponent < places || exponent > WORD_BITS) return false;
    if (!word_parse(word, arena_printf(arena, "%.*s%.*s", whole, text, places, fraction))) return false;
    for (; exponent > places; exponent--)
        if (word_mul_wraps(word, *word, word_of(10))) return false;
    return true;
}

Word config_as_word(Config *config, const char *key, const json_t *value) {
    const char *text = json_string_value(value);
    if (json_is_integer(value)) text = arena_printf(config->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value)) text = arena_printf(config->arena, "%.15g", json_real_value(value));
    Word word;
    if (text && (word_parse(&word, text) || parse_scientific(config->arena, &word, text))) return word;
    config_reject(config, key, "a whole number from 0 to 2^256 - 1");
    return word_of(0);
}

Address config_as_address(Config *config, const char *key, const json_t *value) {
    const char *text = json_string_value(value);
    Word word = word_of((uint64_t)json_integer_value(value));
    if (text ? !word_parse(&word, text) || word_bit_length(word) > 8 * ADDRESS_SIZE : json_integer_value(value) <= 0)
        config_reject(config, key, "an address, such as \"0x10000\"");
    return word;
}

void config_word(Config *config, const char *key, Word *word) {
    const json_t *value = config_value(config, key);
    if (value) *word = config_as_word(config, key, value);
}

void config_address(Config *config, const char *key, Address *address) {
    const json_t *value = config_value(config, key);
    if (value) *address = config_as_address(config, key, value);
}

void config_u64(Config *config, const char *key, uint64_t *number) {
    Word word = word_of(*number);
    config_word(config, key, &word);
    *number = MIN(word_clamp(word), (uint64_t)INT64_MAX);
}

void config_u32(Config *config, const char *key, uint32_t *number) {
    uint64_t wide = *number;
    config_u64(config, key, &wide);
    *number = (uint32_t)MIN(wide, UINT32_MAX);
}

bool config_flag(Config *config, const char *key, bool otherwise) {
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", "n", "y"};
    const json_t *value = config_value(config, key);
    if (!value) return otherwise;
    if (json_is_boolean(value)) return json_is_true(value);
    for (size_t i = 0; json_is_string(value) && i < COUNT_OF(spellings); i++)
        if (strcasecmp(json_string_value(value), spellings[i]) == 0) return i % 2;
    config_reject(config, key, "true or false");
    return otherwise;
}

static const json_t *typed(Config *config, const char *key, json_type type, const char *expected) {
    const json_t *value = config_value(config, key);
    if (!value || json_typeof(value) == type) return value;
    config_reject(config, key, expected);
    return NULL;
}

const char *config_string(Config *config, const char *key) {
    const json_t *value = typed(config, key, JSON_STRING, "text");
    return json_string_length(value) ? json_string_value(value) : NULL;
}

const json_t *config_list(Config *config, const char *key) {
    return typed(config, key, JSON_ARRAY, "a list");
}

const json_t *config_table(Config *config, const char *key) {
    return typed(config, key, JSON_OBJECT, "an object");
}

void config_strings(Config *config, const char *key, Strings *strings) {
    const json_t *list = config_list(config, key);
    if (!list) return;
    const char **items = ARENA_ARRAY(config->arena, const char *, json_array_size(list));
    *strings = (Strings){items, 0};
    while (strings->count < json_array_size(list)) {
        const char *item = json_string_value(json_array_get(list, strings->count));
        if (!item) config_reject(config, key, "a list of text");
        items[strings->count++] = item ? item : "";
    }
}

void config_senders(Config *config, const char *key, Rules *rules) {
    const json_t *list = config_list(config, key);
    if (!list) return;
    size_t count = json_array_size(list);
    if (!count) {
        config_reject(config, key, "a list of at least one address");
        return;
    }
    Address *senders = ARENA_ARRAY(config->arena, Address, count);
    for (size_t i = 0; i < count; i++) senders[i] = config_as_address(config, key, json_array_get(list, i));
    rules->senders.items = senders;
    rules->senders.count = count;
}

void config_depth(Config *config, const char *key, Rules *rules) {
    config_u32(config, key, &rules->depth);
    if (!rules->depth) config_reject(config, key, "at least 1");
}

void config_place(Config *config, Deployment deployment) {
    FOR_EACH (contract, &config->project->contracts)
        if (string_equal((*contract)->name, deployment.contract) && !word_is_zero((*contract)->library_address)) return;
    vector_push(&config->deployments, deployment);
}

void config_finish_set_up(Config *config, Rules *rules) {
    rules->deployments.count = config->deployments.count;
    rules->deployments.items = ARENA_COPY_ITEMS(config->arena, config->deployments);
    Address *funded = ARENA_ARRAY(config->arena, Address, rules->senders.count + 1);
    memcpy(funded, rules->senders.items, rules->senders.count * sizeof(Address));
    funded[rules->senders.count] = rules->actors.deployer;
    rules->funded = (Addresses){funded, rules->senders.count + 1};
}

void config_unsupported(Config *config, const char *what) {
    vector_push(&config->unsupported, arena_printf(config->arena, "assay cannot follow %s in %s", what, config->path));
}

static bool is_among(const Config *config, Strings patterns, const char *key) {
    FOR_EACH (pattern, &patterns)
        if (fnmatch(*pattern, key, config->ignores_case ? FNM_CASEFOLD : 0) == 0) return true;
    return false;
}

static void report_within(Config *config, const json_t *table, const char *prefix, Strings harmless) {
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)table, name, value) {
        enum { KEY_LIMIT = 200 }; // every key below this one repeats it
        const char *key = string_clip(config->arena, arena_printf(config->arena, "%s%s", prefix, name), KEY_LIMIT);
        if (map_find(&config->read, hash_string(folded(config, key))) || is_among(config, harmless, key) ||
            json_is_null(value))
            continue;
        if (json_is_object(value))
            report_within(config, value, arena_printf(config->arena, "%s.", key), harmless);
        else
            text_printf(&config->warnings, "%s: %s is no setting that assay knows, and is ignored\n", config->path,
                        key);
    }
}

void config_report_unknown(Config *config, Strings harmless) {
    report_within(config, config->document, "", harmless);
}
