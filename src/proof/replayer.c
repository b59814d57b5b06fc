#include "proof/replayer.h"

#include "base/clock.h"
#include "oracle/trading.h"
#include "oracle/trust.h"
#include "proof/changes.h"
#include "proof/placement.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/rule_check.h"

enum { MOMENT = 1 << 16 }; // of toil: about a quarter of a second on the trace tier

Lab *lab_new(const Subject *subject, Kinds kinds, Error *error) {
    return lab_new_stoppable(subject, kinds, NULL, error);
}

Lab *lab_new_stoppable(const Subject *subject, Kinds kinds, const atomic_bool *stop, Error *error) {
    Sandbox *sandbox = watch_new_sandbox(subject, kinds, NULL, stop, error);
    if (!sandbox) return NULL;
    Lab *lab = NEW(Lab);
    lab->sandbox = lab->runner.sandbox = lab->watch.sandbox = sandbox;
    lab->watch.runner = &lab->runner;
    lab->stop = stop;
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
// False if it cannot be deployed, or breaks a rule.
static bool screen(Lab *lab, Sequence *sequence, Kind kind) {
    Watch *watch = &lab->watch;
    watch->kinds = 1u << kind;
    watch->suspicions.count = 0;
    feedback_clear(&lab->sandbox->vm->feedback);
    size_t done = runner_seek(&lab->runner, sequence_before_last(*sequence));
    if (!sequence->count) watch_screen(watch, NULL, (Outcome){0});
    while (done < sequence->count && !watch->suspicions.count) {
        const Call *call = &sequence->items[done++];
        if (rule_broken_by(&lab->runner, call)) return false;
        Outcome outcome = runner_push(&lab->runner, call);
        if (outcome.status != STATUS_SUCCESS && subject_depends_on(lab->sandbox->subject, call->function)) {
            runner_truncate(&lab->runner, done - 1);
            return false;
        }
        if (done == sequence->count || oracle_of(kind)->shows_once) watch_screen(watch, call, outcome);
        // A claim may be in order once, and not twice.
        if (done + 1 == sequence->count && oracle_of(kind)->is_gain && trust_ends_in_repeat(*sequence)) {
            watch->suspicions.count = 0;
            lab->sandbox->scene.spent = lab->runner.marks.items[done - 1].before.scene.spent;
        }
    }
    sequence->count = done;
    return true;
}

// Replays the calls from `first` on the trace tier, and leaves the trace running. It ends at a call that breaks a
// rule or is abandoned, unless that is a deployment which was always too costly.
static Trial replay(Lab *lab, Sequence sequence, size_t first) {
    const Call *last = sequence.count ? vector_last(&sequence) : NULL;
    Trial trial = {lab->sandbox, &lab->runner, &lab->trace, sequence, last, .arena = &lab->arena};
    size_t done = runner_seek(&lab->runner, (Sequence){sequence.items, first});
    for (; done < first; done++) runner_push(&lab->runner, &sequence.items[done]);
    lab->trace_began = clock_seconds();
    trace_start(&lab->trace, lab->sandbox);
    for (; done < sequence.count; done++) {
        if (rule_broken_by(&lab->runner, &sequence.items[done])) {
            trial.outcome = (Outcome){.status = STATUS_INTERRUPTED};
            break;
        }
        trial.outcome = runner_push(&lab->runner, &sequence.items[done]);
        bool is_hopeless = trial.outcome.status == STATUS_TOO_COSTLY && sequence.items[done].function->opens;
        if (status_is_abandoned(trial.outcome.status) && !is_hopeless) break;
    }
    return trial;
}

static bool judge(Lab *lab, Trial *trial, Verdict *verdict) {
    *verdict = (Verdict){.suspicion = verdict->suspicion, .assumptions = lab->sandbox->scene.assumptions};
    const Oracle *oracle = oracle_of(verdict->suspicion.kind);
    bool is_guilty = !status_is_abandoned(trial->outcome.status) && oracle->judge(trial, verdict) &&
                     (oracle->is_gain || !loan_upsets(lab->sandbox, verdict->site.contract));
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

// True if whatever the sequence shows is the result of ordinary trading, or of someone's choosing the attacker.
static bool is_intended(Lab *lab, Sequence sequence, const Oracle *oracle) {
    return trust_is_misplaced(&lab->runner, &lab->arena, sequence) ||
           (oracle->heeds_trust && trust_is_given_by_hash(&lab->runner, sequence)) ||
           (oracle->is_gain && lab->sandbox->pools.count && trading_review(&lab->runner, sequence).is_ordinary);
}

static bool seems_to_show(Lab *lab, Case *shown, Suspicion wanted, Matches *matches, unsigned allowed) {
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
        if (is_intended(lab, shown->sequence, oracle_of(wanted.kind))) return false;
        if (evidence == EVIDENCE_SCREEN) return true;
        Trial trial = replay(lab, shown->sequence, first);
        if (judge(lab, &trial, &shown->verdict)) return true;
    }
    return false;
}

// False if a call was interrupted after the governor had counted this many.
static bool ran_undisturbed(Lab *lab, uint64_t interruptions) {
    bool is_undisturbed = lab->sandbox->vm->governor.interruptions == interruptions;
    lab->was_interrupted |= !is_undisturbed;
    return is_undisturbed;
}

// True, with the case filled in, if the sequence shows the wanted bug within the allowed assumptions.
static bool shows(Lab *lab, Case *shown, Suspicion wanted, Matches *matches, unsigned allowed) {
    uint64_t interruptions = lab->sandbox->vm->governor.interruptions;
    bool seems_so = seems_to_show(lab, shown, wanted, matches, allowed);
    return ran_undisturbed(lab, interruptions) && seems_so;
}

static bool open_case(Lab *lab, Case *opened, Sequence sequence, Suspicion suspicion, Matches *matches) {
    arena_reset(&lab->arena);
    lab->was_interrupted = false;
    opened->sequence = sequence_copy(&lab->arena, sequence);
    runner_restart(&lab->runner, sequence_before_last(opened->sequence));
    return shows(lab, opened, suspicion, matches, ~0u);
}

uint64_t lab_work(const Lab *lab) {
    enum { WORK_PER_CALL = 3 };
    const Vm *vm = lab->sandbox->vm;
    return vm->transaction * WORK_PER_CALL + vm->governor.toil + lab->trace.steps / TRACE_STEPS_PER_WORK;
}

bool lab_open(Lab *lab, Case *opened, Sequence sequence, Suspicion suspicion) {
    if (open_case(lab, opened, sequence, suspicion, is_same_site)) return true;
    if (!oracle_of(suspicion.kind)->is_gain || !lab->watch.suspicions.count ||
        !trust_is_given_by_hash(&lab->runner, opened->sequence))
        return false;
    opened->sequence = trust_repeat_claim(&lab->arena, opened->sequence);
    return shows(lab, opened, suspicion, is_same_site, ~0u);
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

static Finding *conclude(Lab *lab, const Case *best) {
    Verdict verdict = best->verdict;
    const Governor *governor = &lab->sandbox->vm->governor;
    uint64_t toil = governor->toil;
    runner_restart(&lab->runner, (Sequence){0}); // what shrinking left behind counts towards the governor's limit
    Trial trial = replay(lab, best->sequence, 0);
    Changes changes = status_is_abandoned(trial.outcome.status) ? (Changes){0} : changes_of(&trial);
    Creations creations = relocate_list_creations(&lab->arena, lab->sandbox);
    bool is_long = governor->toil - toil > 2 * (uint64_t)MOMENT;
    if (!judge(lab, &trial, &verdict)) return NULL;
    const Oracle *oracle = oracle_of(verdict.suspicion.kind);
    placement_refine(&trial, &verdict);
    if (oracle->weigh) oracle->weigh(&trial, &verdict);
    Finding *finding = finding_new(lab->sandbox, &verdict, best->sequence, changes);
    finding->creations =
        (Creations){arena_copy(&finding->arena, creations.items, creations.count * sizeof(Creation)), creations.count};
    finding->set_up = relocate_list_set_up(&finding->arena, lab->sandbox);
    finding->is_long = is_long;
    return finding;
}

Finding *lab_conclude(Lab *lab, const Case *best) {
    Governor *governor = &lab->sandbox->vm->governor;
    uint64_t interruptions = governor->interruptions;
    governor->grace = governor->toil + MOMENT;
    Finding *finding = conclude(lab, best);
    governor->grace = 0;
    if (ran_undisturbed(lab, interruptions)) return finding;
    finding_free(finding);
    return NULL;
}

static Finding *reproduce(Lab *lab, Sequence sequence, Suspicion suspicion, Matches *matches) {
    Case opened;
    return open_case(lab, &opened, sequence, suspicion, matches) ? lab_conclude(lab, &opened) : NULL;
}

Finding *lab_reproduce(Lab *lab, Sequence sequence, Kind kind, const Function *function, uint32_t pc) {
    Finding *finding = reproduce(lab, sequence, (Suspicion){.kind = kind, .function = function}, is_same_function);
    if (!finding) return NULL;
    Arena arena = {0};
    size_t count = lab->watch.suspicions.count;
    const Suspicion *raised = arena_copy(&arena, lab->watch.suspicions.items, count * sizeof(Suspicion));
    for (size_t i = 0; i < count && finding->site.pc != pc; i++) {
        Finding *other = raised[i].function == function ? reproduce(lab, sequence, raised[i], is_same_site) : NULL;
        bool is_meant = other && other->site.pc == pc;
        finding_free(is_meant ? finding : other);
        if (is_meant) finding = other;
    }
    arena_free(&arena);
    return finding;
}
