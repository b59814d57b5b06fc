// A signature on the first line. The rest is taken as its encoded arguments, as their text, and as a JSON ABI.
#include "abi/scan.h"
#include "target.h"

static void check_data(Arena *arena, const AbiType *type, Bytes data) {
    AbiValue value, again;
    AbiLeaves leaves = {0};
    bool is_decoded = abi_decode(arena, &value, type, data);
    EXPECT(abi_find_leaves(&leaves, type, data) == is_decoded);
    FOR_EACH (leaf, &leaves) EXPECT(leaf->offset + leaf->size <= data.size);
    vector_free(&leaves);
    if (!is_decoded) return;
    Bytes encoded = abi_encode(arena, (Bytes){0}, &value);
    EXPECT(abi_decode(arena, &again, type, encoded) && bytes_equal(abi_encode(arena, (Bytes){0}, &again), encoded));
}

static void check_text(Arena *arena, const AbiType *type, const char *text, Error *error) {
    AbiValue value, again;
    if (!abi_scan(arena, &value, type, text, (AbiDirectory){0}, error)) return;
    Text printed = {0};
    abi_print_value(&printed, &value, (AbiNames){0});
    EXPECT(abi_scan(arena, &again, type, text_finish(&printed, arena), (AbiDirectory){0}, error));
    EXPECT(bytes_equal(abi_encode(arena, (Bytes){0}, &again), abi_encode(arena, (Bytes){0}, &value)));
}

void fuzz_one(Arena *arena, Bytes input, Error *error) {
    AbiFunction function;
    Text text = {0};
    if (abi_function_parse(arena, &function, fuzz_take_line(arena, &input), error) && input.size) {
        check_data(arena, function.inputs, input);
        check_text(arena, function.inputs, (const char *)input.data, error);
        abi_print_call(&text, &function, bytes_join(arena, function.prefix, input), (AbiNames){0});
    }
    Abi abi;
    json_t *entries = fuzz_json(input);
    abi_print_revert(&text, input, entries && abi_parse(arena, &abi, entries, error) ? &abi : NULL, (AbiNames){0});
    json_decref(entries);
    text_free(&text);
}
