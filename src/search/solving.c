#include "search/solving.h"

#include "search/execute.h"

enum {
    SHARE = 3,             // one part in this many of the work, at most
    FIRST_EFFORT = 400000, // in Z3's units; it doubles each time that a branch proves too hard
    MOST_EFFORT = 1600000,
    WORK_PER_QUERY = 4000, // what Z3 takes before it counts any effort
    EFFORT_PER_WORK = 2,
    STEPS_PER_WORK = 12, // of the trace tier
    FIRST_WAIT = 200000, // in work, before a branch is asked about again; it doubles each time
};

void solving_free(Solving *solving) {
    solver_free(solving->solver);
    trace_free(&solving->trace);
    vector_free(&solving->inquiries);
}

bool solving_is_due(const Search *search) {
    const Solving *solving = &search->solving;
    uint64_t share = search->subject->is_suite ? 4 * SHARE : SHARE;
    return search_uses(search, USE_SOLVER) && search->evolution.is_stalled && search->work >= solving->idle_until &&
           solving->work * share < search->work;
}

static Inquiry *inquiry_of(Solving *solving, const Branch *branch) {
    while (solving->inquiries.count <= branch->index) vector_push(&solving->inquiries, (Inquiry){0});
    return &solving->inquiries.items[branch->index];
}

// 0 if the branch is not to be asked about now.
static float urgency_of(Search *search, const Branch *branch) {
    if (branch->covered == SIDE_BOTH || !corpus_nearest(&search->corpus, branch)) return 0;
    const Inquiry *inquiry = inquiry_of(&search->solving, branch);
    if (inquiry->next > search->work) return 0;
    return (0.2f + energy_promise(search, branch)) / (float)(1 + 4 * inquiry->count * inquiry->count);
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

// In the lab, so that the search's own sandbox can run the answers while the trace is still in use.
static void trace_sequence(Search *search, Sequence sequence) {
    Runner *runner = &search->docket.lab->runner;
    Trace *trace = &search->solving.trace;
    // Deployments are long, and seldom what matters.
    size_t known = search_has_deployment_choices(search) && one_in(search, 4) ? 0 : deployment_count(search);
    if (!trace->steps) known = 0; // but the first shows what the hashes in storage are hashes of
    size_t done = runner_restart(runner, (Sequence){sequence.items, known});
    uint64_t steps = trace->steps;
    trace_start(trace, runner->sandbox);
    for (; done < sequence.count; done++) runner_push(runner, &sequence.items[done]);
    trace_stop(trace);
    search->work += (trace->steps - steps) / STEPS_PER_WORK;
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
    inquiry->next = search->work + ((uint64_t)FIRST_WAIT << MIN(inquiry->count, 24));
    inquiry->count++;
    if (!goal) return;
    Puzzle puzzle = {&solving->trace, sequence, goal,
                     MIN((uint64_t)FIRST_EFFORT << MIN(inquiry->too_hard, 8), MOST_EFFORT)};
    Solution solution = solver_solve(solving->solver, &puzzle, &search->scratch);
    inquiry->too_hard += solution.answer == ANSWER_TOO_HARD;
    search->results.effort.answers[solution.answer]++;
    search->work += solution.effort ? WORK_PER_QUERY + solution.effort / EFFORT_PER_WORK : WORK_PER_QUERY / 20;
    if (solution.answer == ANSWER_SOLVED) execute_sequence(search, solution.sequence);
}

void solving_step(Search *search) {
    Solving *solving = &search->solving;
    uint64_t start = search->work;
    const Branch *branch = choose_branch(search);
    search->work += search->sandbox->vm->feedback.branches.count / 16;
    if (branch) {
        const Entry *entry = corpus_nearest(&search->corpus, branch);
        execute_afresh(search, sequence_before_last(entry->sequence));
        Sequence sequence = entry->sequence;
        if (!solving->solver) solving->solver = solver_new();
        trace_sequence(search, sequence);
        ask(search, sequence, branch);
    } else {
        solving->idle_until = search->work + FIRST_WAIT / 4;
    }
    solving->work += search->work - start;
}
