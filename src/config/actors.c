#include "config/actors.h"

#include <stdio.h>

#include "evm/keccak.h"

const Actors KEYED_ACTORS = {.all = {
                                 ADDRESS(0x1577e548, 0x64a65e9b0fe9b3a5, 0x72644984cdbd86be),
                                 ADDRESS(0x70389868, 0x45153354a230561a, 0x71c28a6efcfc1aac),
                                 ADDRESS(0x1e5404ac, 0x2f32d6b1fa07cc5f, 0x47d839c3c003e3a7),
                                 ADDRESS(0x020c4c25, 0x025a2de00d02d14a, 0x7221ed54a1f26578),
                             }};

const char *actor_name(size_t index) {
    return (const char *[ACTOR_COUNT]){"deployer", "alice", "bob", "attacker"}[index];
}

static Word key_of(size_t index) {
    char seed[32];
    snprintf(seed, sizeof seed, "assay.%s", actor_name(index));
    return keccak(bytes_of_string(seed));
}

Actors actors_of_suite(Address deployer) {
    return (Actors){.all = {deployer, word_of(0x10000), word_of(0x20000), KEYED_ACTORS.attacker}};
}

bool actors_find_key(const Actors *actors, Address address, Word *key) {
    FOR_EACH (participant, &actors->participants) {
        if (!word_equal(participant->address, address) || word_is_zero(participant->key)) continue;
        *key = participant->key;
        return true;
    }
    for (size_t i = 0; i < ACTOR_COUNT; i++) {
        if (!word_equal(KEYED_ACTORS.all[i], address)) continue;
        *key = key_of(i);
        return true;
    }
    return false;
}

bool holds_address(Bytes data, Address address) {
    uint8_t word[WORD_SIZE], *start = word + WORD_SIZE - ADDRESS_SIZE;
    word_store(word, address);
    if (word_fits_64(address)) {
        for (; data.size >= ADDRESS_SIZE; data.size -= MIN(data.size, WORD_SIZE))
            if (memcmp(data.data + data.size - ADDRESS_SIZE, start, ADDRESS_SIZE) == 0) return true;
        return false;
    }
    // memmem() is slow to start, and most data has the first byte seldom or never.
    for (const uint8_t *at;
         data.size >= ADDRESS_SIZE && (at = memchr(data.data, *start, data.size - ADDRESS_SIZE + 1));) {
        if (memcmp(at, start, ADDRESS_SIZE) == 0) return true;
        data = bytes_after(data, (size_t)(at - data.data) + 1);
    }
    return false;
}

bool names_attacker(const Actors *actors, Bytes data) {
    return data.size >= ADDRESS_SIZE &&
           (holds_address(data, actors->attacker) || holds_address(data, ATTACKER_CONTRACT));
}
