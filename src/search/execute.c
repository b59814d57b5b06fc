#include "search/execute.h"

#include "sandbox/rule_check.h"
#include "search/admission.h"
#include "search/stages/deploy.h"
#include "search/stages/objectives.h"

enum {
    ARMING_PERIOD = 20000, // of work
    LONG_CALL_SHARE = 16,  // one part in this many of the work may go to calls without a limit on their loops
    CREATION_WORK = 400,
    HEAVY_TOIL = 4096, // of one call; with less, its calls, slots and turns tell its cost well enough
    LEARNED_WORDS = 4,
};

static int64_t turns_allowed(const Search *search) {
    bool may_be_long = search->subject->rules.shares_calls_evenly || search->long_work * LONG_CALL_SHARE < search->work;
    return may_be_long ? INT64_MAX : search->turn_limit;
}

static void account_for(Search *search, const Call *call, const Outcome *outcome, int64_t turns, uint64_t toil) {
    Vm *vm = search->sandbox->vm;
    const Record *record = &vm->record;
    Tally *tally = &search->results.tallies[call->function->id];
    CallStats *call_stats = &search->call_stats[call->function->id];
    uint64_t work = record->calls.count + record->slots.count / 4 + (uint64_t)turns / 8;
    FOR_EACH (inner, &record->calls) work += opcode_is_create(inner->opcode) ? CREATION_WORK : 0;
    if (toil > HEAVY_TOIL) work = MAX(work, toil);
    search->work += work;
    if (turns > search->turn_limit) search->long_work += work;
    call_stats->work += work;
    call_stats->observed |= record->observed;
    call_stats->replies = MAX(call_stats->replies, outcome->replies_used);
    search->results.calls++;
    search->results.effort.stages[search->stage].calls++;
    tally->calls++;
    search->has_failed = outcome->status != STATUS_SUCCESS;
    search->results.reverts += search->has_failed;
    if (search->has_failed) tally_failure(tally, search->sandbox, outcome, &search->arena);
    search->was_discarded = search->has_failed && search->sandbox->cheats.is_discarded;
    if (search->was_discarded) search_spare_call(search);
    if (search->work < search->next_arming) return;
    search->next_arming = search->work + ARMING_PERIOD + vm->feedback.probes.count;
    feedback_arm(&vm->feedback);
}

static void learn_values(Search *search, const Outcome *outcome) {
    if (outcome->status != STATUS_SUCCESS) return;
    Ring *ring = &search->dictionary.returned;
    for (size_t i = 0; i < MIN(outcome->output.size / WORD_SIZE, LEARNED_WORDS); i++)
        ring_add(ring, word_load(outcome->output.data + i * WORD_SIZE));
    const Record *record = &search->sandbox->vm->record;
    if (!record->logs.count || search->results.calls % 4) return;
    const Log *log = vector_last(&record->logs);
    ring_add(ring, log->topic_count > 1 ? log->topics[1] : word_at(log->data, 0));
}

static void hear_suspicions(Search *search) {
    FOR_EACH (suspicion, &search->watch.suspicions) {
        if (LIKELY(!triage_is_due(&search->triage, &search->watch, suspicion, search->work))) continue;
        Stage stage = search_enter(search, STAGE_REPLAYER);
        Finding *finding = triage_examine(&search->triage, runner_sequence(&search->runner), suspicion);
        search_enter(search, stage);
        if (!finding) continue;
        finding->lead = search->lead;
        admission_count(search, (Yield){.findings = finding->severity > SEVERITY_INFO});
        search->options.on_finding(search->options.context, finding);
    }
}

// The time that passed before a call has passed even if the call changed nothing, and one call may wait only so long.
static bool is_worth_keeping(const Search *search, const Call *call, const Outcome *outcome) {
    const Rules *rules = &search->subject->rules;
    if (outcome->changed_state) return true;
    return ((call_waits(call) && !rules->waits_for_dates) || rules_count_idle_calls(rules)) &&
           !search->sandbox->cheats.is_discarded;
}

bool execute_call(Search *search, const Call *call) {
    Runner *runner = &search->runner;
    Feedback *feedback = &search->sandbox->vm->feedback;
    feedback_clear(feedback);
    Call fitted;
    if (call_waits(call)) {
        fitted = *call;
        call_fit_delays(&fitted, &search->subject->rules);
        call = &fitted;
    }
    if (UNLIKELY(rule_broken_by(runner, call) || (call->function->opens && !deploy_is_wired(search, call)))) {
        search->work++;
        search->has_failed = search->was_discarded = false;
        return false;
    }
    int64_t allowed = feedback->turns_left = turns_allowed(search);
    const Governor *governor = &search->sandbox->vm->governor;
    uint64_t toil = governor->toil;
    Outcome outcome = runner_push(runner, call);
    int64_t turns = allowed - MAX(feedback->turns_left, 0);
    bool was_cut_short = feedback->turns_left < 0 || status_is_abandoned(outcome.status);
    feedback->turns_left = INT64_MAX;
    if (UNLIKELY(outcome.status == STATUS_INTERRUPTED)) {
        runner_truncate(runner, runner->calls.count - 1);
        return false;
    }
    call = vector_last(&runner->calls);
    account_for(search, call, &outcome, turns, governor->toil - toil);
    bool deploys = call->function->opens;
    if (deploys && outcome.status != STATUS_SUCCESS) {
        if (!subject_depends_on(search->subject, call->function) &&
            search->sandbox->sequence_state.failed_openings <= search->runner.hopeless_count)
            return true;
        runner_truncate(runner, runner->calls.count - 1);
        return false;
    }
    bool stays = is_worth_keeping(search, call, &outcome);
    learn_values(search, &outcome);
    News news = {0};
    if (!deploys) news = novelty_observe(&search->novelty, search->sandbox, call, search_uses(search, USE_STATES));
    bool had_news = feedback_has_news(feedback) || news.dependencies || news.states;
    if (!was_cut_short) {
        watch_screen(&search->watch, call, outcome);
        hear_suspicions(search);
        if (search->sandbox->objectives.count && outcome.changed_state && search_is_deployed(search))
            objectives_observe(search);
    }
    news.is_from_checks = !had_news && feedback_has_news(feedback);
    news.is_first_call = !deploys && search->results.tallies[call->function->id].calls == 1;
    if (!search->evolution.heeds_distance) feedback->neared.count = 0;
    if (!search_uses(search, USE_STATES)) feedback->longer_loops = 0;
    if (UNLIKELY(feedback_has_news(feedback) || news.dependencies || news.states || news.is_first_call) &&
        !corpus_is_full(&search->corpus))
        admission_admit(search, news, turns, was_cut_short || !outcome.changed_state);
    if ((stays && !was_cut_short) || deploys) return true;
    runner_truncate(runner, runner->calls.count - 1);
    return false;
}

static bool execute_all(Search *search, Sequence sequence, bool logs_last) {
    if (!sequence.count) return true;
    Feedback *feedback = &search->sandbox->vm->feedback;
    feedback_clear(feedback);
    for (size_t i = runner_seek(&search->runner, sequence_before_last(sequence)); i < sequence.count; i++) {
        if (search_is_over(search)) return false;
        feedback->logging = logs_last && i + 1 == sequence.count;
        bool stays = execute_call(search, &sequence.items[i]);
        feedback->logging = false;
        if (!stays && i < deployment_count(search)) return false;
    }
    return true;
}

bool execute_sequence(Search *search, Sequence sequence) {
    return execute_all(search, sequence, false);
}

bool execute_logged(Search *search, Sequence sequence) {
    return execute_all(search, sequence, true);
}

void execute_closing(Search *search) {
    const Target *closing = &search->sandbox->closing;
    if (!closing->function) return;
    Call call = {closing->function, closing->address, search->subject->rules.checker,
                 .data = closing->function->abi->prefix};
    // It is never kept, since what it asserts may hold only at the end of a whole run.
    Outcome outcome = runner_push(&search->runner, &call);
    watch_screen(&search->watch, &call, outcome);
    hear_suspicions(search);
    runner_truncate(&search->runner, search->runner.calls.count - 1);
}

void execute_nothing(Search *search) {
    watch_screen(&search->watch, NULL, (Outcome){0});
    hear_suspicions(search);
    objectives_observe(search);
}

void execute_afresh(Search *search, Sequence sequence) {
    runner_restart(&search->runner, sequence);
    arena_reset(&search->scratch);
    search->comparisons.count = 0;
    search->parent = NULL;
    search->lead = (Lead){0};
}
