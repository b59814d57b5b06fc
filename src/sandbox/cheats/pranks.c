// Calls that seem to come from someone else.
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/cheat_storage.h"
#include "sandbox/cheats/cheats.h"

enum { LASTS = 1, SETS_ORIGIN = 2, MAY_DELEGATE = 4 };

// Forge's CallerMode.
enum { MODE_NONE = 0, MODE_PRANK = 3, MODE_RECURRENT_PRANK = 4 };

static Prank *prank_at(Pranks *pranks, uint32_t depth) {
    FOR_EACH (prank, &pranks->list)
        if (prank->depth == depth) return prank;
    return NULL;
}

static void drop(Sandbox *sandbox, Prank *prank) {
    Pranks *pranks = &sandbox->cheats.state->pranks;
    if (prank != vector_last(&pranks->list)) *prank = *vector_last(&pranks->list);
    pranks->list.count--;
    cheat_update_hooks(sandbox);
}

// The ether goes to the pranked sender for the time of the call. False if the pranker does not have it.
static bool lend_value(Sandbox *sandbox, const Message *message, Account *sender, PrankedCall *call) {
    if (!sandbox->subject->rules.cheats.pranker_pays || message->opcode == OP_DELEGATECALL) return true;
    if (word_less(message->sender->balance, message->value)) return false;
    if (word_is_zero(message->value)) return true;
    state_transfer(&sandbox->vm->state, message->sender, sender, message->value);
    call->payer = message->sender;
    return true;
}

void pranks_before_call(Sandbox *sandbox, Message *message, uint32_t depth) {
    Pranks *pranks = &sandbox->cheats.state->pranks;
    Prank *prank = prank_at(pranks, depth);
    if (!prank) return;
    bool is_delegated = message->opcode == OP_DELEGATECALL;
    PrankedCall call = {sandbox->vm->origin, depth, NULL};
    Account *sender = sandbox_account(sandbox, prank->sender);
    if ((is_delegated ? prank->delegates : word_equal(message->sender->address, prank->pranker)) &&
        lend_value(sandbox, message, sender, &call)) {
        message->sender = sender;
        if (is_delegated) message->recipient = sender;
        prank->is_used = true;
        if (prank->sets_origin) sandbox->vm->origin = prank->origin;
        if (prank->sets_origin || call.payer) {
            vector_push(&pranks->calls, call);
            cheat_update_hooks(sandbox);
        }
    }
    if (!prank->lasts) drop(sandbox, prank);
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

static Status begin_prank(const Cheat *cheat) {
    bool lasts = cheat->variant & LASTS, sets_origin = cheat->variant & SETS_ORIGIN;
    bool delegates = cheat->variant & MAY_DELEGATE && cheat_bool(cheat, 1 + sets_origin);
    if (delegates && !cheat_account(cheat, 0)->code->bytes.size)
        return cheat_fail(cheat, "cannot `prank` delegate call from an EOA");
    Prank *prank = prank_at(&cheat->state->pranks, cheat->frame->depth);
    if (!prank) {
        prank = vector_add(&cheat->state->pranks.list);
    } else if (cheat->sandbox->subject->rules.cheats.pranks_persist) {
        if (!prank->is_used) return cheat_fail(cheat, "cannot overwrite a prank until it is applied at least once");
        if (!lasts)
            return cheat_fail(cheat, "cannot override an ongoing prank with a single vm.prank; "
                                     "use vm.startPrank to override the current prank");
    }
    *prank = (Prank){
        .pranker = cheat->frame->message.sender->address,
        .sender = cheat_address(cheat, 0),
        .origin = sets_origin ? cheat_address(cheat, 1) : word_of(0),
        .depth = cheat->frame->depth,
        .lasts = lasts,
        .sets_origin = sets_origin,
        .delegates = delegates,
    };
    cheat_update_hooks(cheat->sandbox);
    return STATUS_SUCCESS;
}

static Status stop_prank(const Cheat *cheat) {
    Prank *prank = prank_at(&cheat->state->pranks, cheat->frame->depth);
    if (prank) drop(cheat->sandbox, prank);
    return STATUS_SUCCESS;
}

static Status read_callers(const Cheat *cheat) {
    const Prank *prank = prank_at(&cheat->state->pranks, cheat->frame->depth);
    Address origin = cheat->vm->origin;
    return cheat_return(cheat, (AbiValue[]){
                                   {.word = word_of(!prank         ? MODE_NONE
                                                    : prank->lasts ? MODE_RECURRENT_PRANK
                                                                   : MODE_PRANK)},
                                   {.word = prank ? prank->sender : origin},
                                   {.word = prank && prank->sets_origin ? prank->origin : origin},
                               });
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
    {"readCallers()(uint8,address,address)", read_callers, 0},
    {0},
};
