#include "sandbox/attacker/market.h"

#include "analysis/bytecode/extent.h"
#include "sandbox/attacker/stand_in_token.h"
#include "sandbox/transact.h"

enum { SELECTOR_DEPOSIT = 0xd0e30db0 };

static bool has(const Contract *contract, uint32_t selector) {
    return contract && abi_find_selector(contract->abi.functions, selector);
}

bool market_is_pool(const Contract *contract) {
    return has(contract, SELECTOR_SWAP) && has(contract, SELECTOR_GET_RESERVES) && has(contract, SELECTOR_TOKEN0) &&
           has(contract, SELECTOR_TOKEN1);
}

bool market_is_token(const Contract *contract) {
    return has(contract, SELECTOR_TRANSFER) && has(contract, SELECTOR_BALANCE_OF);
}

bool market_wraps_ether(Sandbox *sandbox, Address token) {
    const Contract *contract = sandbox_contract_of(sandbox, sandbox_account(sandbox, token)->code);
    return market_is_token(contract) && has(contract, SELECTOR_DEPOSIT) && has(contract, SELECTOR_WITHDRAW);
}

bool market_is_plain(Sandbox *sandbox, Address token) {
    return !extent_has_opcode(sandbox_account(sandbox, token)->code, opcode_is_writing_call);
}

bool market_is_commodity(Sandbox *sandbox, Address token, const Contract *contract) {
    const Subject *subject = sandbox->subject;
    return contract && (!subject_is_about(subject, contract) || subject_takes_for_mock(subject, contract)) &&
           market_is_plain(sandbox, token);
}

static Bytes encode(uint8_t *data, uint32_t selector, const Word *words, size_t count) {
    selector = __builtin_bswap32(selector);
    memcpy(data, &selector, SELECTOR_SIZE);
    for (size_t i = 0; i < count; i++) word_store(data + SELECTOR_SIZE + i * WORD_SIZE, words[i]);
    return (Bytes){data, SELECTOR_SIZE + count * WORD_SIZE};
}

Bytes market_encode(Arena *arena, uint32_t selector, const Word *words, size_t count) {
    return encode(arena_take(arena, SELECTOR_SIZE + count * WORD_SIZE), selector, words, count);
}

static Bytes ask(Sandbox *sandbox, Address target, uint32_t selector, const Word *argument) {
    uint8_t data[SELECTOR_SIZE + WORD_SIZE];
    return sandbox_ask(sandbox, target, encode(data, selector, argument, argument != NULL));
}

bool market_read_pool(Sandbox *sandbox, Pool *pool, Address address) {
    Bytes reserves = ask(sandbox, address, SELECTOR_GET_RESERVES, NULL);
    *pool = (Pool){.address = address, .reserves = {word_at(reserves, 0), word_at(reserves, WORD_SIZE)}};
    if (word_is_zero(pool->reserves[0]) || word_is_zero(pool->reserves[1])) return false;
    pool->tokens[0] = word_to_address(word_at(ask(sandbox, address, SELECTOR_TOKEN0, NULL), 0));
    pool->tokens[1] = word_to_address(word_at(ask(sandbox, address, SELECTOR_TOKEN1, NULL), 0));
    return true;
}

Word market_balance(Sandbox *sandbox, Address token, Address holder) {
    return word_at(ask(sandbox, token, SELECTOR_BALANCE_OF, &holder), 0);
}

Word market_supply(Sandbox *sandbox, Address token) {
    return word_at(ask(sandbox, token, SELECTOR_TOTAL_SUPPLY, NULL), 0);
}

Word market_unit(Sandbox *sandbox, Address token) {
    enum { USUAL_DECIMALS = 18, DECIMALS_LIMIT = 36 };
    Bytes answer = ask(sandbox, token, SELECTOR_DECIMALS, NULL);
    return word_exp(word_of(10),
                    word_of(answer.size ? MIN(word_clamp(word_at(answer, 0)), DECIMALS_LIMIT) : USUAL_DECIMALS));
}
