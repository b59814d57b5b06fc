#include "proof/replayer.h"

#include "base/clock.h"
#include "oracle/trading.h"
#include "oracle/trust.h"
#include "proof/blame.h"
#include "proof/changes.h"
#include "proof/misdirection.h"
#include "proof/placement.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/recipes.h"
#include "sandbox/rule_check.h"
#include "sandbox/setup/genesis.h"

enum { MOMENT = 1 << 16 }; // of toil: about a quarter of a second on the trace tier

Replayer *replayer_new(const Subject *subject, Kinds kinds, Error *error) {
    return replayer_new_stoppable(subject, kinds, NULL, error);
}

Replayer *replayer_new_stoppable(const Subject *subject, Kinds kinds, const atomic_bool *stop, Error *error) {
    Sandbox *sandbox = watch_new_sandbox(subject, kinds, NULL, stop, error);
    if (!sandbox) return NULL;
    sandbox->vm->records_views = true; // a suspicion from the fast tier is judged on the stepper
    Replayer *replayer = NEW(Replayer);
    replayer->sandbox = replayer->runner.sandbox = replayer->watch.sandbox = sandbox;
    replayer->watch.runner = &replayer->runner;
    replayer->watch.guess = GUESS_BLIND;
    replayer->stop = stop;
    return replayer;
}

void replayer_free(Replayer *replayer) {
    if (!replayer) return;
    trace_free(&replayer->trace);
    watch_free(&replayer->watch);
    runner_free(&replayer->runner);
    sandbox_free(replayer->sandbox);
    arena_free(&replayer->arena);
    free(replayer);
}

// Runs the sequence on the fast tier and screens its last call. It is cut short where a kind that shows once does so.
// False if it cannot be deployed, or breaks a rule.
static bool screen(Replayer *replayer, Sequence *sequence, Kind kind) {
    Watch *watch = &replayer->watch;
    watch->kinds = kinds_only(kind);
    watch->suspicions.count = 0;
    feedback_clear(&replayer->sandbox->vm->feedback);
    size_t done = runner_seek(&replayer->runner, sequence_before_last(*sequence));
    if (!sequence->count) watch_screen(watch, NULL, (Outcome){0});
    while (done < sequence->count && !watch->suspicions.count) {
        const Call *call = &sequence->items[done++];
        if (rule_broken_by(&replayer->runner, call)) return false;
        Outcome outcome = runner_push(&replayer->runner, call);
        if (outcome.status != STATUS_SUCCESS && subject_depends_on(replayer->sandbox->subject, call->function)) {
            runner_truncate(&replayer->runner, done - 1);
            return false;
        }
        if (done == sequence->count || oracle_of(kind)->shows_once) watch_screen(watch, call, outcome);
        // A claim may be in order once, and not twice.
        if (done + 1 == sequence->count && oracle_of(kind)->is_gain && trust_ends_in_repeat(*sequence)) {
            watch->suspicions.count = 0;
            replayer->sandbox->sequence_state.spent =
                replayer->runner.marks.items[done - 1].before.sequence_state.spent;
        }
    }
    sequence->count = done;
    return true;
}

// Replays the calls from `first` on the trace tier, and leaves the trace running. It ends at a call that breaks a
// rule or is abandoned, unless that is a deployment which was always too costly.
static Trial replay(Replayer *replayer, Sequence sequence, size_t first) {
    const Call *last = sequence.count ? vector_last(&sequence) : NULL;
    Trial trial = {replayer->sandbox, &replayer->runner, &replayer->trace, sequence, last, .arena = &replayer->arena};
    size_t done = runner_seek(&replayer->runner, (Sequence){sequence.items, first});
    for (; done < first; done++) runner_push(&replayer->runner, &sequence.items[done]);
    replayer->trace_began = clock_seconds();
    trace_start(&replayer->trace, replayer->sandbox);
    for (; done < sequence.count; done++) {
        if (rule_broken_by(&replayer->runner, &sequence.items[done])) {
            trial.outcome = (Outcome){.status = STATUS_INTERRUPTED};
            break;
        }
        trial.outcome = runner_push(&replayer->runner, &sequence.items[done]);
        bool is_hopeless = trial.outcome.status == STATUS_TOO_COSTLY && sequence.items[done].function->opens;
        if (status_is_abandoned(trial.outcome.status) && !is_hopeless) break;
    }
    return trial;
}

// A fault in a mock's own lines is no fault of the code that it is there for.
static void excuse_mock(Replayer *replayer, Verdict *verdict) {
    const Contract *contract = verdict->site.contract;
    if (!contract || !subject_takes_for_mock(replayer->sandbox->subject, contract)) return;
    const Source *source = site_own_span(verdict->site).source;
    if (!source || source == contract->source || !contract_has_own_code(contract)) verdict->severity = SEVERITY_INFO;
}

static bool judge(Replayer *replayer, Trial *trial, Verdict *verdict) {
    *verdict = (Verdict){.suspicion = verdict->suspicion, .assumptions = replayer->sandbox->sequence_state.assumptions};
    const Oracle *oracle = oracle_of(verdict->suspicion.kind);
    bool is_guilty = !status_is_abandoned(trial->outcome.status) && oracle->judge(trial, verdict) &&
                     (oracle->is_gain || !loan_upsets(replayer->sandbox, verdict->site.contract));
    if (is_guilty && !oracle->weigh) excuse_mock(replayer, verdict);
    trace_stop(&replayer->trace);
    replayer->trace_seconds += clock_seconds() - replayer->trace_began;
    return is_guilty;
}

// No call before this one of the runner's has read a value of the block, so none need be traced for it.
static size_t first_to_see_block(const Replayer *replayer) {
    size_t first = 0;
    const Mark *marks = replayer->runner.marks.items;
    while (first + 1 < replayer->runner.marks.count &&
           !(marks[first + 1].before.sequence_state.observed & OBSERVED_ANY_BLOCK_VALUE))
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
static bool is_intended(Replayer *replayer, Sequence sequence, const Oracle *oracle) {
    return trust_is_misplaced(&replayer->runner, &replayer->arena, sequence) ||
           (oracle->heeds_trust && trust_is_given_by_hash(&replayer->runner, sequence)) ||
           (oracle->is_gain && replayer->sandbox->catalog.pools.count &&
            trading_review(&replayer->runner, sequence).is_ordinary);
}

static bool seems_to_show(Replayer *replayer, Case *shown, Suspicion wanted, Matches *matches, unsigned allowed) {
    if (!screen(replayer, &shown->sequence, wanted.kind)) return false;
    unsigned assumptions = replayer->sandbox->sequence_state.assumptions;
    shown->failed_openings = replayer->sandbox->sequence_state.failed_openings;
    Evidence evidence = oracle_of(wanted.kind)->evidence;
    if (assumptions & ~allowed) return false;
    size_t first =
        evidence == EVIDENCE_SEQUENCE ? first_to_see_block(replayer) : sequence_before_last(shown->sequence).count;
    FOR_EACH (raised, &replayer->watch.suspicions) {
        if (!matches(raised, &wanted)) continue;
        shown->verdict = (Verdict){.suspicion = *raised, .assumptions = assumptions};
        if (is_intended(replayer, shown->sequence, oracle_of(wanted.kind))) return false;
        if (evidence == EVIDENCE_SCREEN) return true;
        Trial trial = replay(replayer, shown->sequence, first);
        if (judge(replayer, &trial, &shown->verdict)) return true;
    }
    return false;
}

// False if a call was interrupted after the governor had counted this many.
static bool ran_undisturbed(Replayer *replayer, uint64_t interruptions) {
    bool is_undisturbed = replayer->sandbox->vm->governor.interruptions == interruptions;
    replayer->was_interrupted |= !is_undisturbed;
    return is_undisturbed;
}

// True, with the case filled in, if the sequence shows the wanted bug within the allowed assumptions.
static bool shows(Replayer *replayer, Case *shown, Suspicion wanted, Matches *matches, unsigned allowed) {
    uint64_t interruptions = replayer->sandbox->vm->governor.interruptions;
    bool seems_so = seems_to_show(replayer, shown, wanted, matches, allowed);
    return ran_undisturbed(replayer, interruptions) && seems_so;
}

// Puts in each call what its recipes come to, so that a witness has plain numbers. A signature keeps its recipe, since
// any change needs a new one.
static void settle(Replayer *replayer, Sequence sequence) {
    bool has_recipes = false;
    FOR_EACH (call, &sequence) has_recipes |= recipes_are_in(call);
    if (!has_recipes) return;
    runner_restart(&replayer->runner, (Sequence){0});
    FOR_EACH (call, &sequence) {
        runner_push(&replayer->runner, call);
        *call = call_copy(&replayer->arena, replayer->sandbox->latest->call);
        tree_drop_recipes(&replayer->arena, call, true);
    }
}

static bool open_case(Replayer *replayer, Case *opened, Sequence sequence, Suspicion suspicion, Matches *matches) {
    arena_reset(&replayer->arena);
    replayer->was_interrupted = false;
    opened->sequence = sequence_copy(&replayer->arena, sequence);
    settle(replayer, opened->sequence);
    runner_restart(&replayer->runner, sequence_before_last(opened->sequence));
    return shows(replayer, opened, suspicion, matches, ~0u);
}

uint64_t replayer_work(const Replayer *replayer) {
    enum { WORK_PER_CALL = 3 };
    const Vm *vm = replayer->sandbox->vm;
    return vm->transaction * WORK_PER_CALL + vm->governor.toil + replayer->trace.steps / TRACE_STEPS_PER_WORK;
}

bool replayer_open(Replayer *replayer, Case *opened, Sequence sequence, Suspicion suspicion) {
    if (open_case(replayer, opened, sequence, suspicion, is_same_site)) return true;
    if (!oracle_of(suspicion.kind)->is_gain || !replayer->watch.suspicions.count ||
        !trust_is_given_by_hash(&replayer->runner, opened->sequence))
        return false;
    opened->sequence = trust_repeat_claim(&replayer->arena, opened->sequence);
    return shows(replayer, opened, suspicion, is_same_site, ~0u);
}

bool replayer_try(Replayer *replayer, Case *best, Sequence variant, uint32_t least_harm) {
    Case shown = {.sequence = variant};
    if (!shows(replayer, &shown, best->verdict.suspicion, is_same_site, best->verdict.assumptions)) return false;
    if (shown.verdict.assumptions & ~best->verdict.assumptions || shown.verdict.severity < best->verdict.severity)
        return false;
    if (shown.verdict.suspicion.harm < least_harm || shown.failed_openings > best->failed_openings) return false;
    memmove(best->sequence.items, variant.items, shown.sequence.count * sizeof(Call));
    best->sequence.count = shown.sequence.count;
    best->verdict = shown.verdict;
    return true;
}

// What a report says besides. It is not worth running a long sequence again.
static void explain(Replayer *replayer, Finding *finding) {
    if (finding->is_long || finding->severity == SEVERITY_INFO) return;
    Sequence whole = sequence_join(&replayer->arena, finding->sequence, finding->sequel);
    finding->balances = balances_of(&finding->arena, &replayer->runner, whole);
    if (oracle_of(finding->kind)->is_gain)
        finding->cause = blame_find(&replayer->arena, &replayer->runner,
                                    (Sequence){whole.items, finding->sequence.count}, &finding->culprit);
    if (finding->cause.text)
        finding->cause.text = secrets_masked(&finding->arena, finding->subject->project->secrets, finding->cause.text);
}

// A set-up has wired its system as it is meant to be.
static bool needs_misdirection(Replayer *replayer, const Case *best) {
    if (replayer->sandbox->subject->scope != SCOPE_SET_UP) return false;
    Case mended = {.sequence = misdirection_undo(&replayer->arena, replayer->sandbox, best->sequence)};
    return mended.sequence.count && !seems_to_show(replayer, &mended, best->verdict.suspicion, is_same_site, ~0u);
}

static Finding *conclude(Replayer *replayer, const Case *best) {
    Verdict verdict = best->verdict;
    const Governor *governor = &replayer->sandbox->vm->governor;
    settle(replayer, best->sequence);
    unsigned assumed = needs_misdirection(replayer, best) ? ASSUME_MISDIRECTION : 0;
    uint64_t toil = governor->toil;
    runner_restart(&replayer->runner, (Sequence){0}); // what shrinking left behind counts towards the governor's limit
    Trial trial = replay(replayer, best->sequence, 0);
    Changes changes = status_is_abandoned(trial.outcome.status) ? (Changes){0} : changes_of(&trial);
    Creations creations = relocate_list_creations(&replayer->arena, replayer->sandbox);
    bool is_long = governor->toil - toil > 2 * (uint64_t)MOMENT;
    if (!judge(replayer, &trial, &verdict)) return NULL;
    const Oracle *oracle = oracle_of(verdict.suspicion.kind);
    placement_refine(&trial, &verdict);
    if (oracle->weigh) oracle->weigh(&trial, &verdict);
    excuse_mock(replayer, &verdict);
    verdict.assumptions |= assumed;
    Finding *finding = finding_new(replayer->sandbox, &verdict, best->sequence, changes);
    finding->creations = (Creations){ARENA_COPY_ITEMS(&finding->arena, creations), creations.count};
    finding->set_up = relocate_list_set_up(&finding->arena, replayer->sandbox);
    finding->is_long = is_long;
    explain(replayer, finding);
    return finding;
}

Finding *replayer_conclude(Replayer *replayer, const Case *best) {
    Governor *governor = &replayer->sandbox->vm->governor;
    uint64_t interruptions = governor->interruptions;
    governor->grace = governor->toil + MOMENT;
    Finding *finding = conclude(replayer, best);
    governor->grace = 0;
    if (ran_undisturbed(replayer, interruptions)) return finding;
    finding_free(finding);
    return NULL;
}

static Finding *reproduce(Replayer *replayer, Sequence sequence, Suspicion suspicion, Matches *matches) {
    Case opened;
    return open_case(replayer, &opened, sequence, suspicion, matches) ? replayer_conclude(replayer, &opened) : NULL;
}

Finding *replayer_reproduce(Replayer *replayer, Sequence sequence, Kind kind, const Function *function, uint32_t pc) {
    Finding *finding = reproduce(replayer, sequence, (Suspicion){.kind = kind, .function = function}, is_same_function);
    if (!finding) return NULL;
    Arena arena = {0};
    size_t count = replayer->watch.suspicions.count;
    const Suspicion *raised = arena_copy(&arena, replayer->watch.suspicions.items, count * sizeof(Suspicion));
    for (size_t i = 0; i < count && finding->site.pc != pc; i++) {
        Finding *other = raised[i].function == function ? reproduce(replayer, sequence, raised[i], is_same_site) : NULL;
        bool is_meant = other && other->site.pc == pc;
        finding_free(is_meant ? finding : other);
        if (is_meant) finding = other;
    }
    arena_free(&arena);
    return finding;
}
