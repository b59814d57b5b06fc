// Random values. Within a call of a sequence, each is an ask, whose reply the search chooses. Without a reply, it comes
// from a stream that follows from the call and its replies, or else from a seed, and is then forge's own.
#include "sandbox/cheats/random.h"

#include <openssl/evp.h>

#include "base/random.h"
#include "sandbox/attacker/replies.h"
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/maps.h"

#define STREAM "random stream" // has one value, with no key

enum { CHACHA_BLOCK = 64 };

static RandomStream *stream_of(Sandbox *sandbox) {
    CheatState *state = sandbox->cheats.state;
    if (state->has_stream) return &state->stream;
    state->has_stream = true;
    Bytes kept;
    state->stream = cheat_map_get(sandbox, STREAM, (Bytes){0}, &kept)
                        ? *(const RandomStream *)kept.data
                        : (RandomStream){.seed = sandbox->subject->rules.cheats.seed};
    const Call *call = sandbox->latest->call;
    if (state->stream.is_fixed || !call || !sandbox->genesis.is_reached) return &state->stream;
    bool has_inputs = call->function->role != ROLE_TEST || call->function->abi->inputs->count;
    if (has_inputs)
        state->stream.seed.limb[3] ^= hash_mix(hash_bytes(call->data.data, call->data.size), word_hash(call->sender));
    FOR_EACH (reply, &call->replies)
        state->stream.seed.limb[2] = hash_mix(state->stream.seed.limb[2], word_hash(reply->word));
    return &state->stream;
}

void random_keep(Sandbox *sandbox) {
    const RandomStream *stream = &sandbox->cheats.state->stream;
    if (stream->is_fixed || !sandbox->genesis.is_reached) cheat_map_set(sandbox, STREAM, (Bytes){0}, BYTES_OF(*stream));
}

// ChaCha20's, taken in pieces of four bytes.
static void fill(Sandbox *sandbox, void *data, size_t size) {
    RandomStream *stream = stream_of(sandbox);
    uint8_t key[WORD_SIZE], skipped[CHACHA_BLOCK] = {0};
    uint64_t counter[2] = {stream->position / CHACHA_BLOCK, 0};
    word_store(key, stream->seed);
    EVP_CIPHER_CTX *cipher = memory_checked(EVP_CIPHER_CTX_new());
    int written;
    EVP_EncryptInit_ex(cipher, EVP_chacha20(), NULL, key, (const uint8_t *)counter);
    EVP_EncryptUpdate(cipher, skipped, &written, skipped, (int)(stream->position % CHACHA_BLOCK));
    EVP_EncryptUpdate(cipher, data, &written, memset(data, 0, size), (int)size);
    EVP_CIPHER_CTX_free(cipher);
    stream->position += (size + 3) / 4 * 4;
}

Word random_word(Sandbox *sandbox) {
    Word word;
    fill(sandbox, &word, sizeof word);
    return word;
}

// False if the search has not chosen.
static bool ask(const Cheat *cheat, Word *chosen) {
    Sandbox *sandbox = cheat->sandbox;
    if (!sandbox->latest->under_way || !sandbox->genesis.is_reached || stream_of(sandbox)->is_fixed) return false;
    const Reply *reply = replies_note_ask(sandbox->latest, &cheat->frame->message).reply;
    if (reply) *chosen = reply->word;
    return reply;
}

static Word draw(const Cheat *cheat) {
    Word word;
    return ask(cheat, &word) ? word : random_word(cheat->sandbox);
}

// With a number of bits, a range, or neither.
static Status random_number(const Cheat *cheat) {
    if (cheat_argument_count(cheat) == 2) {
        Word least = cheat_word(cheat, 0), most = cheat_word(cheat, 1), word;
        if (word_less(most, least)) return cheat_fail(cheat, "min must be less than or equal to max");
        if (!ask(cheat, &word))
            word = random_word(cheat->sandbox);
        else if (!word_less(word, least) && !word_less(most, word))
            return cheat_return_word(cheat, word);
        Word span = word_add(word_sub(most, least), word_of(1));
        return cheat_return_word(cheat, word_is_zero(span) ? word : word_add(least, word_mod(word, span)));
    }
    uint64_t bits = cheat_argument_count(cheat) ? word_clamp(cheat_word(cheat, 0)) : WORD_BITS;
    if (bits > WORD_BITS) return cheat_fail(cheat, "number of bits cannot exceed 256");
    Word word = word_and(draw(cheat), word_mask((unsigned)bits));
    bool is_signed = cheat->abi->outputs->items->kind == ABI_INT && bits && bits < WORD_BITS;
    return cheat_return_word(cheat, is_signed ? word_sar(word_shl(word, WORD_BITS - bits), WORD_BITS - bits) : word);
}

// Despite its name, another value of the range than the one that is given, which must lie in it.
static Status random_other(const Cheat *cheat) {
    Word given = cheat_word(cheat, 0), least = cheat_word(cheat, 1), most = cheat_word(cheat, 2);
    Word span = word_sub(most, least), place = word_sub(given, least);
    bool is_signed = cheat_type(cheat, 0)->kind == ABI_INT;
    if ((is_signed ? word_signed_less(least, most) : word_less(least, most)) && !word_less(span, place)) {
        Word other = word_mod(draw(cheat), span);
        return cheat_return_word(cheat, word_add(word_add(least, other), word_of(!word_less(other, place))));
    }
    const AbiValue *values = cheat_values(cheat);
    Text text = {0};
    for (size_t i = 0; i < 3; i++) {
        text_add(&text, (const char *[]){"", " in [", ", "}[i]);
        cheat_print_value(&text, &values[i]);
    }
    return cheat_fail(cheat, "cannot bound %s] range", text_finish(&text, &cheat->frame->arena));
}

static Status random_bool(const Cheat *cheat) {
    return cheat_return_word(cheat, word_of(draw(cheat).limb[0] & 1));
}

// Suites take these to be unlike anything else, so the search's choice only changes the stream.
static Status random_opaque(const Cheat *cheat) {
    const AbiType *type = cheat->abi->outputs->items;
    ask(cheat, &(Word){0});
    if (abi_is_scalar(type)) return cheat_return_word(cheat, abi_normalise(type, random_word(cheat->sandbox)));
    uint64_t size = word_clamp(cheat_word(cheat, 0));
    if (size > cheat->vm->memory_limit)
        return cheat_fail(cheat, "bytes length cannot exceed %zu", cheat->vm->memory_limit);
    uint8_t *data = arena_take(&cheat->frame->arena, size);
    fill(cheat->sandbox, data, size);
    return cheat_return_bytes(cheat, (Bytes){data, size});
}

static Status shuffle(const Cheat *cheat) {
    AbiValue list = *cheat_values(cheat);
    ask(cheat, &(Word){0});
    Random random = random_seeded(random_word(cheat->sandbox).limb[0]);
    for (size_t i = 1; i < list.count; i++) {
        size_t other = random_below(&random, i + 1);
        AbiValue item = list.items[i];
        list.items[i] = list.items[other];
        list.items[other] = item;
    }
    return cheat_return(cheat, &list);
}

static Status set_seed(const Cheat *cheat) {
    *stream_of(cheat->sandbox) = (RandomStream){cheat_word(cheat, 0), .is_fixed = true};
    return STATUS_SUCCESS;
}

const CheatRow RANDOM_CHEATS[] = {
    {"randomUint()(uint256)", random_number, 0},
    {"randomUint(uint256)(uint256)", random_number, 0},
    {"randomUint(uint256,uint256)(uint256)", random_number, 0},
    {"randomInt()(int256)", random_number, 0},
    {"randomInt(uint256)(int256)", random_number, 0},
    {"bound(uint256,uint256,uint256)(uint256)", random_other, 0},
    {"bound(int256,int256,int256)(int256)", random_other, 0},
    {"randomBool()(bool)", random_bool, 0},
    {"randomAddress()(address)", random_opaque, 0},
    {"randomBytes(uint256)(bytes)", random_opaque, 0},
    {"randomBytes4()(bytes4)", random_opaque, 0},
    {"randomBytes8()(bytes8)", random_opaque, 0},
    {"shuffle(uint256[])(uint256[])", shuffle, 0},
    {"setSeed(uint256)", set_seed, 0},
    {0},
};
