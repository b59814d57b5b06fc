// Sorting and encoding lists.
#include "evm/rlp.h"
#include "sandbox/cheats/data/data.h"

static int compare_numbers(const void *a, const void *b) {
    Word first = ((const AbiValue *)a)->word, second = ((const AbiValue *)b)->word;
    return word_less(second, first) - word_less(first, second);
}

static Status sort(const Cheat *cheat) {
    AbiValue list = cheat_values(cheat)[0];
    SORT(&list, compare_numbers);
    return cheat_return(cheat, &list);
}

static Status to_rlp(const Cheat *cheat) {
    const AbiValue *list = cheat_values(cheat);
    Text items = {0};
    FOR_EACH (item, list) rlp_add_bytes(&items, item->bytes);
    return cheat_return_bytes(cheat, rlp_finish_list(cheat_arena(cheat), &items));
}

static Status from_rlp(const Cheat *cheat) {
    const char *fault = NULL;
    RlpReader list = rlp_enter(&(RlpReader){cheat_bytes(cheat, 0), &fault});
    AbiValues items = {0};
    while (rlp_has_more(&list)) vector_push(&items, (AbiValue){.bytes = rlp_read_bytes(&list)});
    if (!fault) return cheat_return_list(cheat, &items);
    vector_free(&items);
    return cheat_fail(cheat, "Failed to decode RLP: %s", fault);
}

const CheatRow LIST_CHEATS[] = {
    {"sort(uint256[])(uint256[])", sort, 0},
    {"toRlp(bytes[])(bytes)", to_rlp, 0},
    {"fromRlp(bytes)(bytes[])", from_rlp, 0},
    {0},
};
