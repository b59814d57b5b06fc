// Finds the cheatcode that a call names, and keeps what cheatcodes leave for later transactions.
#include "sandbox/cheats/cheats.h"

#include "project/solidity/lexer.h"
#include "sandbox/cheats/chain/chain.h"

#define X(name) name##_CHEATS,
static const CheatRow *const TABLES[] = {CHEAT_TABLES(X)};
#undef X

// The signatures of forge's other cheatcodes, one on each line.
extern const char embedded_lacking_cheatcodes_txt[];

typedef struct KnownCheat {
    AbiFunction abi;
    const CheatRow *row; // null if assay lacks it
    bool is_pure;
    bool is_harmless; // even where cheatcodes are confined
} KnownCheat;

// Whether its answer follows from its arguments alone, so that a property which calls it need not run again.
// To leave a name out is always safe.
static bool is_pure(const char *name) {
    static const char *const names[] = {"toString", "addr", "sign", "signCompact"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (string_equal(name, names[i])) return true;
    return string_starts_with(name, "assert") || string_starts_with(name, "parse");
}

static void add_entry(CheatState *state, const char *signature, const CheatRow *row) {
    KnownCheat *entry = ARENA_NEW(&state->arena, KnownCheat);
    Error error = {0};
    bool parsed UNUSED = abi_function_parse(&state->arena, &entry->abi, signature, &error);
    assert(parsed);
    entry->row = row;
    entry->is_pure = is_pure(entry->abi.name);
    entry->is_harmless = token_is_among(token_of(entry->abi.name), " startPrank stopPrank sign warp roll ");
    assert(!map_find(&state->by_selector, entry->abi.selector));
    map_at(&state->by_selector, entry->abi.selector)->pointer = entry;
}

// Most sandboxes never need the second list, and many not even the first.
static NEVER_INLINE const KnownCheat *find_by_loading(CheatState *state, uint32_t selector) {
    if (!state->by_selector.count)
        for (size_t i = 0; i < COUNT_OF(TABLES); i++)
            for (const CheatRow *row = TABLES[i]; row->signature; row++) add_entry(state, row->signature, row);
    if (!state->knows_lacking && !map_find(&state->by_selector, selector)) {
        state->knows_lacking = true;
        for (const char *line = embedded_lacking_cheatcodes_txt; *line; line += strspn(line, "\r\n")) {
            size_t length = strcspn(line, "\r\n");
            add_entry(state, arena_substring(&state->arena, line, length), NULL);
            line += length;
        }
    }
    const MapValue *found = map_find(&state->by_selector, selector);
    return found ? found->pointer : NULL;
}

static const KnownCheat *find(CheatState *state, uint32_t selector) {
    const MapValue *found = map_find(&state->by_selector, selector);
    return LIKELY(found) ? found->pointer : find_by_loading(state, selector);
}

const AbiFunction *cheats_function(Sandbox *sandbox, uint32_t selector) {
    const KnownCheat *entry = find(sandbox->cheats.state, selector);
    return entry ? &entry->abi : NULL;
}

void cheats_init(Cheats *cheats) {
    cheats->state = NEW(CheatState);
}

void cheats_free(Cheats *cheats) {
    CheatState *state = cheats->state;
    if (!state) return;
    FOR_EACH (label, &state->labels) {
        text_free(&label->given);
        text_free(&label->printable);
    }
    vector_free(&state->labels);
    map_free(&state->labels_by_address);
    map_free(&state->by_selector);
    vector_free(&state->leaves);
    text_free(&state->scratch);
    error_free(&state->fault);
    text_free(&state->parsed.text);
    json_decref(state->parsed.tree);
    json_decref(state->held);
    vector_free(&state->pranks.list);
    vector_free(&state->pranks.calls);
    vector_free(&state->mocks.list);
    maps_free(&state->maps);
    vector_free(&state->replaced_codes);
    map_free(&state->places_put_back);
    vector_free(&state->emits);
    vector_free(&state->creations);
    vector_free(&state->safe_ranges);
    vector_free(&state->steps);
    vector_free(&state->paused);
    vector_free(&state->accesses);
    vector_free(&state->survivals);
    vector_free(&state->warmth.slots);
    vector_free(&state->warmth.accounts);
    arena_free(&state->arena);
    free(state);
}

static Status report_lacking(Sandbox *sandbox, Frame *frame, const KnownCheat *entry) {
    Cheats *cheats = &sandbox->cheats;
    WordText selector = word_hex(word_of(abi_selector_of(frame->message.input)), 2 * SELECTOR_SIZE);
    Text *text = cheat_scratch(cheats->state);
    text_printf(text, "assay lacks the cheatcode %s", entry ? entry->abi.signature : selector.text);
    frame->output = cheat_encode_error(sandbox->vm, SELECTOR_ERROR, text_bytes(text));
    if (frame->message.input.size < SELECTOR_SIZE) return STATUS_REVERT;
    sandbox->latest->cheats.met_unknown = true;
    // A bare selector may be a stray call to this address, so it never replaces a name.
    if (entry || !cheats->unknown) cheat_note_refusal(sandbox, text_bytes(text));
    return STATUS_REVERT;
}

static void note_flag(Sandbox *sandbox, const Frame *frame) {
    const State *state = &sandbox->vm->state;
    if (state_snapshot(state) <= frame->journal || sandbox->latest->cheats.flag_call) return;
    const Change *change = vector_last(&state->journal);
    if (change->kind == CHANGE_SLOT && change->slot->account->native == NATIVE_CHEATS &&
        word_equal(change->slot->key, FAILURE_FLAG) && !word_is_zero(change->slot->value))
        sandbox->latest->cheats.flag_call = frame->record;
}

Status cheats_answer(Sandbox *sandbox, Frame *frame) {
    CheatState *state = sandbox->cheats.state;
    Bytes input = frame->message.input;
    const KnownCheat *entry = find(state, abi_selector_of(input));
    if (UNLIKELY(!entry || !entry->row)) return report_lacking(sandbox, frame, entry);
    Bytes arguments = {input.data + SELECTOR_SIZE, input.size - SELECTOR_SIZE};
    Cheat cheat = {sandbox, sandbox->vm, state, frame, &entry->abi, arguments, entry->row->variant};
    const AbiType *inputs = entry->abi.inputs;
    if (inputs->dynamic ? !abi_find_leaves(&state->leaves, inputs, arguments) : arguments.size < inputs->head_size)
        return cheat_fail(&cheat, "its arguments do not decode");
    if (!frame->depth) return cheat_fail(&cheat, "only a contract can call it");
    if (UNLIKELY(sandbox->subject->rules.cheats.are_confined) && sandbox->genesis.is_reached &&
        (frame->depth > 1 || !entry->is_harmless)) {
        sandbox->latest->cheats.met_confinement = true;
        return cheat_fail(&cheat, "a model's handlers may not use it");
    }
    if (UNLIKELY(sandbox->overlay.chain) && !persistence_allows_caller(&cheat)) return STATUS_REVERT;
    sandbox->latest->cheats.has_acted |= !entry->is_pure;
    Status status = entry->row->run(&cheat);
    note_flag(sandbox, frame);
    return status;
}

void cheats_begin_transaction(Sandbox *sandbox) {
    CheatState *state = sandbox->cheats.state;
    sandbox->latest->cheats = (CheatEffects){0};
    state->changed_block = false;
    state->revert.depth = state->assumed.depth = state->deployment = state->pranks.spent.depth = 0;
    state->emits.count = state->creations.count = state->safe_ranges.count = state->survivals.count =
        state->paused.count = 0;
    state->records_steps = state->intercepts_creation = state->has_returned_accesses = state->has_stream = false;
    state->section.name = NULL;
    state->pending.slot = NULL;
    state->credit_used = 0;
    isolation_begin_transaction(sandbox);

    state->sequence_state_before = sandbox->sequence_state.cheats;
    recording_resume(sandbox);

    if (state->pranks.hash != sandbox->sequence_state.cheats.pranks) pranks_recall(sandbox);
    if (state->mocks.hash != sandbox->sequence_state.cheats.mocks) mocks_recall(sandbox);
    if (state->maps.hash != sandbox->sequence_state.cheats.maps) {
        maps_recall(sandbox);
        block_recall_version(sandbox);
    }
    cheat_update_hooks(sandbox);
}

// forge goes by the top-level call's revert data, so an assumption or a skip whose revert is caught does nothing.
static void read_ending(CheatEffects *effects, const Result *result) {
    Bytes data = result->status == STATUS_REVERT ? result->output : (Bytes){0}, skip = bytes_of_string(CHEAT_SKIP);
    effects->is_discarded = bytes_equal(data, bytes_of_string(CHEAT_DISCARD));
    effects->is_skipped = effects->is_skipped && bytes_equal((Bytes){data.data, MIN(data.size, skip.size)}, skip);
}

static void leave_no_trace(Sandbox *sandbox) {
    enum { NO_LISTS_HASH = 2 }; // so each is recalled
    CheatState *state = sandbox->cheats.state;
    if (state->changed_block) vm_set_block(sandbox->vm, &state->block_before);
    sandbox->sequence_state.cheats = state->sequence_state_before;
    state->pranks.hash = NO_LISTS_HASH;
    if (state->mocks.changed) state->mocks.hash = NO_LISTS_HASH;
    state->mocks.changed = false;
}

void cheats_end_transaction(Sandbox *sandbox, const Result *result) {
    CheatState *state = sandbox->cheats.state;
    Vm *vm = sandbox->vm;
    if (state->has_returned_accesses) accesses_end_transaction(sandbox);
    cheat_clear_hooks(&vm->hooks);
    read_ending(&sandbox->latest->cheats, result);
    bool is_last = sandbox->subject->rules.is_stateless && sandbox->genesis.is_reached;
    if (is_last || vm->governor.verdict == STATUS_NEEDS_STEPPER ||
        (sandbox->latest->cheats.is_discarded && cheats_outlast_reverts(sandbox))) {
        leave_no_trace(sandbox);
        return;
    }
    if (state->survivals.count) survivals_settle(sandbox);
    if (state->changed_block) {
        bool is_same_fork = vm->block.view == state->block_before.view;
        if ((cheats_outlast_reverts(sandbox) && is_same_fork) || !vm->record.calls.items[0].undone)
            sandbox->latest->cheats.changed_sequence_state = true;
        else
            vm_set_block(vm, &state->block_before);
    }
    if (sandbox->sequence_state.cheats.has_snapshots && sandbox->genesis.is_reached && cheats_outlast_reverts(sandbox))
        snapshots_forget(sandbox);
    if (sandbox->sequence_state.cheats.has_snapshots) snapshots_catch_up(sandbox);
    if (sandbox->latest->cheats.has_acted || cheat_is_watching(sandbox, WATCH_LOGS | WATCH_SLOTS)) {
        recording_keep(sandbox);
        sandbox->latest->cheats.changed_sequence_state |=
            !lasting_cheats_equal(state->sequence_state_before, sandbox->sequence_state.cheats);
    }
    if (state->pranks.list.count || state->pranks.hash) pranks_keep(sandbox);
    if (state->has_stream) random_keep(sandbox);
    if (state->mocks.changed) mocks_keep(sandbox);
    if (state->maps.hash != sandbox->sequence_state.cheats.maps) maps_keep(sandbox);
}
