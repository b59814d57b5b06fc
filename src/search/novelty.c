#include "search/novelty.h"

#include "oracle/oracle.h"

typedef enum Feature {
    FEATURE_DEPENDENCY,
    FEATURE_VALUE,
    FEATURE_WRITER,
    FEATURE_PAYMENT,
    FEATURE_WRAP,
    FEATURE_CALL,
    FEATURE_FAILURE,
    FEATURE_WANTED
} Feature;

ALWAYS_INLINE bool is_new(Novelty *novelty, Feature feature, uint32_t site, uint32_t detail) {
    uint64_t hash = (((uint64_t)site << 32 | detail) + feature * 0x2d358dccaa6c78a5u) * 0x9e3779b97f4a7c15;
    uint64_t bit = hash / (UINT64_MAX / NOVELTY_BITS + 1), mask = 1ull << bit % 64;
    Sighting *sighting = &novelty->sightings[bit % SIGHTING_COUNT];
    if (UNLIKELY(novelty->feedback->logging)) feedback_sight(novelty->feedback, sighting);
    if (LIKELY(novelty->seen[bit / 64] & mask)) return false;
    vector_push(&novelty->fresh, sighting);
    novelty->seen[bit / 64] |= mask;
    return true;
}

// Small numbers, such as phases and counts, each stand alone; larger ones go by their size.
static uint32_t bucket_of(const Actors *actors, Word value) {
    enum { EXACT = 6, SMALL_BITS = 8, WIDE_STEP = 48 };
    if (word_clamp(value) < EXACT) return (uint32_t)value.limb[0];
    unsigned bits = word_bit_length(value);
    if (is_attacker(actors, word_to_address(value)))
        return UINT32_MAX - word_equal(word_to_address(value), ATTACKER_CONTRACT);
    return EXACT + (bits < SMALL_BITS ? bits : bits == WORD_BITS ? WORD_BITS : SMALL_BITS + bits / WIDE_STEP);
}

// How much a finding from here on would be worth. A witness with a better standing must not be lost as a repeat.
static uint32_t standing_of(const Sandbox *sandbox, const Call *call) {
    const SequenceState *sequence_state = &sandbox->sequence_state;
    if (sequence_state->attacker_is_named || kinds_any(sequence_state->spent)) return 0;
    return 1u | (uint32_t)!sequence_state->assumptions << 1 |
           (uint32_t)is_attacker(sandbox->actors, call->sender) << 2 | (uint32_t)call->relayed << 3;
}

// A contract's branches count once, whoever calls it. This shows how far each function gets with its own calls.
static uint32_t observe_progress(Novelty *novelty, const Record *record, const Function *function) {
    uint32_t news = 0;
    FOR_EACH (inner, &record->calls)
        if (inner->depth && inner->opcode == OP_CALL && inner->status == STATUS_SUCCESS && !inner->code_account->native)
            news += is_new(novelty, FEATURE_CALL, (uint32_t)record_site(record, inner), function->id);
    const CallRecord *failed = record_last_failure(record);
    if (!failed || !failed->depth || !failed->code) return news;
    uint64_t place = hash_mix(code_site(failed->code, failed->halt_pc), failed->last_branch);
    return news + is_new(novelty, FEATURE_FAILURE, (uint32_t)hash_mix(place, failed->pc), function->id);
}

static bool is_new_writer(Novelty *novelty, const Change *change, const Call *call) {
    SlotUsers *users = dataflow_find(novelty->dataflow, dataflow_hash(change->slot));
    if (!users || !dataflow_is_write(change)) return false;
    users->target = (Target){call->target, call->function};
    return users->is_wanted && is_new(novelty, FEATURE_WANTED, (uint32_t)users->slot, (uint32_t)(users->slot >> 32));
}

News novelty_observe(Novelty *novelty, const Sandbox *sandbox, const Call *call, bool with_states) {
    const Vm *vm = sandbox->vm;
    const Record *record = &vm->record;
    News news = {0};
    novelty->fresh.count = 0;
    FOR_EACH (access, &record->slots)
        if (access->writer) news.dependencies += is_new(novelty, FEATURE_DEPENDENCY, access->site, access->writer);
    if (!with_states) return news;
    news.states = observe_progress(novelty, record, call->function);
    bool has_attacker = sandbox->subject->rules.has_attacker;
    uint32_t standing = standing_of(sandbox, call);
    for (size_t i = record->first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (change->kind != CHANGE_SLOT || change->slot->account->native) continue;
        uint32_t site = change->slot->writer;
        news.states += is_new(novelty, FEATURE_VALUE, site, bucket_of(sandbox->actors, change->slot->value));
        news.states += is_new_writer(novelty, change, call);
        if (has_attacker) news.states += is_new(novelty, FEATURE_WRITER, site, standing);
    }
    FOR_EACH (site, &record->wraps)
        news.states += is_new(novelty, FEATURE_WRAP, *site,
                              record->calls.items->undone ? 0 : 1 + is_privileged(sandbox->actors, call->sender));
    if (!has_attacker) return news;
    FOR_EACH (inner, &record->calls) {
        if (inner->undone || (word_is_zero(inner->value) && !is_attacker(sandbox->actors, inner->recipient->address)))
            continue;
        uint32_t site = inner->depth ? (uint32_t)record_site(record, inner) : call->function->id;
        // The attacker's contract is apart from its account, since it can call back.
        uint32_t payee =
            is_attacker(sandbox->actors, inner->recipient->address) + (inner->recipient->native == NATIVE_ATTACKER);
        uint32_t detail = standing << 3 | payee << 1 | word_is_zero(inner->value);
        news.states += is_new(novelty, FEATURE_PAYMENT, site, detail);
    }
    return news;
}
