#include "proof/triage.h"

#include "proof/shrink.h"
#include "trace/trace.h"

enum { PATH_LIMIT = 12, FREE_WORK = 100000, WORK_SHARE = 8, SLOW_TOIL = 1 << 10, SETTLED = UINT32_MAX };

typedef struct File {
    uint32_t heard, next_hearing, paths;
} File;

static uint64_t key_of(const Suspicion *suspicion, unsigned assumptions) {
    return hash_mix(hash_mix(suspicion->site, suspicion->function->id), (uint64_t)suspicion->kind << 32 | assumptions);
}

static File *file_of(Triage *triage, uint64_t key) {
    MapValue *known = map_at(&triage->files, key);
    if (!known->pointer) known->pointer = ARENA_NEW(&triage->arena, File);
    return known->pointer;
}

// Gas tells paths apart for nothing.
bool triage_is_due(Triage *triage, const Watch *watch, const Suspicion *suspicion, uint64_t search_work) {
    if (triage->work > FREE_WORK + search_work / WORK_SHARE && oracle_of(suspicion->kind)->evidence != EVIDENCE_SCREEN)
        return false;
    uint64_t key = key_of(suspicion, watch->sandbox->sequence_state.assumptions);
    int64_t gas_used = watch->outcome.gas_used;
    File *file = file_of(triage, key);
    if (file->next_hearing == SETTLED) return false;
    if (file->heard++ >= file->next_hearing) {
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
    if (!shrink(replayer, best) && is_slow) return unshrunk;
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
    if (is_silenced || may_be_repeat || finding_rank(finding) <= rank_so_far(triage, finding_key(finding))) {
        finding_free(finding);
        return NULL;
    }
    map_at(&triage->ranks, finding_key(finding))->number = finding_rank(finding);
    return finding;
}

Finding *triage_examine(Triage *triage, Sequence sequence, const Suspicion *suspicion) {
    uint64_t before = replayer_work(triage->replayer);
    Finding *finding = examine(triage, sequence, suspicion);
    triage->work += replayer_work(triage->replayer) - before;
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
