#include "commitment.h"

#include "evm/rlp.h"
#include "trie.h"

static Word storage_root(Arena *arena, const State *state, const Account *account) {
    Trie trie = {0};
    for (size_t i = 0; i <= state->slots.mask; i++) {
        const Slot *slot = state->slots.entries[i];
        if (!slot || slot->account != account || slot->is_transient || word_is_zero(slot->value)) continue;
        Text value = {0};
        rlp_add_number(&value, slot->value);
        trie_add(&trie, slot->key, WORD_SIZE, rlp_finish(arena, &value));
    }
    return trie_finish(arena, &trie);
}

Word commitment_to_state(Arena *arena, const State *state) {
    Trie trie = {0};
    for (size_t i = 0; i <= state->accounts.mask; i++) {
        const Account *account = state->accounts.entries[i];
        if (!account || account_is_empty(account)) continue;
        Text fields = {0};
        rlp_add_number(&fields, word_of(account->nonce));
        rlp_add_number(&fields, account->balance);
        rlp_add_fixed(&fields, storage_root(arena, state, account), WORD_SIZE);
        rlp_add_fixed(&fields, code_hash(account->code), WORD_SIZE);
        trie_add(&trie, account->address, ADDRESS_SIZE, rlp_finish_list(arena, &fields));
    }
    return trie_finish(arena, &trie);
}

Word commitment_to_logs(Arena *arena, const Record *record) {
    Text logs = {0};
    FOR_EACH (log, &record->logs) {
        const CallRecord *call = &record->calls.items[log->call];
        if (call->undone) continue;
        Text fields = {0}, topics = {0};
        rlp_add_fixed(&fields, call->recipient->address, ADDRESS_SIZE);
        for (uint32_t i = 0; i < log->topic_count; i++) rlp_add_fixed(&topics, log->topics[i], WORD_SIZE);
        rlp_add_list(&fields, &topics);
        rlp_add_bytes(&fields, log->data);
        rlp_add_list(&logs, &fields);
    }
    return keccak(rlp_finish_list(arena, &logs));
}
