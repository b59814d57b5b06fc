// The worker threads of one subject. Each has a search of its own; they meet only in the exchange and the mailbox.
#pragma once

#include "search/exchange.h"
#include "search/search.h"

typedef struct Workers Workers;

typedef struct Worker {
    Workers *workers;
    pthread_t thread;
    SearchOptions options;
    Search *search; // for others to look at only after workers_join(); null if it could not be set up
    Error error;    // why it could not search; empty if it could
    bool is_running;

    // Under the workers' lock.
    uint64_t calls;
    Tally *tallies; // by function id; only their calls and reverts
} Worker;

typedef VECTOR(Finding *) NewFindings;

struct Workers {
    const Subject *subject;
    Exchange exchange;
    size_t stored_count; // the exchange's first so many were there before the workers
    atomic_bool stop;
    VECTOR(Worker) threads;

    // The mailbox.
    pthread_mutex_t lock;
    double began, ended; // when the first worker was set up, and when the last one stopped; else 0
    size_t working;
    NewFindings findings; // their seconds count from `began`
    Coverage coverage;
    CoverageCounts counts; // of that, while `is_counted`
    bool is_counted;
    Kinds *found; // above `info`, by the id of the entry function

    // Between the workers and a model's thread (adviser.h). The first two are under the lock.
    const Sequence *deployments; // of the first worker to start; null until then
    VECTOR(Advice) advice;       // only grows
    atomic_size_t advice_count;  // so that looking for news takes no lock
    atomic_bool is_advised;      // more may come
    bool only_takes_advice;      // the workers do not search by themselves
    Arena arena;
};

// What the mailbox held at one moment.
typedef struct WorkerNews {
    bool is_done;
    double seconds; // of fuzzing
    uint64_t calls;
    NewFindings findings; // handed over
} WorkerNews;

void workers_init(Workers *workers, const Subject *subject);
void workers_free(Workers *workers);

// Starts the workers, which divide the options' calls among them and each derive a seed from its seed.
MUST_USE bool workers_start(Workers *workers, size_t count, SearchOptions options, Error *error);

// Hands advice over to every worker. Any thread may call it.
void workers_advise(Workers *workers, Advice advice);

// Hands a proven finding over to the mailbox. Any thread may call it.
void workers_post_finding(Workers *workers, Finding *finding);

WorkerNews workers_collect(Workers *workers);

// Adds the calls and reverts that the workers last posted to the tallies, by function id.
void workers_count_calls(Workers *workers, Tally *tallies);

// Of fuzzing, so far.
double workers_seconds(Workers *workers);

// Over all contracts, as the workers last posted it.
CoverageCounts workers_coverage(Workers *workers);

// Merges that into other coverage.
void workers_add_coverage(Workers *workers, Coverage *coverage);

// Stops the workers and waits for them.
void workers_join(Workers *workers);
