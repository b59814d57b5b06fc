#include "search/execute.h"

#include "evm/signature.h"
#include "sandbox/ledger.h"
#include "sandbox/recipes.h"
#include "sandbox/rule_check.h"
#include "search/admission.h"
#include "search/stages/objectives.h"

enum {
    ARMING_PERIOD = 20000, // of work
    ARMING_WORK = 64,      // for each branch at least, or their reports would take over in a large project
    LONG_CALL_SHARE = 16,  // one part in this many of the work may go to calls without a limit on their loops
    CREATION_WORK = 400,
    SIGNING_WORK = 150,
    HEAVY_TOIL = 4096, // of one call; with less, its calls, slots and turns tell its cost well enough
    LEARNED_WORDS = 4,
    SAMPLING = 61,         // one call in so many is logged, to count how common each claim is
    SPARSE_SAMPLING = 251, // after the early calls
    EARLY_CALLS = 100000,
};

static int64_t turns_allowed(const Executor *ex) {
    bool may_be_long = ex->subject->rules.shares_calls_evenly || ex->long_work * LONG_CALL_SHARE < ex->work;
    return may_be_long ? INT64_MAX : ex->turn_limit;
}

static void learn_asks(Executor *ex) {
    const Latest *latest = ex->sandbox->latest;
    FOR_EACH (answered, &latest->asks) call_stats_of(ex->gen, answered->call)->asks.count = 0;
    FOR_EACH (answered, &latest->asks) {
        CallStats *call_stats = call_stats_of(ex->gen, answered->call);
        if (!call_stats->asks.items) call_stats->asks.items = ARENA_ARRAY(&ex->arena, KnownAsk, KNOWN_ASK_LIMIT);
        if (call_stats->asks.count < KNOWN_ASK_LIMIT)
            call_stats->asks.items[call_stats->asks.count++] =
                (KnownAsk){answered->ask, word_equal(answered->ask.callee, call_caller(answered->call))};
    }
}

static void account_for(Executor *ex, const Call *call, const Outcome *outcome, int64_t turns, uint64_t toil) {
    Vm *vm = ex->sandbox->vm;
    const Record *record = &vm->record;
    Tally *tally = &ex->results.tallies[call->function->id];
    CallStats *call_stats = &ex->gen->call_stats[call->function->id];
    uint64_t work = record->calls.count + record->slots.count / 4 + (uint64_t)turns / 8;
    FOR_EACH (inner, &record->calls) {
        if (opcode_is_create(inner->opcode)) {
            work += CREATION_WORK;
        } else if (UNLIKELY(word_clamp(inner->code_account->address) == PRECOMPILE_ECRECOVER)) {
            call_stats->checks_signatures = true;
            work += recipes_are_in(call) ? SIGNING_WORK : 0;
        }
    }
    if (toil > HEAVY_TOIL) work = MAX(work, toil);
    ex->work += work;
    ex->call_work += call->function->opens ? 0 : work;
    if (turns > ex->turn_limit) ex->long_work += work;
    call_stats->work += work;
    call_stats->observed |= record->observed;
    call_stats->calls++;
    learn_asks(ex);
    FOR_EACH (made, &ex->sandbox->latest->made)
        ex->results.tallies[made->call->function->id].is_reached |= !record->calls.items[made->record].undone;
    ex->results.calls++;
    ex->results.effort.stages[ex->stage].calls++;
    tally->calls++;
    ex->has_failed = outcome->status != STATUS_SUCCESS;
    ex->results.reverts += ex->has_failed;
    const CallRecord *failed = record_last_failure(record);
    // Code often asks a contract something that it may not know.
    if (failed && !ex->has_failed && failed->opcode == OP_STATICCALL) failed = NULL;
    bool has_written = !ex->has_failed && state_snapshot(&vm->state) > record->first_change;
    ex->was_effective = has_written && !failed;
    ex->before_failure = failed && vm->feedback.failed_call ? vm->feedback.before_failure : 0;
    call_stats->effective += ex->was_effective;
    call_stats->has_changed |= has_written;
    if (ex->has_failed || failed) tally_failure(tally, &ex->results.examples, &ex->runner, outcome, &ex->arena);
    ex->was_discarded = ex->has_failed && ex->sandbox->latest->cheats.is_discarded;
    ex->results.discards += ex->was_discarded;
    if (ex->was_discarded) executor_spare_call(ex);
    if (ex->work < ex->next_arming) return;
    ex->next_arming = ex->work + MAX(ARMING_PERIOD * ex->pace, ARMING_WORK * vm->feedback.branch_ops.count);
    feedback_arm(&vm->feedback);
}

static bool is_first_of_sender(const Runner *runner) {
    Sequence before = sequence_before_last(runner_sequence(runner));
    FOR_EACH (call, &before)
        if (word_equal(call->sender, vector_last(&runner->calls)->sender)) return false;
    return true;
}

static void learn_dealing(Executor *ex, const Call *call) {
    const Actors *actors = ex->sandbox->actors;
    if (is_privileged(actors, call->sender)) return;
    Dealing *dealing = &call_stats_of(ex->gen, call)->dealing;
    const Transfers *transfers = ledger_transfers(ex->sandbox);
    bool takes = false, gives = false;
    FOR_EACH (transfer, transfers) {
        gives |= word_equal(transfer->to, call_actor(call, actors));
        if (!word_equal(transfer->from, call_actor(call, actors))) continue;
        takes = true;
        dealing->taken = transfer->asset;
    }
    dealing->has_served = true;
    dealing->takes |= takes;
    dealing->gives |= gives;
    if (gives && !takes && !dealing->is_source) dealing->is_source = is_first_of_sender(&ex->runner);
}

static void learn_values(Executor *ex, const Outcome *outcome) {
    if (outcome->status != STATUS_SUCCESS) return;
    Ring *ring = &ex->gen->dictionary.returned;
    for (size_t i = 0; i < MIN(outcome->output.size / WORD_SIZE, LEARNED_WORDS); i++)
        ring_add(ring, word_load(outcome->output.data + i * WORD_SIZE));
    const Record *record = &ex->sandbox->vm->record;
    if (!record->logs.count || ex->results.calls % 4) return;
    const Log *log = vector_last(&record->logs);
    ring_add(ring, log->topic_count > 1 ? log->topics[1] : word_at(log->data, 0));
}

static void hear_suspicions(Executor *ex) {
    FOR_EACH (suspicion, &ex->watch.suspicions) {
        if (UNLIKELY(ex->options.on_suspicion)) {
            ex->options.on_suspicion(ex->options.context, runner_sequence(&ex->runner), suspicion);
            continue;
        }
        if (LIKELY(!triage_is_due(&ex->triage, &ex->watch, suspicion, ex->work))) continue;
        Stage stage = executor_enter(ex, STAGE_REPLAYER);
        Finding *finding = triage_examine(&ex->triage, runner_sequence(&ex->runner), suspicion);
        executor_enter(ex, stage);
        if (!finding) continue;
        finding->lead = ex->lead;
        ex->gen->call_stats[finding->function->id].has_finding = true;
        if (finding->function->role == ROLE_PROPERTY && !finding->assumptions)
            map_add(&ex->watch.broken, finding->function->id);
        admission_count(ex, (Yield){.findings = finding->severity > SEVERITY_INFO});
        ex->options.on_finding(ex->options.context, finding);
    }
}

// The time that passed before a call has passed even if the call changed nothing, and one call may wait only so long.
static bool is_worth_keeping(const Executor *ex, const Call *call, const Outcome *outcome) {
    const Rules *rules = &ex->subject->rules;
    if (outcome->changed_state) return true;
    return ((call_waits(call) && !rules->waits_for_dates) || rules_count_idle_calls(rules)) &&
           !ex->sandbox->latest->cheats.is_discarded;
}

// A proxy has been offered the functions of each contract that it ever stood for. The call is to the one that ran.
static void name_by_code(Executor *ex, Call *call) {
    const AbiFunction *abi = call->function->abi;
    if (!ex->subject->rules.has_attacker || abi->role != ABI_FUNCTION || call->function->opens) return;
    FOR_EACH (inner, &ex->sandbox->vm->record.calls) {
        if (inner->opcode != OP_DELEGATECALL || inner->selector != abi->selector ||
            !word_equal(inner->recipient->address, call->target))
            continue;
        const Contract *contract = sandbox_contract_of(ex->sandbox, inner->code);
        if (contract && contract != call->function->contract && contract->kind != CONTRACT_LIBRARY)
            call->function = subject_find_function(ex->subject, contract, abi->signature) ?: call->function;
        return;
    }
}

static bool run_call(Executor *ex, const Call *call) {
    Runner *runner = &ex->runner;
    Feedback *feedback = &ex->sandbox->vm->feedback;
    feedback_clear(feedback);
    Call fitted;
    if (call_waits(call)) {
        fitted = *call;
        call_fit_delays(&fitted, &ex->subject->rules);
        call = &fitted;
    }
    if (UNLIKELY(rule_broken_by(runner, call) || (call->function->opens && !rule_is_wired(runner, call)))) {
        ex->work++;
        ex->has_failed = ex->was_effective = ex->was_discarded = false;
        ex->before_failure = 0;
        return false;
    }
    int64_t allowed = feedback->turns_left = turns_allowed(ex);
    const Governor *governor = &ex->sandbox->vm->governor;
    uint64_t toil = governor->toil;
    Outcome outcome = runner_push(runner, call);
    int64_t turns = allowed - MAX(feedback->turns_left, 0);
    bool was_cut_short = feedback->turns_left < 0 || status_is_abandoned(outcome.status);
    feedback->turns_left = INT64_MAX;
    if (UNLIKELY(outcome.status == STATUS_INTERRUPTED)) {
        runner_truncate(runner, runner->calls.count - 1);
        return false;
    }
    name_by_code(ex, vector_last(&runner->calls));
    call = vector_last(&runner->calls);
    account_for(ex, call, &outcome, turns, governor->toil - toil);
    bool deploys = call->function->opens;
    if (deploys && outcome.status != STATUS_SUCCESS) {
        if (!subject_depends_on(ex->subject, call->function) &&
            ex->sandbox->sequence_state.failed_openings <= ex->runner.hopeless_count)
            return true;
        runner_truncate(runner, runner->calls.count - 1);
        return false;
    }
    bool stays = is_worth_keeping(ex, call, &outcome);
    learn_values(ex, &outcome);
    if (outcome.changed_state && ex->subject->rules.has_attacker) learn_dealing(ex, call);
    News news = {0};
    if (!deploys) news = novelty_observe(&ex->novelty, ex->sandbox, call, is_on(ex->gen, USE_STATES));
    bool had_news = feedback_has_news(feedback) || news.dependencies || news.states;
    if (!was_cut_short) {
        ex->watch.guess = MAX(ex->guess, had_news ? GUESS_BLIND : GUESS_NONE);
        watch_screen(&ex->watch, call, outcome);
        hear_suspicions(ex);
        if (ex->sandbox->catalog.objectives.count && outcome.changed_state && executor_is_deployed(ex))
            objectives_observe(&ex->objectives, &ex->runner, &ex->corpus);
    }
    news.is_from_checks = !had_news && feedback_has_news(feedback);
    news.is_first_call = !deploys && ex->results.tallies[call->function->id].calls == 1;
    if (!ex->evolution.heeds_distance) feedback->neared.count = 0;
    if (!is_on(ex->gen, USE_STATES)) feedback->longer_loops = 0;
    if (UNLIKELY(feedback_has_news(feedback) || news.dependencies || news.states || news.is_first_call) &&
        !corpus_is_full(&ex->corpus))
        admission_admit(ex, news, turns, was_cut_short || !outcome.changed_state);
    if ((stays && !was_cut_short) || deploys) return true;
    runner_truncate(runner, runner->calls.count - 1);
    return false;
}

bool execute_call(Executor *ex, const Call *call) {
    Feedback *feedback = &ex->sandbox->vm->feedback;
    bool is_sparse = ex->results.calls > EARLY_CALLS;
    if (LIKELY(feedback->logging || (is_sparse ? ex->results.calls % SPARSE_SAMPLING : ex->results.calls % SAMPLING)))
        return run_call(ex, call);
    feedback->logging = true;
    feedback->sampled = is_sparse ? SPARSE_SAMPLING : SAMPLING;
    bool stays = run_call(ex, call);
    feedback->logging = false;
    feedback->sampled = 0;
    return stays;
}

bool execute_call_logged(Executor *ex, const Call *call) {
    Feedback *feedback = &ex->sandbox->vm->feedback;
    feedback->logging = true;
    bool stays = run_call(ex, call);
    feedback->logging = false;
    return stays;
}

static bool execute_all(Executor *ex, Sequence sequence, bool logs_last) {
    if (!sequence.count) return true;
    Feedback *feedback = &ex->sandbox->vm->feedback;
    feedback_clear(feedback);
    for (size_t i = runner_seek(&ex->runner, sequence_before_last(sequence)); i < sequence.count; i++) {
        if (executor_is_done(ex)) return false;
        feedback->logging = logs_last && i + 1 == sequence.count;
        bool stays = execute_call(ex, &sequence.items[i]);
        feedback->logging = false;
        if (!stays && i < deployment_count(ex->gen)) return false;
    }
    return true;
}

bool execute_sequence(Executor *ex, Sequence sequence) {
    return execute_all(ex, sequence, false);
}

bool execute_logged(Executor *ex, Sequence sequence) {
    return execute_all(ex, sequence, true);
}

void execute_closing(Executor *ex) {
    const Target *closing = &ex->sandbox->catalog.closing;
    if (!closing->function) return;
    Call call = {closing->function, closing->address, ex->subject->rules.checker,
                 .data = closing->function->abi->prefix};
    // It is never kept, since what it asserts may hold only at the end of a whole run.
    Outcome outcome = runner_push(&ex->runner, &call);
    watch_screen(&ex->watch, &call, outcome);
    hear_suspicions(ex);
    runner_truncate(&ex->runner, ex->runner.calls.count - 1);
}

void execute_nothing(Executor *ex) {
    watch_screen(&ex->watch, NULL, (Outcome){0});
    hear_suspicions(ex);
    objectives_observe(&ex->objectives, &ex->runner, &ex->corpus);
}

static void forget_step(Executor *ex) {
    arena_reset(&ex->gen->scratch);
    ex->gen->comparisons.count = ex->gen->reads.count = ex->gen->writes.count = ex->gen->involved.count = 0;
    ex->gen->parent = NULL;
    ex->lead = (Lead){0};
}

void execute_afresh(Executor *ex, Sequence sequence) {
    runner_restart(&ex->runner, sequence);
    forget_step(ex);
    ex->gen->catalog = &ex->sandbox->catalog;
}

void execute_from(Executor *ex, const CorpusEntry *entry) {
    runner_redeploy(&ex->runner, entry->opening->calls, entry->opening->hash);
    forget_step(ex);
    ex->gen->catalog = neighbourhood_choose(&ex->gen->neighbourhood, ex->sandbox, &ex->gen->random, entry->rest);
}
