#include "evm/authorization.h"

#include "evm/keccak.h"
#include "evm/rlp.h"
#include "evm/signature.h"

Word authorization_digest(const Authorization *authorization) {
    Text message = {0}, fields = {0};
    rlp_add_number(&fields, authorization->chain_id);
    rlp_add_fixed(&fields, authorization->delegate, ADDRESS_SIZE);
    rlp_add_number(&fields, word_of(authorization->nonce));
    text_add(&message, "\x05");
    rlp_add_list(&message, &fields);
    Word digest = keccak(text_bytes(&message));
    text_free(&message);
    return digest;
}

bool authorization_signer(Address *signer, const Authorization *authorization) {
    return signature_is_low(authorization->s) &&
           signature_recover(signer, authorization_digest(authorization), authorization->parity, authorization->r,
                             authorization->s);
}

void authorization_delegate(State *state, Account *account, Address delegate) {
    uint8_t word[WORD_SIZE], code[3 + ADDRESS_SIZE] = {0xef, 0x01, 0x00};
    word_store(word, delegate);
    memcpy(code + 3, word + WORD_SIZE - ADDRESS_SIZE, ADDRESS_SIZE);
    state_set_code(state, account, state_intern_code(state, (Bytes){code, word_is_zero(delegate) ? 0 : sizeof code}));
}
