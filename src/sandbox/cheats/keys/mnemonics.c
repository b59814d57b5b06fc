// Keys from a phrase (BIP-39) and a path (BIP-32).
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "evm/signature.h"
#include "sandbox/cheats/data/data.h"
#include "sandbox/cheats/keys/wallets.h"

// For each language that the build found, "#NAME" and then its words, with a newline before and after each.
extern const char embedded_word_lists_txt[];

static const char *const LANGUAGES[] = {"chinese_simplified",
                                        "chinese_traditional",
                                        "czech",
                                        "english",
                                        "french",
                                        "italian",
                                        "japanese",
                                        "korean",
                                        "portuguese",
                                        "spanish"};

enum { WORD_INDEX_BITS = 11, MOST_WORDS = 24, PHRASE_LIMIT = 1 << 10, PATH_DEPTH_LIMIT = 255 };

static const uint32_t HARDENED = UINT32_C(1) << 31;

// A private key, and then a chain code.
typedef struct ExtendedKey {
    uint8_t bytes[2 * WORD_SIZE];
} ExtendedKey;

// -1 if the list does not have it.
static int index_of_word(const char *list, Bytes word) {
    Bytes rest = bytes_of_string(list);
    bytes_take_line(&rest);
    for (int index = 0; index < 1 << WORD_INDEX_BITS && rest.size; index++)
        if (bytes_equal(bytes_take_line(&rest), word)) return index;
    return -1;
}

// The key depends only on the phrase's text. A language's list serves to refuse a mistyped one.
static bool check_phrase(const Cheat *cheat, Bytes phrase, const char *language) {
    const char *list = strstr(embedded_word_lists_txt, arena_printf(cheat_arena(cheat), "#%s\n", language));
    uint8_t bits[MOST_WORDS * WORD_INDEX_BITS / 8] = {0}, hash[SHA256_DIGEST_LENGTH];
    size_t count = 0;
    Splitter splitter = {.rest = phrase, .separator = bytes_of_string(" ")};
    for (Bytes word; phrase.size <= PHRASE_LIMIT && splitter_next(&splitter, &word); count++) {
        int index = list ? index_of_word(list, word) : 0;
        if (index < 0) return CHEAT_FAIL(cheat, "the word `%.*s` is invalid", (int)word.size, word.data);
        for (size_t i = 0, at = count * WORD_INDEX_BITS; count < MOST_WORDS && i < WORD_INDEX_BITS; i++, at++)
            bits[at / 8] |= (uint8_t)((index >> (WORD_INDEX_BITS - 1 - i) & 1) << (7 - at % 8));
    }
    if (count < 12 || count > MOST_WORDS || count % 3)
        return CHEAT_FAIL(cheat, "the mnemonic's entropy length `%zu` is invalid", (count * WORD_INDEX_BITS + 7) / 8);
    size_t entropy = count / 3 * 4, unchecked = 8 - count / 3;
    SHA256(bits, entropy, hash);
    return !list || hash[0] >> unchecked == bits[entropy] >> unchecked ||
           CHEAT_FAIL(cheat, "the phrase `%s` is invalid", phrase.data);
}

static ExtendedKey master_key(Bytes phrase) {
    enum { ROUNDS = 2048 };
    Bytes salt = bytes_of_string("mnemonic"), name = bytes_of_string("Bitcoin seed");
    uint8_t seed[SHA512_DIGEST_LENGTH];
    PKCS5_PBKDF2_HMAC((const char *)phrase.data, (int)phrase.size, salt.data, (int)salt.size, ROUNDS, EVP_sha512(),
                      sizeof seed, seed);
    ExtendedKey master;
    HMAC(EVP_sha512(), name.data, (int)name.size, seed, sizeof seed, master.bytes, NULL);
    return master;
}

// A result that is no valid key has odds of 2^-127, and is not looked for.
static ExtendedKey child_key(const ExtendedKey *parent, uint32_t index) {
    uint8_t data[1 + WORD_SIZE + sizeof index] = {0};
    Word key = word_load(parent->bytes);
    PublicKey point;
    bool is_public = index < HARDENED && key_public(&point, key);
    if (is_public) data[0] = 2 + (point.y[WORD_SIZE - 1] & 1);
    memcpy(data + 1, is_public ? point.x : parent->bytes, WORD_SIZE);
    memcpy(data + 1 + WORD_SIZE, &(uint32_t){__builtin_bswap32(index)}, sizeof index);
    ExtendedKey child;
    HMAC(EVP_sha512(), parent->bytes + WORD_SIZE, WORD_SIZE, data, sizeof data, child.bytes, NULL);
    word_store(child.bytes, word_addmod(word_load(child.bytes), key, SECP256K1_ORDER));
    return child;
}

// The variant is the place of the number among the arguments.
static uint32_t number_of(const Cheat *cheat) {
    return (uint32_t)cheat_word(cheat, cheat->variant).limb[0];
}

// "m/44'/60'/0'/0/". False after failing the cheatcode.
static bool follow_path(const Cheat *cheat, ExtendedKey *key, Bytes path) {
    if (path.size && path.data[path.size - 1] == '/') path.size--;
    Splitter splitter = {.rest = path, .separator = bytes_of_string("/")};
    size_t depth = 0;
    for (Bytes part; splitter_next(&splitter, &part);) {
        if (bytes_equal(part, bytes_of_string("m"))) continue;
        char *step = arena_substring(cheat_arena(cheat), (const char *)part.data, part.size);
        size_t digits = strspn(step, "0123456789");
        uint64_t index = strtoull(step, NULL, 10);
        bool is_hardened = string_equal(step + digits, "'") || string_equal(step + digits, "h");
        if (!digits || (step[digits] && !is_hardened) || index > UINT32_MAX || ++depth == PATH_DEPTH_LIMIT)
            return CHEAT_FAIL(cheat, "Malformatted index during derivation: %.*s/%u", (int)path.size, path.data,
                              number_of(cheat));
        *key = child_key(key, (uint32_t)index + (is_hardened ? HARDENED : 0));
    }
    return true;
}

// The key whose children are asked for. The arguments are a phrase, perhaps a path, and perhaps a language among the
// rest. False after failing the cheatcode.
static bool find_parent(const Cheat *cheat, ExtendedKey *parent) {
    enum { WORK = 1 << 18 };
    bool has_path = cheat_type(cheat, 1)->kind == ABI_STRING;
    const char *language = "english";
    for (size_t i = 2; i < cheat_argument_count(cheat); i++)
        if (cheat_type(cheat, i)->kind == ABI_STRING) language = cheat_string(cheat, i);
    if (!strings_contain((Strings){LANGUAGES, COUNT_OF(LANGUAGES)}, language))
        return CHEAT_FAIL(cheat, "unsupported mnemonic language: %s", string_quoted(cheat_arena(cheat), language));
    Bytes phrase = cheat_text(cheat, 0);
    if (!check_phrase(cheat, phrase, language) || !cheat_toil(cheat, WORK)) return false;
    *parent = master_key(phrase);
    return follow_path(cheat, parent, has_path ? cheat_text(cheat, 1) : bytes_of_string("m/44'/60'/0'/0/"));
}

// What follows from a secret phrase is a secret too.
static Word key_at(const Cheat *cheat, const ExtendedKey *parent, uint32_t index) {
    Word key = word_load(child_key(parent, index).bytes);
    Secrets *secrets = cheat_project(cheat)->secrets;
    const char *phrase = cheat_string(cheat, 0);
    Address address;
    if (!string_equal(secrets_masked(cheat_arena(cheat), secrets, phrase), phrase) && key_address(&address, key))
        secrets_note(secrets, arena_printf(cheat_arena(cheat), "KEY_OF_%s", abi_checksummed(address).text),
                     word_hex(key, 2 * WORD_SIZE).text);
    return key;
}

static Status derive_key(const Cheat *cheat) {
    ExtendedKey parent;
    return find_parent(cheat, &parent) ? cheat_return_word(cheat, key_at(cheat, &parent, number_of(cheat)))
                                       : STATUS_REVERT;
}

static Status remember_keys(const Cheat *cheat) {
    enum { COUNT_LIMIT = 1 << 14, WORK = 1 << 13 };
    ExtendedKey parent;
    if (!find_parent(cheat, &parent)) return STATUS_REVERT;
    if (number_of(cheat) > COUNT_LIMIT)
        return cheat_refuse(cheat, "assay derives at most %d keys at once", COUNT_LIMIT);
    AbiValue addresses = cheat_list(cheat, number_of(cheat));
    for (uint32_t i = 0; i < number_of(cheat); i++)
        if (!cheat_toil(cheat, WORK) ||
            !wallet_remember(cheat, &addresses.items[addresses.count++].word, key_at(cheat, &parent, i)))
            return STATUS_REVERT;
    return cheat_return(cheat, &addresses);
}

const CheatRow MNEMONIC_CHEATS[] = {
    {"deriveKey(string,uint32)(uint256)", derive_key, 1},
    {"deriveKey(string,uint32,string)(uint256)", derive_key, 1},
    {"deriveKey(string,string,uint32)(uint256)", derive_key, 2},
    {"deriveKey(string,string,uint32,string)(uint256)", derive_key, 2},
    {"rememberKeys(string,string,uint32)(address[])", remember_keys, 2},
    {"rememberKeys(string,string,string,uint32)(address[])", remember_keys, 3},
    {0},
};
