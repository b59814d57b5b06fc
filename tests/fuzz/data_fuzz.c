// A JSONPath on the first line, and a type's description on the second. The rest is taken as JSON, TOML and a value.
#include "sandbox/cheats/data/coerce.h"
#include "sandbox/cheats/data/json_abi.h"
#include "sandbox/cheats/data/toml_print.h"
#include "sandbox/cheats/data/unicode.h"
#include "target.h"

static void check_printing(Arena *arena, const json_t *document, Error *error) {
    Text text = {0};
    document_print(&text, document, true);
    json_t *again = document_parse(text_bytes(&text), NOTATION_JSON, error);
    EXPECT(json_equal(document, again));
    json_decref(again);
    text_clear(&text);
    if (json_is_object(document)) toml_print(&text, document);
    json_decref(document_parse(bytes_of_string(text_finish(&text, arena)), NOTATION_TOML, error));
}

static void check_value(Arena *arena, const AbiValue *value) {
    AbiValue again;
    EXPECT(json_abi_decode(arena, &again, value->type, json_abi_encode(arena, value)));
    json_decref(json_abi_write(arena, &again));
}

void fuzz_one(Arena *arena, Bytes input, Error *error) {
    const Project *project = fuzz_runner()->sandbox->subject->project;
    input = unicode_repaired(arena, input);
    EXPECT(utf8_valid_size(input) == input.size);
    const char *path = fuzz_take_line(arena, &input);
    const AbiType *type = json_abi_type(arena, project, fuzz_take_line(arena, &input), error);
    input = unicode_repaired(arena, input);
    AbiValue value;
    if (type && coerce_text(arena, &value, type, input, NULL, error)) check_value(arena, &value);
    for (Notation notation = NOTATION_JSON; notation <= NOTATION_TOML; notation++) {
        json_t *document = document_parse(input, notation, error);
        if (!document) continue;
        check_printing(arena, document, error);
        Selection selection;
        if (json_path_select(arena, &selection, document, path, error) && selection.count &&
            json_abi_guess(arena, &(Bytes){0}, project, selection, error) && type &&
            json_abi_read(arena, &value, type, selection.items[0], error))
            check_value(arena, &value);
        json_decref(document);
    }
}
