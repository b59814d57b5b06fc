#include "sandbox/cheats/record/mappings.h"

#include "evm/keccak.h"
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/maps.h"

// Both are keyed by an account and a slot. The second has those that were written, or are above one that was.
#define HASHED "hashed slots"
#define WRITTEN "mapping entries"

typedef struct SlotName {
    Address account;
    Word slot;
} SlotName;

const Preimage *mappings_preimage(const Sandbox *sandbox, Address account, Word slot) {
    SlotName place = {account, slot};
    Bytes found;
    return cheat_map_get(sandbox, HASHED, BYTES_OF(place), &found) ? (const Preimage *)found.data : NULL;
}

void mappings_see(Sandbox *sandbox, const Frame *frame, const Step *step) {
    SlotName place = {frame->message.recipient->address, step->in[0]};
    if (step->opcode == OP_KECCAK256 && word_clamp(step->in[1]) == sizeof(Preimage)) {
        Bytes hashed = bytes_after((Bytes){frame->memory, frame->memory_size}, word_clamp(step->in[0]));
        if (hashed.size < sizeof(Preimage)) return;
        Preimage preimage = {word_at(hashed, 0), word_at(hashed, WORD_SIZE)};
        place.slot = keccak((Bytes){hashed.data, sizeof preimage});
        cheat_map_set(sandbox, HASHED, BYTES_OF(place), BYTES_OF(preimage));
    }
    for (const Preimage *preimage;
         step->opcode == OP_SSTORE && (preimage = mappings_preimage(sandbox, place.account, place.slot));
         place.slot = preimage->parent)
        cheat_map_set(sandbox, WRITTEN, BYTES_OF(place), BYTES_OF(preimage->parent));
}

static Status start_recording(const Cheat *cheat) {
    cheat_watch(cheat->sandbox, WATCH_MAPPINGS, true);
    return cheat_see_steps(cheat);
}

static Status stop_recording(const Cheat *cheat) {
    cheat_watch(cheat->sandbox, WATCH_MAPPINGS, false);
    cheat_map_clear(cheat->sandbox, HASHED);
    cheat_map_clear(cheat->sandbox, WRITTEN);
    return STATUS_SUCCESS;
}

// The mapping's length, or with an index, the slot of that entry.
static Status ask_entries(const Cheat *cheat) {
    bool has_index = cheat_argument_count(cheat) == 3;
    uint64_t count = 0;
    FOR_EACH_ENTRY (entry, cheat->sandbox, WRITTEN) {
        const SlotName *place = (const SlotName *)entry.key.data;
        if (!word_equal(place->account, cheat_address(cheat, 0)) ||
            !word_equal(*(const Word *)entry.value.data, cheat_word(cheat, 1)))
            continue;
        if (has_index && count == word_clamp(cheat_word(cheat, 2))) return cheat_return_word(cheat, place->slot);
        count++;
    }
    return cheat_return_word(cheat, word_of(has_index ? 0 : count));
}

static Status ask_preimage(const Cheat *cheat) {
    const Preimage *found = mappings_preimage(cheat->sandbox, cheat_address(cheat, 0), cheat_word(cheat, 1));
    Preimage preimage = found ? *found : (Preimage){0};
    return cheat_return(cheat,
                        (AbiValue[]){{.word = word_of(!!found)}, {.word = preimage.key}, {.word = preimage.parent}});
}

const CheatRow MAPPING_CHEATS[] = {
    {"startMappingRecording()", start_recording, 0},
    {"stopMappingRecording()", stop_recording, 0},
    {"getMappingLength(address,bytes32)(uint256)", ask_entries, 0},
    {"getMappingSlotAt(address,bytes32,uint256)(bytes32)", ask_entries, 0},
    {"getMappingKeyAndParentOf(address,bytes32)(bool,bytes32,bytes32)", ask_preimage, 0},
    {0},
};
