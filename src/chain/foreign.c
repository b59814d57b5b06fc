#include "chain/foreign.h"

#include "evm/keccak.h"

enum { ARB_SYS = 0x64, ARB_SYS_GAS = 803, HASHES_KEPT = 256 };
enum { ARB_BLOCK_NUMBER = 0xa3b1b31d, ARB_BLOCK_HASH = 0x2b407a82, ARB_CHAIN_ID = 0xd127f54a };

const char *foreign_kind(const ChainHeader *header, Address address, Bytes code) {
    // Arbitrum stores this, since Solidity calls no account without code. Nobody can deploy at so low an address.
    if (code.size == 1 && *code.data == OP_INVALID && word_clamp(address) <= UINT32_MAX)
        return "a precompile of this chain";
    if (code.size > 3 && code.data[0] == 0xef && code.data[1] == 0xf0) return "a Stylus program";
    // It is an odd number of words. Era also runs the EVM's code, which does not start with STOP.
    if (header->has_era_vm && code.size % ((size_t)2 * WORD_SIZE) == WORD_SIZE && *code.data == OP_STOP)
        return "code for ZKsync's EraVM";
    return NULL;
}

// Code sees Ethereum's number in the block. Arbitrum's own goes up by as much as that has.
static Word own_number(const ChainHeader *header, const Block *block) {
    Word start = header->block.number;
    return word_add(word_of(header->number),
                    word_less(start, block->number) ? word_sub(block->number, start) : word_of(0));
}

static Status give(Frame *frame, Status status, Bytes prefix, const Word *words, size_t count) {
    if (!frame_charge(frame, ARB_SYS_GAS)) return STATUS_OUT_OF_GAS;
    uint8_t *data = arena_take(&frame->arena, count * WORD_SIZE);
    for (size_t i = 0; i < count; i++) word_store(data + i * WORD_SIZE, words[i]);
    frame->output = bytes_join(&frame->arena, prefix, (Bytes){data, count * WORD_SIZE});
    return status;
}

static Status give_word(Frame *frame, Word word) {
    return give(frame, STATUS_SUCCESS, (Bytes){0}, &word, 1);
}

// The hashes are invented, but for that of the forked block.
static Status give_hash(Frame *frame, const ChainHeader *header, Word current) {
    static const uint8_t INVALID_BLOCK_NUMBER[] = {0xd5, 0xdc, 0x64, 0x2d};
    Word number = word_at(frame->message.input, sizeof(uint32_t));
    if (!word_less(number, current) || word_clamp(word_sub(current, number)) > HASHES_KEPT)
        return give(frame, STATUS_REVERT, (Bytes){INVALID_BLOCK_NUMBER, sizeof INVALID_BLOCK_NUMBER},
                    (Word[]){number, current}, 2);
    if (word_equal(number, word_of(header->number))) return give_word(frame, header->hash);
    uint8_t seed[WORD_SIZE];
    word_store(seed, word_add(header->hash, number));
    return give_word(frame, keccak((Bytes){seed, sizeof seed}));
}

Status foreign_run(Chain *chain, Frame *frame) {
    Vm *vm = frame->vm;
    const ChainHeader *header = chain_header(chain);
    Address address = frame->message.code_account->address;
    if (word_equal(address, word_of(ARB_SYS))) {
        vm->record.observed |= OBSERVED_NUMBER | OBSERVED_BLOCK;
        switch (bytes_first_four(frame->message.input)) {
        case ARB_BLOCK_NUMBER: return give_word(frame, own_number(header, &vm->block));
        case ARB_BLOCK_HASH: return give_hash(frame, header, own_number(header, &vm->block));
        case ARB_CHAIN_ID: return give_word(frame, word_of(vm->block.chain_id));
        default: break;
        }
    }
    chain_note_foreign_call(chain, address, foreign_kind(header, address, frame->code->bytes) ?: "not the EVM's code");
    vm_abandon(vm, STATUS_NO_STATE);
    return STATUS_OUT_OF_GAS;
}
