#include "project/secrets/json.h"

#include "base/file.h"
#include "project/environment.h"

static const char *const FORMS[FORM_COUNT] = {"text", "bytes", "number", "decimal", "hex"};

static json_t *reference_to_json(const SecretPiece *piece) {
    const Secret *secret = piece->secret;
    json_t *object = json_pack("{soss}", "variable", json_string_nocheck(secret->variable), "as", FORMS[secret->form]);
    if (secret->form != FORM_TEXT && secret->part) json_object_set_new(object, "part", json_integer(secret->part));
    if (piece->plus) json_object_set_new(object, "plus", json_integer(piece->plus));
    if (piece->bytes.size != secret->bytes.size)
        json_object_update_new(
            object, json_pack("{sIsI}", "from", (json_int_t)piece->from, "size", (json_int_t)piece->bytes.size));
    return object;
}

json_t *secret_pieces_to_json(const Project *project, Bytes data) {
    Arena arena = {0};
    SecretPieces pieces = secrets_split(&arena, project->secrets, data);
    json_t *list = pieces.count ? json_array() : NULL;
    FOR_EACH (piece, &pieces)
        json_array_append_new(list, piece->secret ? reference_to_json(piece)
                                                  : json_string(bytes_to_hex(&arena, piece->bytes)));
    arena_free(&arena);
    return list;
}

static bool read_count(uint32_t *count, const json_t *object, const char *key) {
    const json_t *field = json_object_get(object, key);
    *count = (uint32_t)json_integer_value(field);
    return !field || (json_is_integer(field) && json_integer_value(field) == *count);
}

static PiecesReading read_reference(Arena *arena, Bytes *bytes, const Project *project, const json_t *object,
                                    Error *error) {
    Secret secret = {.variable = json_string_at(object, "variable")};
    const char *form = json_string_at(object, "as");
    while (form && secret.form < FORM_COUNT && !string_equal(form, FORMS[secret.form])) secret.form++;
    uint32_t from, size;
    if (!secret.variable || !form || secret.form == FORM_COUNT || !read_count(&secret.part, object, "part") ||
        !read_count(&from, object, "from") || !read_count(&size, object, "size"))
        return PIECES_DAMAGED;
    secret.value = environment_variable(project, secret.variable);
    if (!secret.value || !secret_resolve(arena, &secret) || (size_t)from + size > secret.bytes.size) {
        error_format(error, "it needs the environment variable ");
        text_add_printable(&error->text, secret.variable);
        text_add(&error->text, secret.value ? ", which now holds another kind of value" : ", which is not set");
        return PIECES_UNSET;
    }
    json_int_t plus = json_integer_value(json_object_get(object, "plus"));
    if (plus && secret.form == FORM_NUMBER) {
        uint8_t *sum = arena_take(arena, WORD_SIZE);
        word_store(sum, word_add(word_load(secret.bytes.data), word_sign_extend(word_of((uint64_t)plus), 64)));
        secret.bytes.data = sum;
    }
    *bytes = size ? (Bytes){secret.bytes.data + from, size} : secret.bytes;
    return PIECES_WHOLE;
}

PiecesReading secret_pieces_from_json(Arena *arena, Bytes *data, const Project *project, const json_t *list,
                                      Error *error) {
    Text joined = {0};
    PiecesReading reading = PIECES_WHOLE;
    for (size_t i = 0; reading == PIECES_WHOLE && i < json_array_size(list); i++) {
        const json_t *piece = json_array_get(list, i);
        Arena scratch = {0};
        Bytes bytes = {0};
        if (!json_is_string(piece))
            reading = read_reference(&scratch, &bytes, project, piece, error);
        else if (!bytes_from_hex(&scratch, &bytes, json_string_value(piece)))
            reading = PIECES_DAMAGED;
        if (reading == PIECES_WHOLE) text_append(&joined, bytes.data, bytes.size);
        if (joined.length > TEXT_SIZE_LIMIT) reading = PIECES_DAMAGED;
        arena_free(&scratch);
    }
    *data = bytes_copy(arena, text_bytes(&joined));
    text_free(&joined);
    return reading;
}
