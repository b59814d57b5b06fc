#include "report/foundry/suite.h"

#include "report/foundry/literals.h"
#include "report/foundry/steps.h"

// On a fork that the suite makes by itself, its set-up replaces all this.
static void write_block(TestDraft *draft, const Block *block) {
    draft_line(draft, "vm.chainId(%llu);", (unsigned long long)block->chain_id);
    draft_line(draft, "vm.warp(%s);", literal_number(draft, block->timestamp));
    draft_line(draft, "vm.roll(%s);", literal_number(draft, block->number));
    if (!word_is_zero(block->base_fee)) draft_line(draft, "vm.fee(%s);", literal_number(draft, block->base_fee));
    if (!word_is_zero(block->gas_price))
        draft_line(draft, "vm.txGasPrice(%s);", literal_number(draft, block->gas_price));
    if (!word_is_zero(block->coinbase)) draft_line(draft, "vm.coinbase(%s);", literal_address(draft, block->coinbase));
    if (!word_is_zero(block->randomness))
        draft_line(draft, "vm.prevrandao(bytes32(%s));", word_hex(block->randomness, 2 * WORD_SIZE).text);
}

static void write_balance(TestDraft *draft, Address account, Word balance) {
    draft_line(draft, "vm.deal(%s, %s);", literal_address(draft, account), literal_number(draft, balance));
}

// Other tools need a place for each library, and may choose one that forge keeps for a precompile.
static bool is_linked_by_forge(const Call *call) {
    return call->function && call->function->contract->kind == CONTRACT_LIBRARY;
}

static void write_deployment(TestDraft *draft, const SetUpCall *made) {
    const Call *call = &made->call;
    const char *deployer = literal_address(draft, call->sender);
    if (!word_is_zero(made->target_balance)) write_balance(draft, call->target, made->target_balance);
    write_balance(draft, call->sender, made->sender_balance);
    draft_line(draft, "vm.setNonceUnsafe(%s, %llu);", deployer, (unsigned long long)made->nonce + 1);
    if (call->function)
        steps_bare_call(draft, call);
    else
        draft_line(draft, "deployAt(%s, %s, %s, \"\", 0);", literal_address(draft, call->target), deployer,
                   literal_hex(draft, call->data));
}

static void wait_between(TestDraft *draft, const Block *earlier, const Block *later) {
    steps_wait(draft, (uint32_t)word_clamp(word_sub(later->timestamp, earlier->timestamp)),
               (uint32_t)word_clamp(word_sub(later->number, earlier->number)));
}

void suite_write_set_up(TestDraft *draft) {
    const Sandbox *sandbox = draft->sandbox;
    const Rules *rules = &sandbox->subject->rules;
    FOR_EACH (account, &rules->funded) write_balance(draft, *account, rules->funds);
    const Block *block = NULL;
    FOR_EACH (made, &sandbox->genesis.calls) {
        const Call *call = &made->call;
        if (is_linked_by_forge(call)) continue;
        if (block)
            wait_between(draft, block, &made->block_before);
        else
            write_block(draft, &made->block_before);
        block = &made->block_after;
        if (!call->function || function_is_constructor(call->function)) {
            write_deployment(draft, made);
            continue;
        }
        steps_bare_call(draft, call);
        if (!sandbox->genesis.snapshot.sequence_state.cheats.pranks) draft_line(draft, "dropPranks();");
    }
    if (block) wait_between(draft, block, &sandbox->genesis.snapshot.block);
    FOR_EACH (grant, &sandbox->genesis.grants)
        draft_line(draft, "lend(%s, bytes32(%s), %s);", literal_address(draft, grant->account),
                   word_hex(grant->key, 2 * WORD_SIZE).text, literal_number(draft, grant->amount));
}
