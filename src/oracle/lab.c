#include "oracle/lab.h"

#include "base/clock.h"
#include "oracle/changes.h"
#include "oracle/trading.h"
#include "sandbox/loan.h"

Lab *lab_new(const Subject *subject, Kinds kinds, Error *error) {
    Sandbox *sandbox = watch_new_sandbox(subject, kinds, NULL, error);
    if (!sandbox) return NULL;
    Lab *lab = NEW(Lab);
    lab->sandbox = lab->runner.sandbox = lab->watch.sandbox = sandbox;
    lab->watch.runner = &lab->runner;
    return lab;
}

void lab_free(Lab *lab) {
    if (!lab) return;
    trace_free(&lab->trace);
    watch_free(&lab->watch);
    runner_free(&lab->runner);
    sandbox_free(lab->sandbox);
    arena_free(&lab->arena);
    free(lab);
}

// Runs the sequence on the fast tier and screens its last call. It is cut short where a kind that shows once does so.
// False if it cannot be deployed.
static bool screen(Lab *lab, Sequence *sequence, Kind kind) {
    Watch *watch = &lab->watch;
    watch->kinds = 1u << kind;
    watch->suspicions.count = 0;
    feedback_clear(&lab->sandbox->vm->feedback);
    size_t done = runner_seek(&lab->runner, sequence_before_last(*sequence));
    if (!sequence->count) watch_screen(watch, NULL, (Outcome){0});
    while (done < sequence->count && !watch->suspicions.count) {
        const Call *call = &sequence->items[done++];
        Outcome outcome = runner_push(&lab->runner, call);
        if (outcome.status != STATUS_SUCCESS && subject_depends_on(lab->sandbox->subject, call->function)) {
            runner_truncate(&lab->runner, done - 1);
            return false;
        }
        if (done == sequence->count || oracle_of(kind)->shows_once) watch_screen(watch, call, outcome);
    }
    sequence->count = done;
    return true;
}

// Replays the calls from `first` on the trace tier, and leaves the trace running.
static Trial replay(Lab *lab, Sequence sequence, size_t first) {
    const Call *last = sequence.count ? vector_last(&sequence) : NULL;
    Trial trial = {lab->sandbox, &lab->runner, &lab->trace, sequence, last, .arena = &lab->arena};
    size_t done = runner_seek(&lab->runner, (Sequence){sequence.items, first});
    for (; done < first; done++) runner_push(&lab->runner, &sequence.items[done]);
    lab->trace_began = clock_seconds();
    trace_start(&lab->trace, lab->sandbox);
    for (; done < sequence.count; done++) trial.outcome = runner_push(&lab->runner, &sequence.items[done]);
    return trial;
}

static bool judge(Lab *lab, Trial *trial, Verdict *verdict) {
    *verdict = (Verdict){.suspicion = verdict->suspicion, .assumptions = lab->sandbox->scene.assumptions};
    const Oracle *oracle = oracle_of(verdict->suspicion.kind);
    bool is_guilty =
        oracle->judge(trial, verdict) && (oracle->is_gain || !loan_upsets(lab->sandbox, verdict->site.contract));
    trace_stop(&lab->trace);
    lab->trace_seconds += clock_seconds() - lab->trace_began;
    return is_guilty;
}

// No call before this one of the runner's has read a value of the block, so none need be traced for it.
static size_t first_to_see_block(const Lab *lab) {
    size_t first = 0;
    const Mark *marks = lab->runner.marks.items;
    while (first + 1 < lab->runner.marks.count && !(marks[first + 1].before.scene.observed & OBSERVED_ANY_BLOCK_VALUE))
        first++;
    while (first && marks[first].is_joined) first--;
    return first;
}

typedef bool Matches(const Suspicion *raised, const Suspicion *wanted);

static bool is_same_site(const Suspicion *raised, const Suspicion *wanted) {
    // A leak that another function shows first was never this function's.
    return oracle_of(wanted->kind)->shows_once ||
           (raised->function == wanted->function && raised->site == wanted->site);
}

static bool is_same_function(const Suspicion *raised, const Suspicion *wanted) {
    return raised->function == wanted->function;
}

// True, with the case filled in, if the sequence shows the wanted bug within the allowed assumptions.
static bool shows(Lab *lab, Case *shown, Suspicion wanted, Matches *matches, unsigned allowed) {
    if (!screen(lab, &shown->sequence, wanted.kind)) return false;
    unsigned assumptions = lab->sandbox->scene.assumptions;
    shown->failed_openings = lab->sandbox->scene.failed_openings;
    Evidence evidence = oracle_of(wanted.kind)->evidence;
    if (assumptions & ~allowed) return false;
    size_t first =
        evidence == EVIDENCE_SEQUENCE ? first_to_see_block(lab) : sequence_before_last(shown->sequence).count;
    FOR_EACH (raised, &lab->watch.suspicions) {
        if (!matches(raised, &wanted)) continue;
        shown->verdict = (Verdict){.suspicion = *raised, .assumptions = assumptions};
        if (oracle_of(wanted.kind)->is_gain && trading_review(&lab->runner, shown->sequence).is_ordinary) return false;
        if (evidence == EVIDENCE_SCREEN) return true;
        Trial trial = replay(lab, shown->sequence, first);
        if (judge(lab, &trial, &shown->verdict)) return true;
    }
    return false;
}

static bool open_case(Lab *lab, Case *opened, Sequence sequence, Suspicion suspicion, Matches *matches) {
    arena_reset(&lab->arena);
    opened->sequence = sequence_copy(&lab->arena, sequence);
    runner_restart(&lab->runner, sequence_before_last(opened->sequence));
    return shows(lab, opened, suspicion, matches, ~0u);
}

uint64_t lab_work(const Lab *lab) {
    enum { WORK_PER_CALL = 3 };
    return lab->sandbox->vm->transaction * WORK_PER_CALL + lab->trace.steps / TRACE_STEPS_PER_WORK;
}

bool lab_open(Lab *lab, Case *opened, Sequence sequence, Suspicion suspicion) {
    return open_case(lab, opened, sequence, suspicion, is_same_site);
}

bool lab_try(Lab *lab, Case *best, Sequence variant, uint32_t least_harm) {
    Case shown = {.sequence = variant};
    if (!shows(lab, &shown, best->verdict.suspicion, is_same_site, best->verdict.assumptions)) return false;
    if (shown.verdict.assumptions & ~best->verdict.assumptions || shown.verdict.severity < best->verdict.severity)
        return false;
    if (shown.verdict.suspicion.harm < least_harm || shown.failed_openings > best->failed_openings) return false;
    memmove(best->sequence.items, variant.items, shown.sequence.count * sizeof(Call));
    best->sequence.count = shown.sequence.count;
    best->verdict = shown.verdict;
    return true;
}

Finding *lab_conclude(Lab *lab, const Case *best) {
    Verdict verdict = best->verdict;
    Trial trial = replay(lab, best->sequence, 0);
    Changes changes = changes_of(&trial);
    Creations creations = relocate_list_creations(&lab->arena, lab->sandbox);
    if (!judge(lab, &trial, &verdict)) return NULL;
    const Oracle *oracle = oracle_of(verdict.suspicion.kind);
    if (oracle->weigh) oracle->weigh(&trial, &verdict);
    Finding *finding = finding_new(lab->sandbox, &verdict, best->sequence, changes);
    finding->creations =
        (Creations){arena_copy(&finding->arena, creations.items, creations.count * sizeof(Creation)), creations.count};
    return finding;
}

Finding *lab_reproduce(Lab *lab, Sequence sequence, Kind kind, const Function *function) {
    Case opened;
    bool shown = open_case(lab, &opened, sequence, (Suspicion){.kind = kind, .function = function}, is_same_function);
    return shown ? lab_conclude(lab, &opened) : NULL;
}
