#include "chain/overlay.h"

#include "chain/foreign.h"

enum { FREE_RATIONS = 200, TRANSACTIONS_PER_RATION = 50000, MISSES_PER_RATION = 3, LONGEST_WISH = 1000 };

static bool earns_ration(Overlay *overlay, const Locus *locus) {
    uint64_t hash = locus_hash(locus);
    Miss *miss = &overlay->misses[hash % OVERLAY_MISSES];
    if (miss->hash != hash >> 32) *miss = (Miss){(uint32_t)(hash >> 32), 0};
    return ++miss->count >= MISSES_PER_RATION &&
           overlay->rations_taken < FREE_RATIONS + overlay->vm->transaction / TRANSACTIONS_PER_RATION;
}

static void send_wishes(Overlay *overlay) {
    if (overlay->wish_count) chain_wish_for(overlay->wished_of, overlay->wishes, overlay->wish_count);
    overlay->wish_count = 0;
}

// A round trip takes as long as thousands of calls, so what can wait goes together.
static void wish_for(Overlay *overlay, Chain *chain, const Locus *locus) {
    if (chain != overlay->wished_of) send_wishes(overlay);
    overlay->wished_of = chain;
    bool is_new = true;
    for (size_t i = 0; i < overlay->wish_count; i++) is_new &= !locus_equal(&overlay->wishes[i], locus);
    if (is_new && earns_ration(overlay, locus)) {
        if (!overlay->wish_count) overlay->first_wished = overlay->vm->transaction_count;
        overlay->wishes[overlay->wish_count++] = *locus;
        overlay->rations_taken++;
    }
    bool has_waited = overlay->vm->transaction_count - overlay->first_wished > LONGEST_WISH;
    if (has_waited || overlay->wish_count == CHAIN_WISH_LIMIT) send_wishes(overlay);
}

static const ChainFact *look_up(Overlay *overlay, const Account *account, Locus locus) {
    Chain *chain = overlay->partitions.items[account->partition];
    // What follows a miss in the same transaction is of no use.
    if (overlay->vm->state.is_lacking) return chain_recall(chain, &locus);
    if (!overlay->is_rationed || overlay->vm->feedback.opened.count) return chain_fetch(chain, &locus);
    const ChainFact *fact = chain_recall(chain, &locus);
    if (!fact) wish_for(overlay, chain, &locus);
    return fact;
}

static bool load_account(void *context, Account *account) {
    Overlay *overlay = context;
    if (!overlay->partitions.items[account->partition]) return true;
    const ChainFact *fact = look_up(overlay, account, (Locus){.address = account->address});
    if (!fact) return false;
    account->balance = fact->value;
    account->nonce = fact->nonce;
    if (!fact->code.size) return true;
    if (foreign_kind(chain_header(overlay->partitions.items[account->partition]), account->address, fact->code)) {
        // It is not interned, since the same bytes elsewhere are the EVM's.
        account->code = ARENA_NEW(&overlay->arena, Code);
        *account->code = code_analyse(&overlay->arena, fact->code);
        account->code->is_foreign = true;
    } else {
        account->code = state_intern_code(&overlay->vm->state, fact->code);
    }
    account->code->pins += !account->code->pins; // or its translation would go with each collection
    account->is_remote = true;
    return true;
}

static bool load_slot(void *context, Slot *slot) {
    const ChainFact *fact = look_up(context, slot->account, (Locus){slot->account->address, slot->key, true});
    if (fact) slot->value = fact->value;
    return fact;
}

uint32_t view_partition_of(View view, Address address) {
    FOR_EACH (carried, &view)
        if (word_equal(carried->address, address)) return carried->partition;
    return view.partition;
}

static uint32_t partition_of(void *overlay, Address address) {
    return view_partition_of(overlay_view(overlay), address);
}

static Status run_foreign(void *context, Frame *frame) {
    const Overlay *overlay = context;
    return foreign_run(overlay->partitions.items[frame->message.code_account->partition] ?: overlay->chain, frame);
}

void overlay_attach(Overlay *overlay, Vm *vm, Chain *chain) {
    overlay->chain = chain;
    overlay->vm = vm;
    vector_push(&overlay->partitions, chain);
    vector_push(&overlay->views, (View){.fork = chain ? 0 : NO_FORK});
    if (chain) vm->block = chain_header(chain)->block;
    vm->state.source = (StateSource){load_account, load_slot, partition_of, overlay};
    vm->foreign.run = run_foreign;
    vm->foreign.context = overlay;
}

void overlay_free(Overlay *overlay) {
    vector_free(&overlay->partitions);
    vector_free(&overlay->views);
    map_free(&overlay->numbers);
    arena_free(&overlay->arena);
}

uint32_t overlay_partition(Overlay *overlay, Chain *chain, uint64_t serial) {
    MapValue *known = map_at(&overlay->numbers, hash_mix(hash_mix(0, (uintptr_t)chain), serial));
    if (known->number) return (uint32_t)known->number;
    known->number = overlay->partitions.count;
    vector_push(&overlay->partitions, chain);
    return (uint32_t)known->number;
}

uint64_t overlay_number_view(Overlay *overlay, View view) {
    uint64_t hash = hash_mix(hash_mix(1, (uint64_t)view.fork), view.partition);
    FOR_EACH (carried, &view) hash = hash_mix(hash, word_hash(place_in(carried->partition, carried->address)));
    MapValue *known = map_at(&overlay->numbers, hash);
    if (known->number) return known->number;
    known->number = overlay->views.count;
    view.items = ARENA_COPY_ITEMS(&overlay->arena, view);
    vector_push(&overlay->views, view);
    return known->number;
}
