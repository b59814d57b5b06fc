#include "analysis/bytecode/outlets.h"

#include "analysis/bytecode/extent.h"
#include "analysis/flow/flow.h"

enum { DELEGATE_LIMIT = 32 };

// ERC-1967 chose a number with no known preimage, so that no mapping or array can land on it.
static const Word IMPLEMENTATION_SLOT = {
    {0x20a3ca505d382bbc, 0xca3e2076cc3735a9, 0x0667c828492db98d, 0x360894a13ba1a321}};

// All the code that can run as the account.
typedef struct ReachableCode {
    State *state;
    Account *account;
    VECTOR(const Code *) codes;
    VECTOR(Word) pointers; // slots that say where to delegate
    VECTOR(Word) written;
    bool writes_hashes, writes_anywhere;
} ReachableCode;

// False if there is no telling what the account would run.
static bool add_code(ReachableCode *reachable, const Account *account) {
    Address delegate;
    if (account->native || !account->code->bytes.size || code_delegates(account->code, &delegate)) return false;
    FOR_EACH (code, &reachable->codes)
        if (*code == account->code) return true;
    vector_push(&reachable->codes, account->code);
    return reachable->codes.count <= DELEGATE_LIMIT;
}

static bool add_delegate(ReachableCode *reachable, const FlowAction *call) {
    if (call->target == TARGET_SELF || call->target == TARGET_UNKNOWN) return call->target == TARGET_SELF;
    Address address = call->address;
    if (call->target == TARGET_STORED) {
        vector_push(&reachable->pointers, call->slot);
        Word stored = state_slot(reachable->state, reachable->account, call->slot)->value;
        address = word_to_address(word_shr(stored, call->slot_shift));
    }
    return add_code(reachable, state_account(reachable->state, address));
}

static void add_write(ReachableCode *reachable, const FlowAction *store) {
    if (store->slot_kind == SLOT_EXACT)
        vector_push(&reachable->written, store->slot);
    else if (store->slot_kind == SLOT_HASHED || store->slot_kind == SLOT_ANY_HASH)
        reachable->writes_hashes = true;
    else
        reachable->writes_anywhere = true;
}

static bool action_may_send(ReachableCode *reachable, const FlowAction *action) {
    if (action->kind == ACTION_STORE) add_write(reachable, action);
    if (action->opcode == OP_DELEGATECALL || action->opcode == OP_CALLCODE) return !add_delegate(reachable, action);
    return action->may_pay;
}

static bool may_send_ether(uint8_t opcode) {
    return opcode_is_writing_call(opcode) || opcode_is_create(opcode) || opcode == OP_SELFDESTRUCT;
}

static bool code_may_send(ReachableCode *reachable, const Code *code) {
    Flow *flow = flow_new(code);
    bool may_send = !flow_is_complete(flow) && extent_has_opcode(code, may_send_ether);
    reachable->writes_anywhere |= !flow_is_complete(flow);
    FOR_EACH (entry, &flow->entries)
        FOR_EACH (action, &entry->actions) may_send = may_send || action_may_send(reachable, action);
    flow_free(flow);
    return may_send;
}

static bool may_change(const ReachableCode *reachable, Word slot) {
    // A large constant may be a mapping's element, whose hash the optimiser worked out.
    bool may_be_hash = !word_fits_64(slot) && !word_equal(slot, IMPLEMENTATION_SLOT);
    if (reachable->writes_anywhere || (reachable->writes_hashes && may_be_hash)) return true;
    FOR_EACH (written, &reachable->written)
        if (word_equal(*written, slot)) return true;
    return false;
}

bool outlets_exist(State *state, Account *account) {
    ReachableCode reachable = {.state = state, .account = account};
    bool exist = !add_code(&reachable, account);
    for (size_t i = 0; !exist && i < reachable.codes.count; i++)
        exist = code_may_send(&reachable, reachable.codes.items[i]);
    FOR_EACH (pointer, &reachable.pointers) exist = exist || may_change(&reachable, *pointer);
    vector_free(&reachable.codes);
    vector_free(&reachable.pointers);
    vector_free(&reachable.written);
    return exist;
}
