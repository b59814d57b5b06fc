#include "chain/fact.h"

enum { SLOT_FIELDS = 3, ACCOUNT_FIELDS = 4 };

void fact_add_calls(json_t *calls, const Locus *locus, uint64_t block) {
    static const char *const methods[] = {"eth_getBalance", "eth_getTransactionCount", "eth_getCode"};
    WordText address = word_hex(locus->address, 2 * ADDRESS_SIZE), number = word_hex(word_of(block), 1);
    if (locus->is_slot)
        json_array_append_new(calls, json_pack("[s[sss]]", "eth_getStorageAt", address.text,
                                               word_hex(locus->key, 2 * WORD_SIZE).text, number.text));
    for (size_t i = 0; !locus->is_slot && i < COUNT_OF(methods); i++)
        json_array_append_new(calls, json_pack("[s[ss]]", methods[i], address.text, number.text));
}

bool fact_read_results(Arena *arena, ChainFact *fact, const json_t *results, size_t *next) {
    if (!quantity_read(&fact->value, json_array_get(results, (*next)++))) return false;
    if (fact->locus.is_slot) return true;
    Word nonce;
    if (!quantity_read(&nonce, json_array_get(results, (*next)++))) return false;
    fact->nonce = word_clamp(nonce);
    const char *code = json_string_value(json_array_get(results, (*next)++));
    return code && string_starts_with(code, "0x") && bytes_from_hex(arena, &fact->code, code);
}

void fact_print(Text *text, const ChainFact *fact) {
    text_printf(text, "[\"%s\",", word_hex(fact->locus.address, 2 * ADDRESS_SIZE).text);
    if (fact->locus.is_slot) {
        text_printf(text, "\"%s\",\"%s\"]\n", word_hex(fact->locus.key, 1).text, word_hex(fact->value, 1).text);
        return;
    }
    Arena arena = {0};
    text_printf(text, "\"%s\",\"%s\",\"%s\"]\n", word_hex(fact->value, 1).text, word_hex(word_of(fact->nonce), 1).text,
                bytes_to_hex(&arena, fact->code));
    arena_free(&arena);
}

bool fact_parse(Arena *arena, ChainFact *fact, Bytes line) {
    json_t *fields = json_loadb((const char *)line.data, line.size, 0, NULL);
    size_t count = json_array_size(fields), next = 0;
    *fact = (ChainFact){.locus.is_slot = count == SLOT_FIELDS};
    bool is_whole = (count == SLOT_FIELDS || count == ACCOUNT_FIELDS) &&
                    quantity_read(&fact->locus.address, json_array_get(fields, next++)) &&
                    (!fact->locus.is_slot || quantity_read(&fact->locus.key, json_array_get(fields, next++))) &&
                    fact_read_results(arena, fact, fields, &next);
    json_decref(fields);
    return is_whole;
}
