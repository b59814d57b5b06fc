#include "evm/address.h"

#include "evm/keccak.h"

static uint8_t *put_low_bytes(uint8_t *out, Word word, size_t size) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, word);
    return bytes_put(out, bytes + WORD_SIZE - size, size);
}

Address address_of_create(Address sender, uint64_t nonce) {
    // The RLP list of the sender and the nonce.
    uint8_t list[2 + ADDRESS_SIZE + 1 + sizeof nonce] = {[1] = 0x80 + ADDRESS_SIZE};
    uint8_t *end = put_low_bytes(list + 2, sender, ADDRESS_SIZE);
    size_t nonce_size = (word_bit_length(word_of(nonce)) + 7) / 8;
    if (nonce == 0 || nonce >= 0x80) *end++ = (uint8_t)(0x80 + nonce_size);
    size_t size = (size_t)(put_low_bytes(end, word_of(nonce), nonce_size) - list);
    list[0] = (uint8_t)(0xc0 + size - 1);
    return word_to_address(keccak((Bytes){list, size}));
}

Address address_of_create2(Address sender, Word salt, Word code_hash) {
    uint8_t input[1 + ADDRESS_SIZE + 2 * WORD_SIZE] = {0xff};
    uint8_t *end = put_low_bytes(input + 1, sender, ADDRESS_SIZE);
    word_store(end, salt);
    word_store(end + WORD_SIZE, code_hash);
    return word_to_address(keccak((Bytes){input, sizeof input}));
}
