#include "proof/blame.h"

#include "evm/memory.h"
#include "oracle/sites.h"
#include "sandbox/print/names.h"

// How the attacker came to be paid, from the least telling to the most.
typedef enum Clue {
    CLUE_NONE,
    CLUE_TOTAL,     // it added to a total
    CLUE_OWN_ENTRY, // it was credited
    CLUE_REENTRY,   // it used that credit from within another call
    CLUE_PRICE,     // the code asks another contract for something that it has moved
    CLUE_SETTING,   // it replaced a value
    CLUE_CALLBACK,  // it acted in the midst of a call, which then went by the result
} Clue;

// The attacker's latest write to a slot.
typedef struct Write {
    Site site;              // the user's line, in the frame that wrote or one around it
    Site callback;          // the line that called the attacker's contract, if it was made within that call
    const Function *entry;  // of the attacker's innermost call
    const Contract *layout; // of the code that wrote
    size_t step;
    Word before, after;
    bool is_in_own_code;
} Write;

typedef struct Blamer {
    Observer observer;
    Sandbox *sandbox;
    Arena *arena;
    size_t step;
    bool is_attackers;
    Site lines[DEPTH_LIMIT + 2]; // of each frame: its latest in the user's source, or else its caller's
    const Contract *contracts[DEPTH_LIMIT + 2];
    Map writes; // by slot
    Map values; // by slot: what it held when it was last read
    Preimages preimages;

    Clue clue;
    Write write;
    const Slot *slot;
    Site reading;
} Blamer;

static bool is_own(const Contract *contract) {
    return contract && !contract->is_others && !contract_is_mock(contract) && contract_has_own_code(contract);
}

static void enter(Observer *observer, const Frame *frame) {
    Blamer *b = (Blamer *)observer;
    Site site = site_of_frame(b->sandbox, frame);
    b->contracts[frame->depth] = site.in_creation ? NULL : site.contract;
    b->lines[frame->depth] = frame->depth ? b->lines[frame->depth - 1] : (Site){0};
}

// The line that called the innermost of the attacker's frames around this one; empty if there is none.
static Site callback_around(const Blamer *b, const Frame *frame) {
    for (; frame->depth; frame--)
        if (frame->message.code_account && frame->message.code_account->native == NATIVE_ATTACKER)
            return b->lines[frame->depth];
    return (Site){0};
}

static void note_write(Blamer *b, const Frame *frame, const Slot *slot) {
    const Call *call = b->sandbox->latest->under_way;
    const MapValue *read = map_find(&b->values, (uintptr_t)slot);
    Write write = {b->lines[frame->depth],
                   callback_around(b, frame),
                   call ? call->function : NULL,
                   b->contracts[frame->depth],
                   b->step,
                   read ? *(const Word *)read->pointer : slot->original,
                   slot->value,
                   is_own(b->contracts[frame->depth])};
    bool counts = (b->is_attackers || write.callback.contract) && write.entry && !word_equal(write.before, write.after);
    map_at(&b->writes, (uintptr_t)slot)->pointer = counts ? arena_copy(b->arena, &write, sizeof write) : NULL;
}

static bool is_keyed_by_attacker(const Blamer *b, Word key) {
    enum { FIELD_LIMIT = 16 };
    const Preimage *preimage = NULL;
    for (uint64_t field = 0; !preimage && field < FIELD_LIMIT; field++)
        preimage = preimages_find(&b->preimages, word_sub(key, word_of(field)));
    return preimage && preimage->input.size == (size_t)2 * WORD_SIZE &&
           (is_attacker(b->sandbox->actors, word_at(preimage->input, 0)) ||
            is_keyed_by_attacker(b, word_at(preimage->input, WORD_SIZE)));
}

// An amount has no business in an address, a flag or a phase.
static bool is_setting(const Blamer *b, const Write *write) {
    enum { SMALL_BITS = 8 };
    Word difference = word_xor(write->before, write->after);
    while (!(difference.limb[0] & UINT8_MAX)) difference = word_shr(difference, 8);
    return is_attacker(b->sandbox->actors, word_to_address(write->after)) ||
           word_bit_length(difference) > ADDRESS_SIZE * 8 - SMALL_BITS ||
           (word_bit_length(difference) <= SMALL_BITS && word_clamp(word_sub(write->after, write->before)) != 1);
}

static Clue clue_of(const Blamer *b, const Frame *frame, const Slot *slot, const Write *write) {
    bool is_attackers_entry = is_keyed_by_attacker(b, slot->key);
    if (write->step == b->step)
        return write->callback.contract && !callback_around(b, frame).contract && !is_attackers_entry ? CLUE_CALLBACK
                                                                                                      : CLUE_NONE;
    if (selector_handles_tokens(write->entry->abi->selector) || !write->is_in_own_code ||
        b->lines[frame->depth].contract != write->site.contract) {
        bool is_asked = frame->message.is_static && b->lines[frame->depth].contract && !is_attackers_entry;
        if (is_asked) return CLUE_PRICE;
        if (!write->is_in_own_code || selector_approves(write->entry->abi->selector)) return CLUE_NONE;
    }
    if (write->callback.contract) return CLUE_CALLBACK;
    if (is_attackers_entry) return callback_around(b, frame).contract ? CLUE_REENTRY : CLUE_OWN_ENTRY;
    return is_setting(b, write) ? CLUE_SETTING : CLUE_TOTAL;
}

static void note_read(Blamer *b, const Frame *frame, const Slot *slot) {
    MapValue *read = map_at(&b->values, (uintptr_t)slot);
    if (!read->pointer) read->pointer = ARENA_NEW(b->arena, Word);
    *(Word *)read->pointer = slot->value;
    const MapValue *known = map_find(&b->writes, (uintptr_t)slot);
    const Write *write = known ? known->pointer : NULL;
    if (!write || !word_equal(write->after, slot->value)) return; // it may have been undone
    Clue clue = clue_of(b, frame, slot, write);
    // Of two alike, the later call's is nearer to the harm.
    if (!clue || clue < b->clue || (clue == b->clue && write->step <= b->write.step)) return;
    b->clue = clue;
    b->write = *write;
    b->slot = slot;
    b->reading = clue == CLUE_REENTRY ? callback_around(b, frame) : b->lines[frame->depth];
    // The question is the asker's, though the user's own code answers it.
    for (; clue == CLUE_PRICE && frame->depth && frame->message.recipient == slot->account; frame--)
        if (b->lines[frame->depth - 1].contract) b->reading = b->lines[frame->depth - 1];
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    Blamer *b = (Blamer *)observer;
    const Contract *contract = b->contracts[frame->depth];
    // An instruction that calls is shown only once the call has ended, so the one before it gives its line.
    Span span = contract ? source_map_at(contract->runtime_map, done->pc) : (Span){0};
    if (span.source && !span.source->is_dependency && !span_is_contract(span) && is_own(contract))
        b->lines[frame->depth] = (Site){contract, .pc = done->pc};
    if (done->status != STATUS_RUNNING) return;
    if (done->opcode == OP_KECCAK256)
        preimages_add(&b->preimages, done->out, memory_view(frame, (Range){done->in[0].limb[0], done->in[1].limb[0]}));
    if (done->opcode != OP_SLOAD && done->opcode != OP_SSTORE) return;
    const Slot *slot = state_slot(&b->sandbox->vm->state, frame->message.recipient, done->in[0]);
    (done->opcode == OP_SLOAD ? note_read : note_write)(b, frame, slot);
}

static const char *describe_write(const Blamer *b) {
    const Write *write = &b->write;
    VariableChanges changes = {0};
    AbiNames names = names_of(b->sandbox);
    variables_describe(b->arena, &changes, b->sandbox->subject->project,
                       &(SlotChange){write->layout, b->slot->key, write->before, write->after}, &b->preimages, names);
    Text text = {0};
    abi_print_address(&text, b->slot->account->address, names);
    if (changes.count)
        text_printf(&text, ".%s from %s to %s", changes.items->name, changes.items->before, changes.items->after);
    vector_free(&changes);
    return text_finish(&text, b->arena);
}

static TrailStep conclude(const Blamer *b) {
    const Write *write = &b->write;
    const char *name = write->entry->abi->name, *change = describe_write(b);
    if (b->clue == CLUE_CALLBACK)
        return (TrailStep){write->callback,
                           arena_printf(b->arena,
                                        "This calls the attacker's contract in step %zu, which uses %s to change %s.",
                                        write->step + 1, name, change)};
    if (b->clue == CLUE_REENTRY)
        return (TrailStep){b->reading,
                           "This calls the attacker's contract, which comes back in while it is still credited."};
    if (b->clue == CLUE_PRICE)
        return (TrailStep){
            b->reading, arena_printf(b->arena, "This relies on a value that the attacker moves: step %zu changes %s.",
                                     write->step + 1, change)};
    return (TrailStep){
        write->site.contract ? write->site : site_of_function(write->entry),
        arena_printf(b->arena, "In step %zu, %s lets the attacker change %s.", write->step + 1, name, change)};
}

TrailStep blame_find(Arena *arena, Runner *runner, Sequence sequence, const Function **culprit) {
    Blamer *b = NEW(Blamer);
    Sandbox *sandbox = b->sandbox = runner->sandbox;
    b->observer = (Observer){enter, step, NULL};
    b->arena = arena;
    runner_restart(runner, (Sequence){0});
    FOR_EACH (call, &sequence) {
        b->step = (size_t)(call - sequence.items);
        b->is_attackers = is_attacker(sandbox->actors, call->sender);
        sandbox->vm->observer = call->function->opens ? NULL : &b->observer;
        sandbox->vm->stepping = !call->function->opens;
        runner_push(runner, call);
    }
    sandbox->vm->observer = NULL;
    sandbox->vm->stepping = false;
    const Function *last = vector_last(&sequence)->function;
    TrailStep cause = {0};
    *culprit = b->clue == CLUE_SETTING ? b->write.entry : NULL;
    if (b->clue)
        cause = conclude(b);
    else if (b->is_attackers && !selector_handles_tokens(last->abi->selector))
        cause = (TrailStep){site_of_function(last),
                            arena_printf(arena, "The checks of %s let the attacker's call through.", last->abi->name)};
    map_free(&b->writes);
    map_free(&b->values);
    preimages_free(&b->preimages);
    free(b);
    return cause;
}
