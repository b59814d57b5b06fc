// A secret is known by its *windows*, the short runs of each of its forms. So one is still found after the search or a
// contract has cut it, padded it, or changed some of its bytes.
#include "project/secrets/secrets.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/map.h"
#include "base/vector.h"

enum { DATA_WINDOW = 8, TEXT_WINDOW = 12, LONG_DECIMAL = 15 };

// A byte of a secret.
typedef struct SecretByte {
    const Secret *secret;
    size_t offset;
} SecretByte;

// It never changes once it is in the list.
typedef struct Variable {
    struct Variable *next;
    const char *name; // safe to print
    VECTOR(const Secret *) forms;
    VECTOR(const char *) spellings; // in lower case
    Map data_windows;               // to a SecretByte
    Map text_windows;
} Variable;

struct Secrets {
    _Atomic(Variable *) first;
    pthread_mutex_t lock; // for adding
    Map noted;
    Arena arena;
};

Secrets *secrets_new(void) {
    Secrets *secrets = NEW(Secrets);
    pthread_mutex_init(&secrets->lock, NULL);
    return secrets;
}

void secrets_free(Secrets *secrets) {
    for (Variable *variable = secrets->first; variable; variable = variable->next) {
        vector_free(&variable->forms);
        vector_free(&variable->spellings);
        map_free(&variable->data_windows);
        map_free(&variable->text_windows);
    }
    pthread_mutex_destroy(&secrets->lock);
    map_free(&secrets->noted);
    arena_free(&secrets->arena);
    free(secrets);
}

static char *in_lower_case(Arena *arena, const char *text) {
    char *lower = arena_string(arena, text);
    for (char *at = lower; *at; at++) *at = (char)tolower((unsigned char)*at);
    return lower;
}

static uint64_t data_window_at(const uint8_t *data) {
    uint64_t window;
    memcpy(&window, data, DATA_WINDOW);
    return window;
}

static void add_spelling(Arena *arena, Variable *variable, const char *spelling) {
    const char *lower = in_lower_case(arena, spelling);
    vector_push(&variable->spellings, lower);
    for (size_t i = 0, length = strlen(lower); i + TEXT_WINDOW <= length; i++)
        if (!is_mostly_padding((Bytes){(const uint8_t *)lower + i, TEXT_WINDOW}))
            map_add(&variable->text_windows, hash_bytes(lower + i, TEXT_WINDOW));
}

static void add_form(Arena *arena, Variable *variable, Secret form) {
    const Secret *secret = arena_copy(arena, &form, sizeof form);
    Bytes bytes = secret->bytes;
    vector_push(&variable->forms, secret);
    for (size_t i = 0; i + DATA_WINDOW <= bytes.size; i++) {
        uint64_t window = data_window_at(bytes.data + i);
        if (!is_mostly_padding((Bytes){bytes.data + i, DATA_WINDOW}) && map_add(&variable->data_windows, window))
            map_at(&variable->data_windows, window)->pointer =
                arena_copy(arena, &(SecretByte){secret, i}, sizeof(SecretByte));
    }
    while (bytes.size && !bytes.data[0]) bytes = bytes_after(bytes, 1);
    if (bytes.size < 3) return;
    const char *hex = bytes_to_hex(arena, bytes) + 2;
    add_spelling(arena, variable, hex + (*hex == '0'));
    if (secret->form == FORM_NUMBER && bytes.size < DATA_WINDOW) return; // as text, it could be any short word
    static const char *const quoted[] = {"", "\"\\"};
    for (size_t i = 0; i < COUNT_OF(quoted); i++) {
        Text escaped = {0};
        text_add_escaped(&escaped, bytes, quoted[i]);
        add_spelling(arena, variable, text_finish(&escaped, arena));
    }
}

static Variable *variable_new(Arena *arena, const char *name, const char *value) {
    Variable *variable = ARENA_NEW(arena, Variable);
    Text printable = {0};
    text_add_printable(&printable, name);
    variable->name = text_finish(&printable, arena);
    Secret secret = {.variable = arena_string(arena, name), .value = arena_string(arena, value)};
    if (secret_resolve(arena, &secret)) add_form(arena, variable, secret);
    for (Bytes part = {0}; value_next_part(value, &part); secret.part++)
        for (secret.form = FORM_BYTES; part.size > 2 && secret.form < FORM_COUNT; secret.form++)
            if (secret_resolve(arena, &secret) && part_may_be_secret(&secret)) add_form(arena, variable, secret);
    return variable;
}

void secrets_note(Secrets *secrets, const char *variable, const char *value) {
    pthread_mutex_lock(&secrets->lock);
    if (map_add(&secrets->noted, hash_string(variable)) && value_may_be_secret(variable, value)) {
        Variable *added = variable_new(&secrets->arena, variable, value);
        added->next = secrets->first;
        secrets->first = added;
    }
    pthread_mutex_unlock(&secrets->lock);
}

static bool holds_word(const Variable *variable, Word word) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, word);
    for (size_t i = 0; i + DATA_WINDOW <= WORD_SIZE; i++)
        if (map_find(&variable->data_windows, data_window_at(bytes + i))) return true;
    FOR_EACH (form, &variable->forms)
        if (memmem(bytes, WORD_SIZE, (*form)->bytes.data, (*form)->bytes.size)) return true;
    return false;
}

bool secrets_exist(const Secrets *secrets) {
    return secrets->first;
}

bool secrets_are_in(const Secrets *secrets, Word word) {
    for (const Variable *variable = secrets->first; variable; variable = variable->next)
        if (holds_word(variable, word)) return true;
    return false;
}

// True if the word is the secret's number, give or take a little.
static bool is_near(const Secret *secret, Word word, int32_t *plus) {
    if (secret->form != FORM_NUMBER) return false;
    Word difference = word_sub(word, word_load(secret->bytes.data));
    *plus = (int32_t)difference.limb[0];
    return word_clamp(word_is_negative(difference) ? word_negate(difference) : difference) <= INT32_MAX;
}

static void claim_text(const Variable **owners, size_t start, size_t length, const Variable *variable) {
    for (size_t i = start; i < start + length; i++) owners[i] = variable;
}

static void find_in_text(Arena *arena, const Variable **owners, const char *lower, const Variable *variable) {
    size_t length = strlen(lower);
    for (size_t i = 0; i + TEXT_WINDOW <= length; i++)
        if (map_find(&variable->text_windows, hash_bytes(lower + i, TEXT_WINDOW)))
            claim_text(owners, i, TEXT_WINDOW, variable);
    FOR_EACH (spelling, &variable->spellings)
        for (const char *at = lower; (at = strstr(at, *spelling)); at++)
            claim_text(owners, (size_t)(at - lower), strlen(*spelling), variable);
    // A piece of a number has other decimal digits than the whole.
    for (size_t i = 0, digits; i < length; i += MAX(digits, 1)) {
        Word number;
        digits = strspn(lower + i, "0123456789");
        if (digits >= LONG_DECIMAL && word_parse(&number, arena_substring(arena, lower + i, digits)) &&
            holds_word(variable, number))
            claim_text(owners, i, digits, variable);
    }
}

// False, adding nothing, unless the text is the variable's value or a number near it.
static bool add_exact_name(Arena *arena, Text *out, const Variable *variable, const char *found) {
    bool is_exact = string_equal(found, in_lower_case(arena, variable->forms.items[0]->value));
    int32_t plus = 0;
    Word number;
    FOR_EACH (form, &variable->forms)
        if (!is_exact && !(*form)->part && word_parse(&number, found)) is_exact = is_near(*form, number, &plus);
    if (is_exact) text_printf(out, plus ? "$%s %c %d" : "$%s", variable->name, plus < 0 ? '-' : '+', abs(plus));
    return is_exact;
}

// Two variables may share a part, as the URLs of one provider do.
static void add_name(Arena *arena, Text *out, const Secrets *secrets, const Variable *owner, const char *found) {
    for (const Variable *variable = secrets->first; variable; variable = variable->next)
        if (add_exact_name(arena, out, variable, found)) return;
    text_printf(out, "[from $%s]", owner->name);
}

void secrets_mask(const Secrets *secrets, Text *text, size_t from) {
    if (!secrets->first || from >= text->length) return;
    Arena arena = {0};
    const char *original = arena_string(&arena, text->data + from), *lower = in_lower_case(&arena, original);
    size_t length = strlen(lower);
    const Variable **owners = ARENA_ARRAY(&arena, const Variable *, length + 1);
    for (const Variable *variable = secrets->first; variable; variable = variable->next)
        find_in_text(&arena, owners, lower, variable);
    // The rest of a number or a word goes with it.
    for (size_t i = 1; i < length; i++)
        if (!owners[i] && isalnum((unsigned char)lower[i]) && isalnum((unsigned char)lower[i - 1]))
            owners[i] = owners[i - 1];
    for (size_t i = length; i-- > 1;)
        if (!owners[i - 1] && isalnum((unsigned char)lower[i]) && isalnum((unsigned char)lower[i - 1]))
            owners[i - 1] = owners[i];
    text->data[text->length = from] = '\0';
    for (size_t start = 0, end; start < length; start = end) {
        for (end = start; end < length && !owners[end] == !owners[start];) end++;
        if (owners[start])
            add_name(&arena, text, secrets, owners[start], arena_substring(&arena, lower + start, end - start));
        else
            text_append(text, original + start, end - start);
    }
    arena_free(&arena);
}

const char *secrets_masked(Arena *arena, const Secrets *secrets, const char *text) {
    Text copy = {0};
    text_add(&copy, text);
    secrets_mask(secrets, &copy, 0);
    return text_finish(&copy, arena);
}

static void claim_whole(SecretByte *places, size_t start, const Secret *secret) {
    for (size_t i = 0; i < secret->bytes.size; i++) places[start + i] = (SecretByte){secret, i};
}

static bool is_unclaimed(const SecretByte *places, size_t start, size_t size) {
    for (size_t i = start; i < start + size; i++)
        if (places[i].secret) return false;
    return true;
}

static void find_wholes(SecretByte *places, Bytes data, const Variable *variable) {
    FOR_EACH (form, &variable->forms) {
        Bytes bytes = (*form)->bytes;
        const uint8_t *end = data.data + data.size;
        for (const uint8_t *at = data.data; (at = memmem(at, (size_t)(end - at), bytes.data, bytes.size)); at++)
            if (is_unclaimed(places, (size_t)(at - data.data), bytes.size))
                claim_whole(places, (size_t)(at - data.data), *form);
    }
}

// A window shows how the secret lies over the data. Every byte that then agrees with it is claimed, however far off.
static void find_windows(SecretByte *places, Bytes data, const Variable *variable) {
    for (size_t at = 0; at + DATA_WINDOW <= data.size; at++) {
        const MapValue *found = map_find(&variable->data_windows, data_window_at(data.data + at));
        if (!found || (places[at].secret && places[at + DATA_WINDOW - 1].secret)) continue;
        const SecretByte *window = found->pointer;
        const Secret *secret = window->secret;
        size_t start = at - window->offset; // wraps if the secret's start is cut off
        bool fits = window->offset <= at && start + secret->bytes.size <= data.size;
        if (fits && is_near(secret, word_at(data, start), &(int32_t){0}) && is_unclaimed(places, start, WORD_SIZE)) {
            claim_whole(places, start, secret);
            continue;
        }
        for (size_t i = 0; i < secret->bytes.size; i++)
            if (start + i < data.size && !places[start + i].secret && data.data[start + i] == secret->bytes.data[i])
                places[start + i] = (SecretByte){secret, i};
    }
}

SecretPieces secrets_split(Arena *arena, const Secrets *secrets, Bytes data) {
    if (!secrets->first || !data.size) return (SecretPieces){0};
    SecretByte *places = NEW_ARRAY(SecretByte, data.size);
    for (const Variable *variable = secrets->first; variable; variable = variable->next)
        find_wholes(places, data, variable);
    for (const Variable *variable = secrets->first; variable; variable = variable->next)
        find_windows(places, data, variable);
    VECTOR(SecretPiece) found = {0};
    for (size_t start = 0, end; start < data.size; start = end) {
        SecretByte first = places[start];
        for (end = start + 1; end < data.size && places[end].secret == first.secret; end++)
            if (first.secret && places[end].offset != first.offset + end - start) break;
        SecretPiece piece = {{data.data + start, end - start}, first.secret, first.offset, 0};
        if (first.secret && piece.bytes.size == WORD_SIZE &&
            !is_near(first.secret, word_load(piece.bytes.data), &piece.plus))
            piece.plus = 0;
        vector_push(&found, piece);
    }
    SecretPieces pieces = {0};
    if (found.count > 1 || found.items->secret) pieces = (SecretPieces){ARENA_COPY_ITEMS(arena, found), found.count};
    vector_free(&found);
    free(places);
    return pieces;
}
