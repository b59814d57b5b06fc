#include "sandbox/cheats/data/data.h"

Status cheat_return_text(const Cheat *cheat, Text *text) {
    Status status = text->length > DATA_SIZE_LIMIT
                        ? cheat_refuse(cheat, "its result is over assay's limit of %d MiB", DATA_SIZE_LIMIT >> 20)
                        : cheat_return_bytes(cheat, text_bytes(text));
    cheat_toil(cheat, text->length);
    text_free(text);
    return status;
}

Status cheat_return_list(const Cheat *cheat, AbiValues *values) {
    Status status = cheat_return(cheat, &(AbiValue){.items = values->items, .count = values->count});
    vector_free(values);
    return status;
}

bool cheat_toil(const Cheat *cheat, size_t bytes) {
    enum { BYTES_PER_TOIL = 64 };
    return vm_poll(cheat->vm, bytes / BYTES_PER_TOIL);
}

json_t *cheat_hold(const Cheat *cheat, json_t *value) {
    json_decref(cheat->state->held);
    return cheat->state->held = value;
}

// A suite passes the whole text again for each key that it wants.
const json_t *cheat_document(const Cheat *cheat, Bytes text, Notation notation) {
    ParsedText *latest = &cheat->state->parsed;
    cheat_toil(cheat, text.size);
    if (latest->tree && latest->notation == (int)notation && bytes_equal(text_bytes(&latest->text), text))
        return latest->tree;
    json_decref(latest->tree);
    latest->notation = (int)notation;
    latest->tree = document_parse(unicode_repaired(cheat_arena(cheat), text), notation, cheat_fault(cheat));
    text_clear(&latest->text);
    text_append(&latest->text, text.data, text.size);
    if (!latest->tree)
        cheat_fail(cheat, "failed parsing %s: %s", notation == NOTATION_TOML ? "TOML" : "JSON",
                   error_message(cheat_fault(cheat)));
    return latest->tree;
}
