// Calls that seem to come from someone else. A broadcast is such a prank, which uses its sender's nonces: nothing is
// ever sent.
#include "sandbox/cheats/chain/chain.h"
#include "sandbox/cheats/cheat_storage.h"
#include "sandbox/cheats/cheats.h"
#include "sandbox/cheats/keys/wallets.h"
#include "sandbox/cheats/maps.h"

enum { LASTS = 1, SETS_ORIGIN = 2, MAY_DELEGATE = 4 };

// Forge's CallerMode. Each but the first is followed by its lasting form.
enum { MODE_NONE = 0, MODE_BROADCAST = 1, MODE_PRANK = 3 };

static Prank *prank_at(Pranks *pranks, uint32_t depth) {
    FOR_EACH (prank, &pranks->list)
        if (prank->depth == depth && !prank->broadcasts) return prank;
    return NULL;
}

static Prank *broadcast_in(Pranks *pranks) {
    FOR_EACH (prank, &pranks->list)
        if (prank->broadcasts) return prank;
    return NULL;
}

// True while the call that a single prank or broadcast was spent on is under way at this depth.
static bool is_being_spent(const Cheat *cheat, uint32_t depth) {
    const Pranks *pranks = &cheat->state->pranks;
    return pranks->spent.depth == depth && pranks->spent_on == cheat->vm->frames[depth].record;
}

static const Prank *active_broadcast(const Cheat *cheat) {
    Pranks *pranks = &cheat->state->pranks;
    for (uint32_t depth = cheat->frame->depth; depth; depth--)
        if (is_being_spent(cheat, depth) && pranks->spent.broadcasts) return &pranks->spent;
    return broadcast_in(pranks);
}

// The one of this frame's, or else of the innermost frame around it that has one.
static const Prank *nearest_prank(const Cheat *cheat) {
    Pranks *pranks = &cheat->state->pranks;
    for (uint32_t depth = cheat->frame->depth; depth; depth--) {
        const Prank *prank = prank_at(pranks, depth);
        if (prank) return prank;
        if (is_being_spent(cheat, depth) && !pranks->spent.broadcasts) return &pranks->spent;
    }
    return NULL;
}

static void drop(Sandbox *sandbox, Prank *prank) {
    Pranks *pranks = &sandbox->cheats.state->pranks;
    if (prank != vector_last(&pranks->list)) *prank = *vector_last(&pranks->list);
    pranks->list.count--;
    cheat_update_hooks(sandbox);
}

// The ether goes to the new sender for the time of the call. False if the old one does not have it.
static bool lend_value(Sandbox *sandbox, const Message *message, Account *sender, PrankedCall *call) {
    if (word_less(message->sender->balance, message->value)) return false;
    if (word_is_zero(message->value)) return true;
    state_transfer(&sandbox->vm->state, message->sender, sender, message->value);
    call->payer = message->sender;
    return true;
}

static void use_nonce(Sandbox *sandbox, Account *account) {
    state_set_nonce(&sandbox->vm->state, account, account->nonce + 1);
}

// False if it does not apply to the call.
static bool apply(Sandbox *sandbox, Prank *prank, Message *message, PrankedCall *call) {
    bool is_delegated = message->opcode == OP_DELEGATECALL;
    Account *sender = sandbox_account(sandbox, prank->sender);
    const CheatRules *rules = &sandbox->subject->rules.cheats;
    if (is_delegated ? !prank->delegates : !word_equal(message->sender->address, prank->pranker)) return false;
    if (rules->pranker_pays && !is_delegated && !lend_value(sandbox, message, sender, call)) return false;
    message->sender = sender;
    if (is_delegated) message->recipient = sender;
    if (prank->sets_origin) sandbox->vm->origin = prank->origin;
    if (prank->broadcasts && !message->is_static && message->opcode != OP_CREATE &&
        (message->opcode == OP_CREATE2 || !rules->isolates_calls))
        use_nonce(sandbox, sender);
    return prank->is_used = true;
}

bool pranks_before_call(Sandbox *sandbox, Message *message, uint32_t depth, Result *result) {
    Pranks *pranks = &sandbox->cheats.state->pranks;
    Prank *prank = prank_at(pranks, depth) ?: broadcast_in(pranks);
    if (prank && prank->depth != depth) prank = NULL;
    PrankedCall call = {sandbox->vm->origin, depth, NULL};
    bool is_applied = prank && apply(sandbox, prank, message, &call), is_broadcast = is_applied && prank->broadcasts;
    bool uses_factory = is_broadcast || (sandbox->subject->rules.cheats.always_uses_factory && (prank || depth == 1));
    if (message->opcode == OP_CREATE2 && uses_factory) {
        Account *factory = sandbox_account(sandbox, CREATE2_FACTORY);
        if (lend_value(sandbox, message, factory, &call)) message->sender = factory;
    }
    if ((is_applied && prank->sets_origin) || call.payer) {
        vector_push(&pranks->calls, call);
        cheat_update_hooks(sandbox);
    }
    const char *refusal = NULL;
    if (is_broadcast && message->is_static && !prank->lasts)
        refusal = "`staticcall`s are not allowed after `broadcast`; use `startBroadcast` instead";
    if (is_broadcast && !message->is_static && !opcode_is_create(message->opcode))
        refusal = delegations_broadcast(sandbox, message->sender);
    if (prank && !prank->lasts) {
        pranks->spent = *prank;
        pranks->spent_on = (uint32_t)sandbox->vm->record.calls.count;
        drop(sandbox, prank);
    }
    if (!refusal) return true;
    result->gas_left = message->gas;
    cheat_overrule(sandbox, result, refusal);
    return false;
}

void pranks_after_call(Sandbox *sandbox, const Message *message, const Result *result, uint32_t depth) {
    Pranks *pranks = &sandbox->cheats.state->pranks;
    if (!pranks->calls.count || vector_last(&pranks->calls)->depth != depth) return;
    const PrankedCall *call = &pranks->calls.items[--pranks->calls.count];
    sandbox->vm->origin = call->origin;
    if (call->payer && result->status != STATUS_SUCCESS)
        state_transfer(&sandbox->vm->state, message->sender, call->payer, message->value);
}

bool cheats_has_prank(const Sandbox *sandbox) {
    return sandbox->cheats.state->pranks.list.count;
}

void pranks_recall(Sandbox *sandbox) {
    Pranks *pranks = &sandbox->cheats.state->pranks;
    size_t size = cheat_storage_size(sandbox, STORED_PRANKS);
    pranks->list.count = size / sizeof(Prank);
    vector_reserve(&pranks->list, pranks->list.count);
    cheat_storage_read(sandbox, STORED_PRANKS, 0, pranks->list.items, size);
    pranks->hash = sandbox->sequence_state.cheats.pranks;
}

void pranks_keep(Sandbox *sandbox) {
    Pranks *pranks = &sandbox->cheats.state->pranks;
    if (!sandbox->subject->rules.cheats.pranks_persist) pranks->list.count = 0;
    pranks->hash = cheat_storage_replace(sandbox, STORED_PRANKS, &sandbox->sequence_state.cheats.pranks,
                                         pranks->list.items, pranks->list.count * sizeof(Prank));
}

static void add(const Cheat *cheat, Prank *place, Prank prank) {
    prank.pranker = cheat->frame->message.sender->address;
    prank.depth = (uint16_t)cheat->frame->depth;
    prank.lasts = cheat->variant & LASTS;
    *(place ?: vector_add(&cheat->state->pranks.list)) = prank;
    cheat_update_hooks(cheat->sandbox);
}

static Status begin_prank(const Cheat *cheat) {
    Pranks *pranks = &cheat->state->pranks;
    bool sets_origin = cheat->variant & SETS_ORIGIN;
    bool delegates = cheat->variant & MAY_DELEGATE && cheat_bool(cheat, 1 + sets_origin);
    if (!cheat_account(cheat, 0)->code->bytes.size && delegates)
        return cheat_fail(cheat, "cannot `prank` delegate call from an EOA");
    const Prank *other = cheat->sandbox->subject->rules.cheats.pranks_persist ? nearest_prank(cheat) : NULL;
    if (other && !other->is_used)
        return cheat_fail(cheat, "cannot overwrite a prank until it is applied at least once");
    if (other && other->lasts != (cheat->variant & LASTS))
        return cheat_fail(cheat, "cannot override an ongoing prank with a single vm.prank; "
                                 "use vm.startPrank to override the current prank");
    if (active_broadcast(cheat))
        return cheat_fail(cheat, "cannot `prank` for a broadcasted transaction; "
                                 "pass the desired `tx.origin` into the `broadcast` cheatcode call");
    add(cheat, prank_at(pranks, cheat->frame->depth),
        (Prank){.sender = cheat_address(cheat, 0),
                .origin = sets_origin ? cheat_address(cheat, 1) : word_of(0),
                .sets_origin = sets_origin,
                .delegates = delegates});
    return STATUS_SUCCESS;
}

static Status stop_prank(const Cheat *cheat) {
    Prank *prank = prank_at(&cheat->state->pranks, cheat->frame->depth);
    if (prank) drop(cheat->sandbox, prank);
    return STATUS_SUCCESS;
}

// Medusa's: the rest of the caller's own frame sees another sender.
static Status prank_here(const Cheat *cheat) {
    cheat->frame[-1].message.sender = cheat_account(cheat, 0);
    return STATUS_SUCCESS;
}

// The only key that is remembered, or else the origin.
static Address usual_broadcaster(const Cheat *cheat) {
    Address found = cheat->vm->origin;
    size_t count = 0;
    FOR_EACH_ENTRY (wallet, cheat->sandbox, WALLETS)
        found = count++ ? cheat->vm->origin : *(const Address *)wallet.key.data;
    return found;
}

static Status begin_broadcast(const Cheat *cheat) {
    bool has_key = cheat_argument_count(cheat) && cheat_type(cheat, 0)->kind == ABI_UINT;
    Word key = cheat_argument_count(cheat) ? cheat_word(cheat, 0) : usual_broadcaster(cheat);
    Address sender = word_to_address(key);
    if (has_key && !wallet_address(cheat, &sender, key)) return STATUS_REVERT;
    if (nearest_prank(cheat))
        return cheat_fail(cheat, "you have an active prank; broadcasting and pranks are not compatible");
    if (active_broadcast(cheat)) return cheat_fail(cheat, "a broadcast is active already");
    if (has_key) cheat_map_set(cheat->sandbox, WALLETS, BYTES_OF(sender), BYTES_OF(key));
    add(cheat, NULL, (Prank){.sender = sender, .origin = sender, .sets_origin = true, .broadcasts = true});
    return STATUS_SUCCESS;
}

static Status stop_broadcast(const Cheat *cheat) {
    Prank *broadcast = broadcast_in(&cheat->state->pranks);
    if (!broadcast) return cheat_fail(cheat, "no broadcast in progress to stop");
    drop(cheat->sandbox, broadcast);
    return STATUS_SUCCESS;
}

const Address *pranks_broadcaster(CheatState *state) {
    const Prank *broadcast = broadcast_in(&state->pranks);
    return broadcast ? &broadcast->sender : NULL;
}

static Status read_callers(const Cheat *cheat) {
    const Prank *prank = nearest_prank(cheat) ?: active_broadcast(cheat);
    Address origin = cheat->vm->origin;
    unsigned mode = !prank ? MODE_NONE : (prank->broadcasts ? MODE_BROADCAST : MODE_PRANK) + prank->lasts;
    return cheat_return(cheat, (AbiValue[]){{.word = word_of(mode)},
                                            {.word = prank ? prank->sender : origin},
                                            {.word = prank && prank->sets_origin ? prank->origin : origin}});
}

const CheatRow PRANK_CHEATS[] = {
    {"prank(address)", begin_prank, 0},
    {"prank(address,address)", begin_prank, SETS_ORIGIN},
    {"prank(address,bool)", begin_prank, MAY_DELEGATE},
    {"prank(address,address,bool)", begin_prank, SETS_ORIGIN | MAY_DELEGATE},
    {"startPrank(address)", begin_prank, LASTS},
    {"startPrank(address,address)", begin_prank, LASTS | SETS_ORIGIN},
    {"startPrank(address,bool)", begin_prank, LASTS | MAY_DELEGATE},
    {"startPrank(address,address,bool)", begin_prank, LASTS | SETS_ORIGIN | MAY_DELEGATE},
    {"stopPrank()", stop_prank, 0},
    {"prankHere(address)", prank_here, 0},
    {"broadcast()", begin_broadcast, 0},
    {"broadcast(address)", begin_broadcast, 0},
    {"broadcast(uint256)", begin_broadcast, 0},
    {"startBroadcast()", begin_broadcast, LASTS},
    {"startBroadcast(address)", begin_broadcast, LASTS},
    {"startBroadcast(uint256)", begin_broadcast, LASTS},
    {"stopBroadcast()", stop_broadcast, 0},
    {"readCallers()(uint8,address,address)", read_callers, 0},
    {0},
};
