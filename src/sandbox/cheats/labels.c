// Names for addresses. They are for people to read, so they are never rolled back.
#include "sandbox/cheats/labels.h"
#include "sandbox/cheats/cheat.h"

enum { LABEL_LIMIT = 1 << 14 }; // a handler may label every address that it is given

static Label *find_label(const CheatState *state, Address address) {
    const MapValue *index = map_find(&state->labels_by_address, word_hash(address));
    Label *label = index ? &state->labels.items[index->number] : NULL;
    return label && word_equal(label->address, address) ? label : NULL;
}

const char *cheats_label(const Sandbox *sandbox, Address address) {
    const Label *label = find_label(sandbox->cheats.state, address);
    return label && label->printable.length ? label->printable.data : NULL;
}

bool cheats_find_label(const Sandbox *sandbox, const char *printable, Address *address) {
    FOR_EACH (label, &sandbox->cheats.state->labels) {
        if (!label->printable.length || !string_equal(label->printable.data, printable)) continue;
        *address = label->address;
        return true;
    }
    return false;
}

void cheats_set_label(Sandbox *sandbox, Address address, Bytes name) {
    CheatState *state = sandbox->cheats.state;
    Label *label = find_label(state, address);
    if (label ? bytes_equal(text_bytes(&label->given), name) : state->labels.count == LABEL_LIMIT) return;
    if (!label) {
        map_at(&state->labels_by_address, word_hash(address))->number = state->labels.count;
        label = vector_add(&state->labels);
        *label = (Label){.address = address};
    }
    text_clear(&label->given);
    text_append(&label->given, name.data, name.size);
    text_clear(&label->printable);
    text_add_escaped(&label->printable, name, "");
    secrets_mask(sandbox->subject->project->secrets, &label->printable, 0);
}

static Status set_label(const Cheat *cheat) {
    cheats_set_label(cheat->sandbox, cheat_address(cheat, 0), cheat_bytes(cheat, 1));
    return STATUS_SUCCESS;
}

static Status get_label(const Cheat *cheat) {
    const Label *label = find_label(cheat->state, cheat_address(cheat, 0));
    if (label) return cheat_return_bytes(cheat, text_bytes(&label->given));
    Text *text = cheat_scratch(cheat->state);
    text_printf(text, "unlabeled:%s", abi_checksummed(cheat_address(cheat, 0)).text);
    return cheat_return_bytes(cheat, text_bytes(text));
}

const CheatRow LABEL_CHEATS[] = {
    {"label(address,string)", set_label, 0},
    {"getLabel(address)(string)", get_label, 0},
    {0},
};
