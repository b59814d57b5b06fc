#include "campaign/supervise.h"

#include <math.h>
#include <signal.h>

#include "base/platform.h"
#include "base/thread.h"
#include "campaign/adviser.h"
#include "campaign/cluster/cluster_sync.h"
#include "campaign/regression.h"
#include "campaign/tested.h"
#include "campaign/workers.h"
#include "report/live.h"
#include "report/terminal.h"
#include "store/corpus_file.h"
#include "store/finding_file.h"
#include "store/peer_corpus.h"

// In seconds.
static const double TICK = 0.02, SAVING_PERIOD = 15;
static const double RELEASE_PERIOD = 2;  // traces, queries and proofs each leave holes of their own in the heap
static const double MOMENT_GROWTH = 1.1; // most coverage comes early, so the timeline thins out
static const double SETTLING_TIME = 0.3; // a better witness often follows the first

// Many new sequences are saved sooner, so that little is left to do when the time is up.
static const double HASTY_SAVING_PERIOD = 0.5;
enum { MANY_SEQUENCES = 256 };

enum { BLOCKED_EFFORT = 8 }; // against that for a summary

typedef struct Supervisor {
    Checklist *checklist;
    Statistics *statistics;
    Findings *findings;
    Attempt *attempt;
    const CampaignOptions *options;
    Budget budget;
    Model *model;
    Cluster *cluster;
    Workers workers;
    Adviser adviser;
    ClusterSync cluster_sync;
    CorpusFile corpus;
    WorkerNews news;
    LiveView view;
    double next_moment, released_at, saved_at;
    size_t saved_count; // of the exchange's sequences
} Supervisor;

static bool take_news(Supervisor *s, Error *error) {
    s->news = workers_collect(&s->workers);
    bool saved = true;
    FOR_EACH (finding, &s->news.findings) {
        (*finding)->seconds += s->statistics->seconds;
        ReportedFinding *reported = findings_add(s->findings, *finding);
        if (!reported) continue;
        saved &= finding_file_save(s->findings, reported, error);
        if (reported->finding->subject == s->workers.subject)
            cluster_sync_share_finding(&s->cluster_sync, reported->finding);
    }
    vector_free(&s->news.findings);
    return saved;
}

static bool tick(Supervisor *s, Error *error) {
    if (!take_news(s, error)) return false;
    double seconds = s->news.seconds;
    if (options_announce(s->options))
        terminal_show_findings(s->findings, SEVERITY_MEDIUM, s->statistics->seconds + seconds - SETTLING_TIME);
    if (live_is_due(&s->view, seconds)) workers_add_coverage(&s->workers, &s->statistics->coverage);
    live_update(&s->view, seconds, s->news.calls, workers_coverage(&s->workers));
    if (s->news.calls && seconds >= s->next_moment) {
        s->next_moment = seconds * MOMENT_GROWTH + TICK;
        workers_add_coverage(&s->workers, &s->statistics->coverage);
        statistics_add_moment(s->statistics, s->statistics->seconds + seconds);
    }
    if (seconds >= s->released_at + RELEASE_PERIOD) {
        s->released_at = seconds;
        platform_release_memory();
    }
    size_t count = s->workers.exchange.count;
    if (seconds >= s->budget.seconds ||
        seconds < s->saved_at + (count - s->saved_count < MANY_SEQUENCES ? SAVING_PERIOD : HASTY_SAVING_PERIOD))
        return true;
    s->saved_at = seconds;
    s->saved_count = count;
    return corpus_file_save(&s->corpus, &s->workers.exchange, error);
}

static bool take_signal(const sigset_t *signals) {
    sigset_t pending;
    int taken;
    sigpending(&pending);
    return (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM)) && sigwait(signals, &taken) == 0;
}

static Ending watch_over(Supervisor *s, const sigset_t *signals, Error *error) {
    while (tick(s, error)) {
        double left = s->budget.awaits_harness && s->adviser.is_writing ? TICK : s->budget.seconds - s->news.seconds;
        if (s->options->stops_on_finding && findings_count_at_least(s->findings, s->findings->fail_on))
            return ENDED_BY_FINDING;
        if (s->news.is_done || left <= 0) return ENDED_IN_FULL;
        thread_wait(MIN(left, TICK), NULL);
        if (take_signal(signals)) return ENDED_BY_SIGNAL;
    }
    return ENDED_BY_FAULT;
}

static bool was_tested(const Supervisor *s, const Tally *tallies, Error *error) {
    const Subject *subject = s->workers.subject;
    bool has_findings = tested_by_findings(s->findings, subject);
    Chain *chain = s->statistics->chain;
    if (!has_findings && chain && chain_outage(chain) > s->news.seconds / 2)
        return FAIL(error, "%s was not tested, since for most of the run %s", subject->name, chain_fault(chain));

    Testing testing = {.attempt = s->attempt,
                       .tallies = tallies,
                       .why_idle = s->workers.only_takes_advice ? "the model proposed no call that could be made"
                                                                : "the run ended before its first call",
                       .findings = s->findings};
    const char *fault = NULL;
    bool has_searched = false;
    FOR_EACH (worker, &s->workers.threads) {
        if (worker->error.text.length) fault = error_message(&worker->error);
        has_searched |= !worker->error.text.length;
        if (worker->search) vector_push(&testing.searches, search_results(worker->search));
    }
    bool tested = has_searched ? tested_account(s->checklist, &testing, error) : FAIL(error, "%s", fault);
    vector_free(&testing.searches);
    return tested;
}

typedef struct Examination {
    Supervisor *supervisor;
    Ended ended;
} Examination;

static void *examine(void *context) {
    Examination *e = context;
    Supervisor *s = e->supervisor;
    blocked_add(&s->statistics->blocked, &e->ended, s->options->shows_blocked ? BLOCKED_EFFORT : 1);
    return NULL;
}

// Adds what the workers did to the statistics, with what blocked them, and gives their tallies together.
static Tally *gather(Supervisor *s, Arena *arena, Error *error) {
    const Subject *subject = s->workers.subject;
    Search **searches = ARENA_ARRAY(arena, Search *, s->workers.threads.count);
    Ended ended = {searches, 0, &s->statistics->coverage, ARENA_ARRAY(arena, Tally, subject->functions.count)};
    FOR_EACH (worker, &s->workers.threads) {
        if (!worker->search) continue;
        const SearchResults *results = search_results(worker->search);
        statistics_add_results(s->statistics, subject, results);
        FOR_EACH (function, &subject->functions)
            tally_add(&ended.tallies[function->id], &results->tallies[function->id], arena);
        if (!worker->error.text.length) searches[ended.count++] = worker->search;
    }
    if (ended.count && !s->attempt->is_stopped &&
        !thread_run(VM_THREAD_STACK_SIZE, examine, &(Examination){s, ended}, error))
        return NULL;
    statistics_add_tallies(s->statistics, subject, ended.tallies);
    bool *checks = ARENA_ARRAY(&s->checklist->arena, bool, subject->functions.count);
    FOR_EACH (function, &subject->functions)
        checks[function->id] = ended.tallies[function->id].is_check && function->role == ROLE_PROPERTY;
    s->attempt->checks = checks;
    return ended.tallies;
}

static Ending wind_up(Supervisor *s, Ending ending, Error *error) {
    Error later = {0}, *first = ending == ENDED_BY_FAULT ? &later : error;
    bool saved = take_news(s, first);
    saved &= corpus_file_save(&s->corpus, &s->workers.exchange, first);
    s->statistics->seconds += s->attempt->seconds = s->news.seconds;
    s->attempt->is_stopped = ending == ENDED_BY_FINDING;
    s->attempt->is_cut_short = ending == ENDED_BY_SIGNAL;
    workers_add_coverage(&s->workers, &s->statistics->coverage);
    statistics_add_moment(s->statistics, s->statistics->seconds);
    Arena arena = {0};
    const Tally *tallies = gather(s, &arena, first);
    if (!saved || !tallies)
        ending = ENDED_BY_FAULT;
    else if (ending != ENDED_BY_FAULT && ending != ENDED_BY_FINDING && !was_tested(s, tallies, error))
        ending = ending == ENDED_BY_SIGNAL ? ENDED_BY_FAULT : ENDED_UNTESTED;
    arena_free(&arena);
    error_free(&later);
    return ending;
}

static Ending run_workers(Supervisor *s, Error *error) {
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    SearchOptions search = {.seed = s->statistics->seed,
                            .call_limit = s->budget.calls,
                            .spare_calls = s->budget.spare_calls,
                            .kinds = s->attempt->kinds,
                            .disabled = s->options->disabled,
                            .heeds_distance = s->options->shows_blocked};
    s->workers.only_takes_advice = s->options->only_takes_advice;
    Chains *chains = s->checklist->project->chains;
    chains_stop_on(chains, &s->workers.stop);
    bool has_started =
        (!s->cluster ||
         cluster_sync_start(&s->cluster_sync, s->cluster, &s->workers, s->findings, search.kinds, error)) &&
        (!s->model || adviser_start(&s->adviser, &s->workers, s->model, &search, s->options->out, error)) &&
        workers_start(&s->workers, s->options->jobs, search, error);
    Ending ending = has_started ? watch_over(s, &signals, error) : ENDED_BY_FAULT;
    // From here a second Ctrl-C ends the program at once. Every file is written atomically, so that is safe.
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    workers_join(&s->workers);
    adviser_join(&s->adviser, s->checklist);
    cluster_sync_join(&s->cluster_sync);
    chains_stop_on(chains, NULL);
    return wind_up(s, ending, error);
}

Ending supervise(Report *report, Attempt *attempt, Budget budget, Model *model, Cluster *cluster,
                 const CampaignOptions *options, Error *error) {
    const Subject *subject = attempt->subject;
    Supervisor s = {.checklist = &report->checklist,
                    .statistics = &report->statistics,
                    .findings = &report->findings,
                    .attempt = attempt,
                    .options = options,
                    .budget = budget,
                    .model = model,
                    .cluster = cluster,
                    .view = {report, attempt, .time_limit = budget.seconds}};
    workers_init(&s.workers, subject);
    regression_seed(&report->findings, subject, &s.workers.exchange);
    bool loaded = corpus_file_load(&s.corpus, options->out, subject, &s.workers.exchange, error);
    const char *peers = options->import;
    if (loaded && peers) peer_corpus_import(peers, subject, &s.workers.exchange);
    Ending ending = loaded ? run_workers(&s, error) : ENDED_BY_FAULT;
    corpus_file_free(&s.corpus);
    workers_free(&s.workers);
    return ending;
}
