#include "search/stages/solving.h"

#include "search/execute.h"
#include "search/mutate/operands.h"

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

bool solving_is_due(const Search *search) {
    const Solving *solving = &search->solving;
    uint64_t share = MIN(SHARE + (solving->work - solving->work_at_last_news) / WORK_PER_DOUBT, LEAST_SHARE);
    if (search->subject->rules.shares_calls_evenly) share *= SUITE_RARITY;
    return search_uses(search, USE_SOLVER) && search->evolution.is_stalled && search->work >= solving->idle_until &&
           solving->work * share < search->work;
}

static Inquiry *inquiry_of(Solving *solving, const Branch *branch) {
    while (solving->inquiries.count <= branch->index) vector_push(&solving->inquiries, (Inquiry){0});
    return &solving->inquiries.items[branch->index];
}

void solving_note_visits(Search *search, const CorpusEntry *entry) {
    if (!entry->is_lasting) return;
    FOR_EACH (comparison, &search->comparisons) {
        if (comparison->branch->covered == SIDE_BOTH) continue;
        Inquiry *inquiry = inquiry_of(&search->solving, comparison->branch);
        if (inquiry->visitors.count && *vector_last(&inquiry->visitors) == entry) continue;
        if (inquiry->visitors.count == VISITOR_LIMIT)
            RANDOM_ITEM(&search->random, &inquiry->visitors) = *vector_last(&inquiry->visitors);
        else
            inquiry->visitors.count++;
        *vector_last(&inquiry->visitors) = entry;
    }
}

// In turn: the nearest entry, and the latest that has not been tried of those that reach the branch.
static const CorpusEntry *choose_entry(Search *search, const Branch *branch) {
    Inquiry *inquiry = inquiry_of(&search->solving, branch);
    bool is_visitors_turn = inquiry->visitors.count && inquiry->count % 4;
    return is_visitors_turn ? inquiry->visitors.items[--inquiry->visitors.count]
                            : corpus_nearest(&search->corpus, branch);
}

// 0 if the branch is not to be asked about now.
static float urgency_of(Search *search, const Branch *branch) {
    if (branch->covered == SIDE_BOTH || !corpus_nearest(&search->corpus, branch)) return 0;
    const Inquiry *inquiry = inquiry_of(&search->solving, branch);
    if (inquiry->next > search->work) return 0;
    return (0.2f + energy_promise(search, branch)) / (float)(WORK_PER_PROBLEM + inquiry->work);
}

static const Branch *choose_branch(Search *search) {
    const Branch *best = NULL;
    float most = 0;
    FOR_EACH (branch, &search->sandbox->vm->feedback.branches) {
        float urgency = urgency_of(search, *branch);
        if (urgency <= most) continue;
        most = urgency;
        best = *branch;
    }
    return best;
}

// In the replayer, so that the search's own sandbox can run the answers while the trace is still in use.
static void trace_sequence(Search *search, Sequence sequence) {
    Runner *runner = &search->triage.replayer->runner;
    Trace *trace = &search->solving.trace;
    // Deployments are long, and seldom what matters.
    size_t known = search_has_deployment_choices(search) && one_in(search, 4) ? 0 : deployment_count(search);
    if (!trace->steps) known = 0; // but the first shows what the hashes in storage are hashes of
    size_t done = runner_restart(runner, (Sequence){sequence.items, known});
    uint64_t steps = trace->steps;
    trace_start(trace, runner->sandbox);
    for (; done < sequence.count; done++) runner_push(runner, &sequence.items[done]);
    trace_stop(trace);
    search->work += (trace->steps - steps) / TRACE_STEPS_PER_WORK;
}

// The branch's last run, or now and then another. The trace knows it only by its pc, which other contexts share.
static const Event *event_of(Search *search, const Branch *branch) {
    const Event *chosen = NULL;
    size_t seen = 0;
    bool is_first_try = !inquiry_of(&search->solving, branch)->count;
    Events events = trace_events(&search->solving.trace);
    FOR_EACH (event, &events) {
        if (event->kind != EVENT_BRANCH || event->pc != branch->pc || event->family != branch->family) continue;
        uint8_t side = word_is_zero(event->value->value) ? SIDE_FALL : SIDE_JUMP;
        if (side == branch->covered && (is_first_try || one_in(search, ++seen))) chosen = event;
    }
    return chosen;
}

static void ask(Search *search, Sequence sequence, const Branch *branch) {
    Solving *solving = &search->solving;
    const Event *goal = event_of(search, branch);
    Inquiry *inquiry = inquiry_of(solving, branch);
    Solution solution = {.answer = ANSWER_NO_INPUT};
    if (goal) {
        uint64_t effort = MIN((uint64_t)FIRST_EFFORT << MIN(inquiry->too_hard, 8),
                              search->subject->rules.shares_calls_evenly ? FIRST_EFFORT : MOST_EFFORT);
        Problem problem = {&solving->trace, sequence, goal, effort, random_next(&search->random)};
        solution = solver_solve(solving->solver, &problem, &search->scratch);
    }
    uint64_t work = WORK_PER_PROBLEM + solution.effort * WORK_PER_EFFORT;
    search->work += work;
    search->results.effort.answers[solution.answer]++;
    inquiry->too_hard += solution.answer == ANSWER_TOO_HARD;
    inquiry->count++;
    inquiry->work += work + WORK_PER_PROBLEM * (uint64_t)inquiry->count;
    inquiry->next = search->work + (inquiry->visitors.count ? 0 : FIRST_WAIT * (uint64_t)inquiry->count);
    Sequence solved = solution.sequence;
    if (solution.answer == ANSWER_SOLVED)
        operands_run_repairing(search, &(Draft){solved.items, solved.count, solved.count, 0});
}

void solving_step(Search *search) {
    Solving *solving = &search->solving;
    uint64_t start = search->work, covered = search->branches_covered;
    const Branch *branch = choose_branch(search);
    search->work += search->sandbox->vm->feedback.branches.count / 16;
    if (branch) {
        const CorpusEntry *entry = choose_entry(search, branch);
        execute_afresh(search, sequence_before_last(entry->sequence));
        search->lead = (Lead){entry->method, true};
        Sequence sequence = entry->sequence;
        if (!solving->solver) solving->solver = solver_new();
        trace_sequence(search, sequence);
        if (!*search->options.stop) ask(search, sequence, branch);
    } else {
        solving->idle_until = search->work + FIRST_WAIT / 4;
    }
    solving->work += search->work - start;
    if (search->branches_covered > covered) solving->work_at_last_news = solving->work;
}
