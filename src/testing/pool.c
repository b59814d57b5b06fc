#include "testing/pool.h"

#include "base/clock.h"
#include "base/thread.h"
#include "sandbox/setup/genesis.h"
#include "testing/invariants.h"
#include "testing/stateless.h"

typedef struct Pool {
    TestPlan *plan;
    const Project *project;
    const PoolOptions *options;

    pthread_mutex_t lock;
    size_t *taken;      // by batch: its first so many tests
    size_t *unfinished; // by contract
    size_t told;        // the first so many contracts
    bool has_failure;
} Pool;

static void settle(TestedContract *tested) {
    const TestCase *set_up = NULL;
    FOR_EACH (test, &tested->tests)
        if (test->failed_step && !set_up) set_up = test;
    size_t kept = 0;
    FOR_EACH (test, &tested->tests) {
        if (set_up ? test == set_up : test->has_ended)
            tested->tests.items[kept++] = *test;
        else
            test_free(test);
    }
    tested->tests.count = kept;
    if (!set_up) return;
    tested->tests.items->name = tested->tests.items->failed_step;
    tested->tests.items->type = TEST_PLAIN;
}

static void tell_next(Pool *pool) {
    TestedContract *tested = &pool->plan->contracts.items[pool->told++];
    settle(tested);
    if (pool->options->on_contract && tested->tests.count) pool->options->on_contract(tested);
}

static size_t index_of_contract(const TestPlan *plan, const Batch *batch) {
    size_t index = 0;
    while (plan->contracts.items[index].contract != batch->suite.contract) index++;
    return index;
}

static void finish(Pool *pool, const Batch *batch, TestCase *const *tests, size_t count, double began) {
    double seconds = (clock_seconds() - began) / (double)count;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < count; i++) {
        tests[i]->seconds = seconds;
        pool->has_failure |= tests[i]->status == TEST_FAILED;
    }
    pool->unfinished[index_of_contract(pool->plan, batch)] -= count;
    while (pool->told < pool->plan->contracts.count && !pool->unfinished[pool->told]) tell_next(pool);
    pthread_mutex_unlock(&pool->lock);
}

static size_t *taken_of(const Pool *pool, const Batch *batch) {
    return &pool->taken[batch - pool->plan->batches.items];
}

// Under the lock. Invariants come first, since they cannot be shared out.
static Batch *choose_batch(const Pool *pool) {
    Batch *best = NULL;
    size_t best_score = 1; // for one test, another set-up is not worth while
    FOR_EACH (batch, &pool->plan->batches) {
        size_t taken = *taken_of(pool, batch);
        size_t score = taken ? batch->tests.count - taken : SIZE_MAX - batch->suite.rules.is_stateless;
        if (score <= best_score) continue;
        best = batch;
        best_score = score;
    }
    return best;
}

// Takes the next test of the batch, or all of them if they are invariants. With none, it chooses a batch first.
static TestCase *const *take(Pool *pool, Batch **batch) {
    pthread_mutex_lock(&pool->lock);
    if (!*batch) *batch = choose_batch(pool);
    TestCase *const *test = NULL;
    if (*batch && *taken_of(pool, *batch) < (*batch)->tests.count &&
        !(pool->has_failure && pool->options->fails_fast)) {
        test = &(*batch)->tests.items[*taken_of(pool, *batch)];
        *taken_of(pool, *batch) += (*batch)->suite.rules.is_stateless ? 1 : (*batch)->tests.count;
    }
    pthread_mutex_unlock(&pool->lock);
    return test;
}

static void run_batch(Pool *pool, Batch *batch, TestCase *const *next) {
    const Rules *rules = &batch->suite.rules;
    Error error = {0};
    Subject *subject = rules->unsupported.count ? NULL : subject_of_suite(pool->project, &batch->suite, &error);
    if (rules->unsupported.count) error_format(&error, "%s", *rules->unsupported.items);
    Tester tester = {.seed = pool->options->seed, .traces_passes = pool->options->traces_passes};
    if (subject && rules->is_stateless) tester.sandbox = sandbox_new(subject, &error);
    for (size_t count = rules->is_stateless ? 1 : batch->tests.count; next; next = take(pool, &batch)) {
        double began = clock_seconds();
        if (!subject)
            for (size_t i = 0; i < count; i++) test_end(next[i], TEST_UNDECIDED, "%s", error_message(&error));
        else if (!rules->is_stateless)
            invariants_run(batch, subject, pool->options->seed);
        else if (tester.sandbox)
            tester_run(&tester, *next);
        else
            test_end_in_set_up(*next, subject, &error);
        finish(pool, batch, next, count, began);
    }
    drawer_free(&tester.drawer);
    sandbox_free(tester.sandbox);
    subject_free(subject);
    error_free(&error);
}

static void *work(void *context) {
    for (;;) {
        Batch *batch = NULL;
        TestCase *const *first = take(context, &batch);
        if (!first) return NULL;
        run_batch(context, batch, first);
    }
}

bool pool_run(TestPlan *plan, const Project *project, const PoolOptions *options, Error *error) {
    Pool pool = {plan, project, options, .lock = PTHREAD_MUTEX_INITIALIZER};
    pool.taken = ARENA_ARRAY(&plan->arena, size_t, plan->batches.count);
    pool.unfinished = ARENA_ARRAY(&plan->arena, size_t, plan->contracts.count);
    FOR_EACH (batch, &plan->batches) pool.unfinished[index_of_contract(plan, batch)] += batch->tests.count;
    pthread_t *threads = ARENA_ARRAY(&plan->arena, pthread_t, options->jobs);
    size_t started = 0;
    while (started < options->jobs && thread_start(&threads[started], VM_THREAD_STACK_SIZE, work, &pool, error))
        started++;
    for (size_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
    while (pool.told < plan->contracts.count) tell_next(&pool);
    return started == options->jobs;
}
