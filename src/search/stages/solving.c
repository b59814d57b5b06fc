#include "search/stages/solving.h"

#include "search/execute.h"
#include "search/stages/aiming.h"
#include "search/stages/deploy.h"

enum {
    SHARE = 3,        // one part in this many of the work, at most
    LEAST_SHARE = 12, // which it falls to, a part at a time, while it finds nothing
    WORK_PER_DOUBT = 300000,
    SUITE_RARITY = 4,
    FIRST_EFFORT = 100000, // in Z3's units; it doubles each time that a branch proves too hard
    MOST_EFFORT = 1600000,
    WORK_PER_PROBLEM = 300,
    WORK_PER_EFFORT = 1,
    FIRST_WAIT = 100000, // in work, before a branch is asked about again; it grows each time
};

void solving_free(Solving *solving) {
    solver_free(solving->solver);
    trace_free(&solving->trace);
    vector_free(&solving->inquiries);
}

bool solving_is_due(const Solving *solving) {
    const Executor *ex = solving->executor;
    uint64_t share = MIN(SHARE + (solving->work - solving->work_at_last_news) / WORK_PER_DOUBT, LEAST_SHARE);
    if (ex->subject->rules.shares_calls_evenly) share *= SUITE_RARITY;
    return is_on(ex->gen, USE_SOLVER) && ex->evolution.is_stalled && ex->work >= solving->idle_until &&
           solving->work * share < ex->work;
}

static Inquiry *inquiry_of(Solving *solving, const Branch *branch) {
    while (solving->inquiries.count <= branch->index) vector_push(&solving->inquiries, (Inquiry){0});
    return &solving->inquiries.items[branch->index];
}

void solving_note_visits(Solving *solving, const CorpusEntry *entry) {
    Executor *ex = solving->executor;
    if (!entry->is_lasting) return;
    FOR_EACH (comparison, &ex->gen->comparisons) {
        if (comparison->branch->covered == SIDE_BOTH) continue;
        Inquiry *inquiry = inquiry_of(solving, comparison->branch);
        if (inquiry->visitors.count && *vector_last(&inquiry->visitors) == entry) continue;
        if (inquiry->visitors.count == VISITOR_LIMIT)
            RANDOM_ITEM(&ex->gen->random, &inquiry->visitors) = *vector_last(&inquiry->visitors);
        else
            inquiry->visitors.count++;
        *vector_last(&inquiry->visitors) = entry;
    }
}

// In turn: the nearest entry, and the latest that has not been tried of those that reach the branch.
static const CorpusEntry *choose_entry(Solving *solving, const Branch *branch) {
    Executor *ex = solving->executor;
    Inquiry *inquiry = inquiry_of(solving, branch);
    bool is_visitors_turn = inquiry->visitors.count && inquiry->count % 4;
    return is_visitors_turn ? inquiry->visitors.items[--inquiry->visitors.count] : corpus_nearest(&ex->corpus, branch);
}

// 0 if the branch is not to be asked about now.
static float urgency_of(Solving *solving, const Branch *branch) {
    Executor *ex = solving->executor;
    if (branch->covered == SIDE_BOTH || !corpus_nearest(&ex->corpus, branch)) return 0;
    const Inquiry *inquiry = inquiry_of(solving, branch);
    if (inquiry->next > ex->work) return 0;
    return (0.2f + energy_promise(&ex->energy, &ex->survey, branch, ex->branches_covered)) /
           (float)(WORK_PER_PROBLEM + inquiry->work);
}

static const Branch *choose_branch(Solving *solving) {
    Executor *ex = solving->executor;
    const Branch *best = NULL;
    float most = 0;
    FOR_EACH (branch, &ex->sandbox->vm->feedback.branches) {
        float urgency = urgency_of(solving, *branch);
        if (urgency <= most) continue;
        most = urgency;
        best = *branch;
    }
    return best;
}

// In the replayer, so that the search's own sandbox can run the answers while the trace is still in use.
static void trace_sequence(Solving *solving, Sequence sequence) {
    Executor *ex = solving->executor;
    Runner *runner = &ex->triage.replayer->runner;
    Trace *trace = &solving->trace;
    // Deployments are long, and seldom what matters.
    size_t known = deploy_has_choices(ex) && one_in(ex->gen, 4) ? 0 : deployment_count(ex->gen);
    if (!trace->steps) known = 0; // but the first shows what the hashes in storage are hashes of
    size_t done = runner_restart(runner, (Sequence){sequence.items, known});
    uint64_t steps = trace->steps;
    trace_start(trace, runner->sandbox);
    for (; done < sequence.count; done++) runner_push(runner, &sequence.items[done]);
    trace_stop(trace);
    ex->work += (trace->steps - steps) / TRACE_STEPS_PER_WORK;
}

// The branch's last run, or now and then another. The trace knows it only by its pc, which other contexts share.
static const Event *event_of(Solving *solving, const Branch *branch) {
    Executor *ex = solving->executor;
    const Event *chosen = NULL;
    size_t seen = 0;
    bool is_first_try = !inquiry_of(solving, branch)->count;
    Events events = trace_events(&solving->trace);
    FOR_EACH (event, &events) {
        if (event->kind != EVENT_BRANCH || event->pc != branch->pc || event->family != branch->family) continue;
        uint8_t side = word_is_zero(event->value->value) ? SIDE_FALL : SIDE_JUMP;
        if (side == branch->covered && (is_first_try || one_in(ex->gen, ++seen))) chosen = event;
    }
    return chosen;
}

static void ask(Solving *solving, Sequence sequence, const Branch *branch) {
    Executor *ex = solving->executor;
    const Event *goal = event_of(solving, branch);
    Inquiry *inquiry = inquiry_of(solving, branch);
    Solution solution = {.answer = ANSWER_NO_INPUT};
    if (goal) {
        uint64_t effort = MIN((uint64_t)FIRST_EFFORT << MIN(inquiry->too_hard, 8),
                              ex->subject->rules.shares_calls_evenly ? FIRST_EFFORT : MOST_EFFORT);
        Problem problem = {&solving->trace, sequence, goal, effort, random_next(&ex->gen->random)};
        solution = solver_solve(solving->solver, &problem, &ex->gen->scratch);
    }
    uint64_t work = WORK_PER_PROBLEM + solution.effort * WORK_PER_EFFORT;
    ex->work += work;
    ex->results.effort.answers[solution.answer]++;
    inquiry->too_hard += solution.answer == ANSWER_TOO_HARD;
    inquiry->count++;
    inquiry->work += work + WORK_PER_PROBLEM * (uint64_t)inquiry->count;
    inquiry->next = ex->work + (inquiry->visitors.count ? 0 : FIRST_WAIT * (uint64_t)inquiry->count);
    Sequence solved = solution.sequence;
    if (solution.answer == ANSWER_SOLVED)
        aiming_run_repairing(ex, &(Draft){solved.items, solved.count, solved.count, 0});
}

void solving_step(Solving *solving) {
    Executor *ex = solving->executor;
    uint64_t start = ex->work, covered = ex->branches_covered;
    const Branch *branch = choose_branch(solving);
    ex->work += ex->sandbox->vm->feedback.branches.count / 16;
    if (branch) {
        const CorpusEntry *entry = choose_entry(solving, branch);
        execute_afresh(ex, sequence_before_last(entry->sequence));
        ex->lead = (Lead){entry->method, true};
        Sequence sequence = entry->sequence;
        if (!solving->solver) solving->solver = solver_new();
        trace_sequence(solving, sequence);
        if (!*ex->options.stop) ask(solving, sequence, branch);
    } else {
        solving->idle_until = ex->work + FIRST_WAIT / 4;
    }
    solving->work += ex->work - start;
    if (ex->branches_covered > covered) solving->work_at_last_news = solving->work;
}
