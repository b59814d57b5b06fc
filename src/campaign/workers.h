// The worker threads of one subject. Each has a search of its own; they meet only in the exchange and the mailbox.
#pragma once

#include "search/exchange.h"
#include "search/search.h"

typedef struct Crew Crew;

typedef struct Worker {
    Crew *crew;
    pthread_t thread;
    SearchOptions options;
    Search *search; // for others to look at only after crew_join(); null if it could not be set up
    Error error;    // why it could not search; empty if it could
    bool is_running;

    // Under the crew's lock.
    uint64_t calls;
    size_t corpus_size;
    Tally *tallies; // by function id; only their calls and reverts
} Worker;

typedef VECTOR(Finding *) Findings;

struct Crew {
    const Subject *subject;
    Exchange exchange;
    atomic_bool stop;
    VECTOR(Worker) workers;

    // The mailbox.
    pthread_mutex_t lock;
    double began, ended; // when the first worker was set up, and when the last one stopped; else 0
    size_t working;
    Findings findings; // their seconds count from `began`
    Coverage coverage;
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
typedef struct CrewNews {
    bool is_done;
    double seconds; // of fuzzing
    uint64_t calls;
    size_t corpus_size;
    Findings findings; // handed over
} CrewNews;

void crew_init(Crew *crew, const Subject *subject);
void crew_free(Crew *crew);

// Starts the workers, which divide the options' calls among them and each derive a seed from its seed.
MUST_USE bool crew_start(Crew *crew, size_t count, SearchOptions options, Error *error);

// Hands advice over to every worker. Any thread may call it.
void crew_advise(Crew *crew, Advice advice);

// Hands a proven finding over to the mailbox. Any thread may call it.
void crew_post_finding(Crew *crew, Finding *finding);

CrewNews crew_collect(Crew *crew);

// Adds the calls and reverts that the workers last posted to the tallies, by function id.
void crew_count_calls(Crew *crew, Tally *tallies);

// Of fuzzing, so far.
double crew_seconds(Crew *crew);

// Over all contracts, as the workers last posted it.
CoverageCounts crew_coverage(Crew *crew);

// Merges that into other coverage.
void crew_add_coverage(Crew *crew, Coverage *coverage);

// Stops the workers and waits for them.
void crew_join(Crew *crew);
