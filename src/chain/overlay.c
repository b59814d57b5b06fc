#include "chain/overlay.h"

enum { FREE_RATIONS = 200, TRANSACTIONS_PER_RATION = 50000, MISSES_PER_RATION = 3, LONGEST_WISH = 1000 };

static bool earns_ration(Overlay *overlay, const Locus *locus) {
    uint64_t hash = locus_hash(locus);
    Miss *miss = &overlay->misses[hash % OVERLAY_MISSES];
    if (miss->hash != hash >> 32) *miss = (Miss){(uint32_t)(hash >> 32), 0};
    return ++miss->count >= MISSES_PER_RATION &&
           overlay->rations_taken < FREE_RATIONS + overlay->vm->transaction / TRANSACTIONS_PER_RATION;
}

// A round trip takes as long as thousands of calls, so what can wait goes together.
static void wish_for(Overlay *overlay, const Locus *locus) {
    bool is_new = true;
    for (size_t i = 0; i < overlay->wish_count; i++) is_new &= !locus_equal(&overlay->wishes[i], locus);
    if (is_new && earns_ration(overlay, locus)) {
        if (!overlay->wish_count) overlay->first_wished = overlay->vm->transaction;
        overlay->wishes[overlay->wish_count++] = *locus;
        overlay->rations_taken++;
    }
    bool has_waited = overlay->wish_count && overlay->vm->transaction - overlay->first_wished > LONGEST_WISH;
    if (!has_waited && overlay->wish_count < CHAIN_WISH_LIMIT) return;
    chain_wish_for(overlay->chain, overlay->wishes, overlay->wish_count);
    overlay->wish_count = 0;
}

static const ChainFact *look_up(Overlay *overlay, Locus locus) {
    // What follows a miss in the same transaction is of no use.
    if (overlay->vm->state.is_lacking) return chain_recall(overlay->chain, &locus);
    if (!overlay->is_rationed || overlay->vm->feedback.opened.count) return chain_fetch(overlay->chain, &locus);
    const ChainFact *fact = chain_recall(overlay->chain, &locus);
    if (!fact) wish_for(overlay, &locus);
    return fact;
}

static bool load_account(void *context, Account *account) {
    Overlay *overlay = context;
    const ChainFact *fact = look_up(overlay, (Locus){.address = account->address});
    if (!fact) return false;
    account->balance = fact->value;
    account->nonce = fact->nonce;
    if (!fact->code.size) return true;
    account->code = state_intern_code(&overlay->vm->state, fact->code);
    account->code->pins += !account->code->pins; // or its translation would go with each collection
    account->is_remote = overlay->has_code = true;
    return true;
}

static bool load_slot(void *context, Slot *slot) {
    const ChainFact *fact = look_up(context, (Locus){slot->account->address, slot->key, true});
    if (fact) slot->value = fact->value;
    return fact;
}

void overlay_attach(Overlay *overlay, Vm *vm, Chain *chain) {
    overlay->chain = chain;
    overlay->vm = vm;
    vm->block = chain_header(chain)->block;
    state_set_source(&vm->state, (StateSource){load_account, load_slot, overlay});
}
