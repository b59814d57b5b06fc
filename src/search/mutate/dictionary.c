#include "search/mutate/dictionary.h"

static void read_bytes(Dictionary *dictionary, Bytes bytes, bool has_source) {
    Arena arena = {0};
    Code code = code_analyse(&arena, bytes);
    Words found = {0};
    constants_collect(&found, &code);
    FOR_EACH (word, &found) {
        if (!map_add(&dictionary->known, word_hash(*word))) continue;
        vector_push(looks_like_address(*word) ? &dictionary->addresses : &dictionary->constants, *word);
        if (!has_source) literals_note_constant(&dictionary->literals, *word);
    }
    vector_free(&found);
    arena_free(&arena);
}

static void read_contract(Dictionary *dictionary, const Contract *contract) {
    if (!contract || !map_add(&dictionary->known, contract->index)) return;
    read_bytes(dictionary, contract->creation, contract->source);
    literals_read_contract(&dictionary->literals, contract);
}

void dictionary_read_code(Dictionary *dictionary, const Sandbox *sandbox) {
    read_contract(dictionary, sandbox->subject->contract);
    for (; dictionary->instances_read < sandbox->catalog.instances.count; dictionary->instances_read++) {
        const Instance *instance = &sandbox->catalog.instances.items[dictionary->instances_read];
        read_contract(dictionary, instance->contract);
        read_bytes(dictionary, instance->code, instance->contract && instance->contract->source);
    }
}

void dictionary_read_call(Dictionary *dictionary, const Call *call) {
    enum { WORD_LIMIT = 16 };
    Bytes arguments = call_arguments(call);
    for (size_t i = 0; i <= MIN(arguments.size / WORD_SIZE, WORD_LIMIT); i++) {
        Word word = i ? word_at(arguments, (i - 1) * WORD_SIZE) : call->value;
        if (!word_is_zero(word) && map_add(&dictionary->known, word_hash(word)))
            vector_push(looks_like_address(word) ? &dictionary->addresses : &dictionary->constants, word);
    }
}

void dictionary_note_sender(Dictionary *dictionary, const Sandbox *sandbox, Address sender) {
    if (LISTS_ADDRESS(&sandbox->senders, sender)) return;
    if (map_add(&dictionary->known, ~word_hash(sender))) vector_push(&dictionary->owners, sender);
}

void dictionary_free(Dictionary *dictionary) {
    vector_free(&dictionary->constants);
    vector_free(&dictionary->addresses);
    vector_free(&dictionary->owners);
    literals_free(&dictionary->literals);
    map_free(&dictionary->known);
}
