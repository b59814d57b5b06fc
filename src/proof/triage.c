#include "proof/triage.h"

#include "proof/climb.h"
#include "proof/shrink.h"
#include "trace/trace.h"

enum { PATH_LIMIT = 12, FREE_WORK = 100000, WORK_SHARE = 8, SLOW_TOIL = 1 << 10, SETTLED = UINT32_MAX };
enum { FREE_GUESSING_WORK = 10000, WORK_PER_DOUBT = 2000000, DOUBT_LIMIT = 3, FREE_GUESSES = 4 };

static const double WHOLE_UNIT = 1e18, FAR_LARGER = 1000;

typedef struct File {
    uint32_t heard, next_hearing, paths;
    double amount; // the largest gain that has been examined
} File;

static uint64_t key_of(const Suspicion *suspicion, unsigned assumptions) {
    return hash_mix(hash_mix(suspicion->site, suspicion->function->id), (uint64_t)suspicion->kind << 32 | assumptions);
}

static File *file_of(Triage *triage, uint64_t key) {
    MapValue *known = map_at(&triage->files, key);
    if (!known->pointer) known->pointer = ARENA_NEW(&triage->arena, File);
    return known->pointer;
}

// Which functions the sequence calls, in what order, and in which roles.
static uint64_t situation_of(const Watch *watch) {
    const Actors *actors = watch->sandbox->actors;
    uint64_t hash = 0;
    FOR_EACH (call, &watch->runner->calls)
        if (!selector_approves(call->function->abi->selector))
            hash = hash_mix(hash, (uint64_t)call->function->id << 2 | (uint64_t)is_attacker(actors, call->sender) << 1 |
                                      is_user(actors, call->sender));
    return hash;
}

// A kind's guesses have a share of the work of their own, which falls with time. Planned ones have as much again, and
// that for blind ones goes to the situations that have had least.
static bool is_guess_due(Triage *triage, const Watch *watch, Kind kind, uint64_t key, uint64_t search_work) {
    uint64_t spent = triage->guessing_work[kind][watch->guess], doubt = MIN(1 + spent / WORK_PER_DOUBT, DOUBT_LIMIT);
    if (spent > FREE_GUESSING_WORK + search_work / (oracle_of(kind)->guess_share * doubt)) return false;
    if (watch->guess == GUESS_PLANNED) return true;
    uint8_t *count = &triage->situations[hash_mix(key, situation_of(watch)) % SITUATION_COUNT];
    *count = *count == UINT8_MAX ? UINT8_MAX / 2 : *count + 1;
    return *count <= FREE_GUESSES || !(*count & (*count - 1));
}

// Gas tells paths apart for nothing.
bool triage_is_due(Triage *triage, const Watch *watch, const Suspicion *suspicion, uint64_t search_work) {
    uint64_t key = key_of(suspicion, watch->sandbox->sequence_state.assumptions);
    if (!suspicion->guess && triage->work > FREE_WORK + search_work / WORK_SHARE &&
        oracle_of(suspicion->kind)->evidence != EVIDENCE_SCREEN)
        return false;
    int64_t gas_used = watch->outcome.gas_used;
    File *file = file_of(triage, key);
    // A small gain must not hide a large one.
    bool is_far_larger = file->amount < WHOLE_UNIT && suspicion->amount > FAR_LARGER * file->amount;
    if (is_far_larger) file->amount = suspicion->amount;
    if (file->next_hearing == SETTLED) return is_far_larger;
    if (suspicion->guess) return is_guess_due(triage, watch, suspicion->kind, key, search_work);
    if (file->heard++ >= file->next_hearing || is_far_larger) {
        file->next_hearing = (uint32_t)MIN((uint64_t)file->heard * 2, SETTLED - 1);
        return true;
    }
    enum { GAS_GRAIN = 256 }; // calldata costs a little more or less for each byte
    if (file->paths == PATH_LIMIT || !map_add(&triage->paths, hash_mix(key, (uint64_t)gas_used / GAS_GRAIN)))
        return false;
    file->paths++;
    return true;
}

// No witness with these assumptions, or more, could be better.
static void settle(Triage *triage, const Suspicion *suspicion, unsigned assumptions) {
    for (unsigned more = 0; more < ASSUME_PRICE; more++)
        file_of(triage, key_of(suspicion, assumptions | more))->next_hearing = SETTLED;
}

static uint64_t rank_so_far(const Triage *triage, uint64_t key) {
    const MapValue *rank = map_find(&triage->ranks, key);
    return rank ? rank->number : 0;
}

// A slow case is proved before it is shrunk too, since the run may end with no time to do that afterwards.
static Finding *shrink_and_prove(Replayer *replayer, Case *best, bool is_slow) {
    Finding *unshrunk = is_slow ? replayer_conclude(replayer, best) : NULL;
    bool has_changed = shrink(replayer, best);
    if (!climb(replayer, best) && !has_changed && is_slow) return unshrunk;
    Finding *finding = replayer_conclude(replayer, best);
    if (!finding) return unshrunk;
    finding_free(unshrunk);
    return finding;
}

static Finding *examine(Triage *triage, Sequence sequence, const Suspicion *suspicion) {
    Case best;
    const Governor *governor = &triage->replayer->sandbox->vm->governor;
    uint64_t toil = governor->toil;
    if (!replayer_open(triage->replayer, &best, sequence, *suspicion)) return NULL;
    const Oracle *oracle = oracle_of(suspicion->kind);
    if (oracle->evidence != EVIDENCE_SCREEN &&
        verdict_rank(&best.verdict) <= rank_so_far(triage, verdict_key(&best.verdict)))
        return NULL;
    Finding *finding = shrink_and_prove(triage->replayer, &best, governor->toil - toil > SLOW_TOIL);
    if (!finding) return NULL;
    // Where judging can give more than one severity, only the highest ends the matter.
    bool is_final = oracle->evidence == EVIDENCE_SCREEN ? !oracle->weigh || finding->severity > SEVERITY_INFO
                                                        : finding->severity == SEVERITY_HIGH;
    bool is_silenced = finding_is_silenced(finding);
    if (is_final || is_silenced) settle(triage, &best.verdict.suspicion, finding->assumptions);
    // Shrinking often moves such a finding to another function. Cut short, it would pass for a second bug.
    bool is_known = !map_add(&triage->sites, hash_mix(finding->kind, site_key(finding->site)));
    bool may_be_repeat = is_known && oracle->shows_once && triage->replayer->stop && *triage->replayer->stop;
    File *known = file_of(triage, finding_key(finding));
    uint64_t rank = rank_so_far(triage, finding_key(finding));
    bool is_better = finding_rank(finding) > rank || (finding_rank(finding) == rank && finding->amount > known->amount);
    if (is_silenced || may_be_repeat || !is_better) {
        finding_free(finding);
        return NULL;
    }
    map_at(&triage->ranks, finding_key(finding))->number = finding_rank(finding);
    known->amount = finding->amount;
    return finding;
}

Finding *triage_examine(Triage *triage, Sequence sequence, const Suspicion *suspicion) {
    uint64_t before = replayer_work(triage->replayer);
    Finding *finding = examine(triage, sequence, suspicion);
    *(suspicion->guess ? &triage->guessing_work[suspicion->kind][suspicion->guess] : &triage->work) +=
        replayer_work(triage->replayer) - before;
    trace_release(&triage->replayer->trace);
    if (finding) vm_rest(triage->replayer->sandbox->vm);
    // Any other suspicion is most often cleared.
    if (!finding && triage->replayer->was_interrupted &&
        (suspicion->kind == BUG_PROPERTY || suspicion->kind == BUG_ASSERTION))
        triage->unproved = suspicion->function;
    return finding;
}

void triage_free(Triage *triage) {
    map_free(&triage->files);
    map_free(&triage->paths);
    map_free(&triage->sites);
    map_free(&triage->ranks);
    arena_free(&triage->arena);
}
