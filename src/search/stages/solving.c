#include "search/stages/solving.h"

#include "sandbox/transact.h"
#include "search/execute.h"
#include "search/stages/aiming.h"
#include "search/stages/deploy.h"
#include "solver/goals.h"

enum {
    SHARE = 3,        // one part in this many of the work, at most
    LEAST_SHARE = 24, // which it falls to, a part at a time, while it finds nothing
    WORK_PER_DOUBT = 300000,
    SUITE_RARITY = 4,
    FIRST_EFFORT = 100000, // in Z3's units; it doubles each time that a branch proves too hard
    MOST_EFFORT = 1600000,
    Z3_CREDIT = 400000, // in work
    Z3_LEAST_SHARE = 48,
    BRANCHES_PER_PLACE = 256, // on the shortlist
    PURSUIT_WORK = 400000,    // after which an answer is not followed further
    WRITER_TRIES = 32,
    TRACED_WORK = 1000, // of the calls that are traced, on the fast tier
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

void solving_prune(Solving *solving) {
    FOR_EACH (inquiry, &solving->inquiries) {
        size_t kept = 0;
        FOR_EACH (visitor, &inquiry->visitors)
            if ((*visitor)->is_lasting) inquiry->visitors.items[kept++] = *visitor;
        inquiry->visitors.count = kept;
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
    if (branch->covered == SIDE_BOTH || branch->is_flag || !corpus_nearest(&ex->corpus, branch)) return 0;
    const Inquiry *inquiry = inquiry_of(solving, branch);
    if (inquiry->next > ex->work) return 0;
    return (0.2f + energy_promise(&ex->energy, &ex->survey, branch, ex->branches_covered)) /
           (float)(WORK_PER_PROBLEM + inquiry->work);
}

// Ranking all branches of a large project costs more than asking about one, so it is done for several at a time.
static void rank_branches(Solving *solving) {
    Executor *ex = solving->executor;
    Shortlist *list = &solving->shortlist;
    size_t room = MIN(1 + ex->sandbox->vm->feedback.branches.count / BRANCHES_PER_PLACE, SHORTLIST_LIMIT);
    float urgencies[SHORTLIST_LIMIT] = {0};
    FOR_EACH (branch, &ex->sandbox->vm->feedback.branches) {
        float urgency = urgency_of(solving, *branch);
        if (urgency <= urgencies[room - 1]) continue;
        list->count += list->count < room;
        size_t place = list->count - 1;
        for (; place && urgencies[place - 1] < urgency; place--) {
            urgencies[place] = urgencies[place - 1];
            list->items[place] = list->items[place - 1];
        }
        urgencies[place] = urgency;
        list->items[place] = *branch;
    }
    ex->work += ex->sandbox->vm->feedback.branches.count / 8;
}

static const Branch *choose_branch(Solving *solving) {
    Shortlist *list = &solving->shortlist;
    while (list->next < list->count && !urgency_of(solving, list->items[list->next])) list->next++;
    if (list->next == list->count) {
        list->count = list->next = 0;
        rank_branches(solving);
    }
    return list->count ? list->items[list->next++] : NULL;
}

// Hashes that were not made in a trace: those of the code's strings, and those that the Vm still remembers.
static void learn_preimages(Solving *solving, const Vm *vm) {
    Preimages *preimages = &solving->trace.preimages;
    for (size_t i = 0; i < KECCAK_PAIRS; i++) {
        const KeccakPair *pair = &vm->memo.pairs[i];
        if (!word_is_zero(pair->hash))
            preimages_add(preimages, pair->hash, (Bytes){(const uint8_t *)pair->input, sizeof pair->input});
    }
    FOR_EACH (literal, &solving->executor->gen->dictionary.literals.texts.list)
        preimages_add(preimages, literal->hash, literal->input);
}

// Where calls are costly, the first ones of a long sequence would use up the trace's room before the one that matters.
static size_t skip_early_calls(Executor *ex, Runner *runner, Sequence sequence) {
    size_t first = sequence.count, fixed = deployment_count(ex->gen);
    for (uint64_t work = 0; first > fixed && work < TRACED_WORK; first--) {
        const CallStats *stats = call_stats_of(ex->gen, &sequence.items[first - 1]);
        work += stats->work / MAX(stats->calls, 1);
    }
    if (first == fixed) return runner->calls.count;
    runner->sandbox->vm->stepping = true; // so that the replayer keeps no translations
    while (runner->calls.count < first) runner_push(runner, &sequence.items[runner->calls.count]);
    runner->sandbox->vm->stepping = false;
    ex->work += (first - fixed) * ex->gen->usual_work;
    return first;
}

// In the replayer, so that the search's own sandbox can run the answers. If the last call does not come to the branch,
// the properties are checked until one does. Returns how many were.
static uint32_t trace_sequence(Solving *solving, Sequence sequence, const Branch *branch, bool may_check) {
    Executor *ex = solving->executor;
    Runner *runner = &ex->triage.replayer->runner;
    Trace *trace = &solving->trace;
    // Deployments are long, and seldom what matters.
    size_t known = deploy_has_choices(ex) && one_in(ex->gen, 4) ? 0 : deployment_count(ex->gen);
    if (!trace->steps) known = 0; // but the first shows what the hashes in storage are hashes of
    runner_restart(runner, (Sequence){sequence.items, known});
    size_t done = skip_early_calls(ex, runner, sequence);
    uint64_t steps = trace->steps;
    if (!steps) learn_preimages(solving, runner->sandbox->vm);
    trace->watched = branch;
    trace_start(trace, runner->sandbox);
    for (; done < sequence.count; done++) runner_push(runner, &sequence.items[done]);
    uint32_t last = trace->transaction;
    FOR_EACH (property, &runner->sandbox->catalog.properties)
        if (may_check && !goals_last_run(trace, branch))
            sandbox_check(runner->sandbox, property->address, property->function->abi->prefix);
    trace_stop(trace);
    ex->work += (trace->steps - steps) / TRACE_STEPS_PER_WORK;
    return trace->transaction - last;
}

// Z3 has some credit to start with, and earns more with each answer that covers a branch.
static bool affords_z3(const Solving *solving) {
    const Executor *ex = solving->executor;
    uint64_t rarity = ex->subject->rules.shares_calls_evenly ? SUITE_RARITY * Z3_LEAST_SHARE : Z3_LEAST_SHARE;
    return solving->z3_work < Z3_CREDIT * (1 + solving->z3_news) + ex->work / rarity;
}

static Solution ask(Solving *solving, Problem problem, Inquiry *inquiry) {
    Executor *ex = solving->executor;
    problem.effort = MIN((uint64_t)FIRST_EFFORT << MIN(inquiry->too_hard, 8),
                         ex->subject->rules.shares_calls_evenly ? FIRST_EFFORT : MOST_EFFORT);
    problem.seed = random_next(&ex->gen->random);
    problem.skips_z3 = !affords_z3(solving);
    Solution solution = solver_solve(solving->solver, &problem, &ex->gen->scratch);
    ex->work += solution.effort * WORK_PER_EFFORT;
    solving->z3_work += solution.z3_effort * WORK_PER_EFFORT;
    inquiry->too_hard += solution.answer == ANSWER_TOO_HARD && !problem.skips_z3;
    inquiry->is_keyed |= solution.is_keyed;
    return solution;
}

// Runs a copy, since repairs would take it off the path that the next trace is to follow.
static void run(Solving *solving, const Solution *solution) {
    Executor *ex = solving->executor;
    uint64_t covered = ex->branches_covered;
    size_t count = solution->sequence.count;
    aiming_run_repairing(ex, &(Draft){ARENA_COPY_ITEMS(&ex->gen->scratch, solution->sequence), count, count, 0});
    solving->z3_news += solution->is_by_z3 && ex->branches_covered > covered;
}

// An answer may only get nearer: it passes one more turn of a loop, or a new length or key leads to another check that
// fails. So it is traced in its turn, until the branch is covered or nothing new stands in the way.
static void pursue(Solving *solving, Sequence sequence, const Branch *branch) {
    Executor *ex = solving->executor;
    Pursuit pursuit = {branch, &ex->gen->random, .is_first_try = !inquiry_of(solving, branch)->count};
    uint64_t end = ex->work + PURSUIT_WORK;
    for (bool is_first = true, may_check = true; ex->work < end && !executor_is_done(ex); is_first = false) {
        Problem problem = {&solving->trace, sequence, .checks = trace_sequence(solving, sequence, branch, may_check)};
        may_check = problem.checks;
        ex->work += WORK_PER_PROBLEM;
        Solution solution = {.answer = ANSWER_NO_INPUT};
        Goals goals = goals_choose(&pursuit, &solving->trace);
        FOR_EACH (goal, &goals) {
            if (solution.answer == ANSWER_SOLVED || *ex->options.stop) break;
            problem.goal = *goal;
            solution = ask(solving, problem, inquiry_of(solving, branch));
        }
        if (is_first || goals.count) ex->results.effort.answers[solution.answer]++;
        if (solution.answer != ANSWER_SOLVED) return;
        run(solving, &solution);
        if (branch->covered == SIDE_BOTH) return;
        sequence = solution.sequence;
    }
}

// An entry has only the calls that its last one depends on, so none that stores under another key. This puts in those
// of an entry that writes what the last call's function reads.
static Sequence with_a_writer(Executor *ex, Sequence sequence) {
    const Profile *profiles = ex->survey.profiles;
    size_t fixed = deployment_count(ex->gen), before = sequence.count - 1;
    for (int i = 0; i < WRITER_TRIES && sequence.count > fixed; i++) {
        Sequence writer = RANDOM_ITEM(&ex->gen->random, &ex->corpus.queue)->rest;
        size_t added = writer.count;
        if (!added || sequence.count + added > fixed + ex->subject->rules.depth ||
            !footprints_meet(&profiles[vector_last(&writer)->function->id].writes,
                             &profiles[sequence.items[before].function->id].reads))
            continue;
        Call *calls = ARENA_ARRAY(&ex->gen->scratch, Call, sequence.count + added);
        memcpy(calls, sequence.items, before * sizeof(Call));
        memcpy(calls + before, writer.items, added * sizeof(Call));
        calls[before + added] = sequence.items[before];
        return (Sequence){calls, sequence.count + added};
    }
    return sequence;
}

static void inquire(Solving *solving, const Branch *branch) {
    Executor *ex = solving->executor;
    const CorpusEntry *entry = choose_entry(solving, branch);
    execute_afresh(ex, entry->rest.count ? entry->opening->calls : sequence_before_last(entry->opening->calls));
    Sequence sequence = corpus_sequence(&ex->gen->scratch, entry);
    ex->lead = (Lead){entry->method, true};
    if (!solving->solver) solving->solver = solver_new();
    uint64_t start = ex->work;
    Inquiry *inquiry = inquiry_of(solving, branch);
    pursue(solving, inquiry->is_keyed && !one_in(ex->gen, 4) ? with_a_writer(ex, sequence) : sequence, branch);
    inquiry->count++;
    inquiry->work += ex->work - start + WORK_PER_PROBLEM * (uint64_t)inquiry->count;
    inquiry->next = ex->work + (inquiry->visitors.count ? 0 : FIRST_WAIT * (uint64_t)inquiry->count);
}

void solving_step(Solving *solving) {
    Executor *ex = solving->executor;
    uint64_t start = ex->work, covered = ex->branches_covered;
    const Branch *branch = choose_branch(solving);
    if (branch)
        inquire(solving, branch);
    else
        solving->idle_until = ex->work + FIRST_WAIT / 4;
    trace_release(&solving->trace);
    solving->work += ex->work - start;
    if (ex->branches_covered > covered) solving->work_at_last_news = solving->work;
}
