#include "testing/invariants.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "sandbox/print/call_trace.h"
#include "sandbox/transact.h"
#include "search/search.h"

typedef struct Campaign {
    Batch *batch;
    VECTOR(Finding *) findings;
    atomic_bool is_over;
} Campaign;

// A call that fails where none may, fails every invariant, since forge would meet it in the run of each.
static bool breaks(const Finding *finding, const TestCase *test) {
    return finding->function->role != ROLE_PROPERTY || finding->function->abi == test->function;
}

// Its own is preferred.
static const Finding *finding_against(const Campaign *campaign, const TestCase *test) {
    const Finding *found = NULL;
    FOR_EACH (finding, &campaign->findings)
        if (breaks(*finding, test) && (!found || (*finding)->function->role == ROLE_PROPERTY)) found = *finding;
    return found;
}

static void take_finding(void *context, Finding *finding) {
    Campaign *campaign = context;
    vector_push(&campaign->findings, finding);
    bool all_fail = true;
    FOR_EACH (test, &campaign->batch->tests) all_fail &= finding_against(campaign, *test) != NULL;
    campaign->is_over = all_fail;
}

// Lists the calls, and traces the one that fails.
static void fail(TestCase *test, Sandbox *sandbox, const Finding *finding) {
    bool names_it = string_starts_with(finding->message, test->name);
    test_end(test, TEST_FAILED, "%s%s", names_it ? "it" : "", finding->message + names_it * strlen(test->name));
    for (size_t i = 0; i < finding->steps.count; i++)
        text_printf(&test->details, "%zu. %s\n", i + 1, finding->steps.items[i]);
    sandbox_reset(sandbox);
    bool is_by_check = finding->function->role == ROLE_PROPERTY;
    FOR_EACH (call, &finding->sequence) {
        if (is_by_check || call != vector_last(&finding->sequence))
            sandbox_run(sandbox, call);
        else
            test_trace(test, sandbox, call);
    }
    if (!is_by_check) return;
    CallTrace *trace = call_trace_start(sandbox);
    sandbox_check(sandbox, *sandbox->catalog.harnesses.items, test->function->prefix);
    call_trace_finish(trace, &test->details);
}

static bool skips_at_first(Sandbox *sandbox, const TestCase *test) {
    sandbox_reset(sandbox);
    sandbox_check(sandbox, *sandbox->catalog.harnesses.items, test->function->prefix);
    return sandbox->latest->cheats.is_skipped;
}

static void judge(const Campaign *campaign, Search *search, TestCase *test, const Error *fault) {
    Sandbox *sandbox = search_sandbox(search);
    const Subject *subject = sandbox->subject;
    const SearchResults *results = search_results(search);
    const Function *function = subject_find_function(subject, subject->contract, test->name);
    const Trials *trials = &results->trials[function->id];
    const Finding *finding = finding_against(campaign, test);
    test->runs = results->calls;
    if (trials->is_skipped && skips_at_first(sandbox, test))
        test_end(test, TEST_SKIPPED, "%s", "");
    else if (finding)
        fail(test, sandbox, finding);
    else if (trials->is_skipped)
        test_end(test, TEST_FAILED, "vm.skip() can only skip an invariant before the first call");
    else if (fault->text.length)
        test_end(test, TEST_FAILED, "%s", error_message(fault));
    else if (results->unknown_cheatcode)
        test_end(test, TEST_UNDECIDED, "%s", results->unknown_cheatcode);
    else if (results->calls && results->discards == results->calls)
        test_end(test, TEST_FAILED, "vm.assume() rejected every call");
    else if (results->discards * subject->rules.depth >
             (results->calls - results->discards) * subject->rules.reject_limit)
        test_end(test, TEST_FAILED, "vm.assume() rejected more than %" PRIu64 " calls in the average run",
                 subject->rules.reject_limit);
    else if (function->role == ROLE_PROPERTY && trials->verdicts <= trials->dropped + trials->too_costly)
        test_end(test, TEST_UNDECIDED, "most of its checks could not be run to their end");
    else
        test_end(test, TEST_PASSED, "%s", "");
}

void invariants_run(Batch *batch, const Subject *subject, uint64_t seed) {
    const Rules *rules = &subject->rules;
    Campaign campaign = {.batch = batch};
    SearchOptions options = {.seed = hash_mix(seed, hash_string(subject->contract->name)),
                             .call_limit = rules->call_limit ?: UINT64_MAX,
                             .spare_calls = rules->reject_limit,
                             .stop = &campaign.is_over,
                             .kinds.has = {[BUG_PROPERTY] = true, [BUG_ASSERTION] = true},
                             .disabled = OFF_BY_DEFAULT | 1u << USE_SOLVER,
                             .on_finding = take_finding,
                             .context = &campaign};
    Error error = {0};
    Search *search = search_new(subject, &options, &error);
    double deadline = rules->timeout ? clock_seconds() + rules->timeout : INFINITY;
    if (search && search_start(search, &error))
        while (search_step(search) && clock_seconds() < deadline) continue;
    campaign.is_over = false; // or it would cut the traces short
    FOR_EACH (test, &batch->tests) {
        if (search)
            judge(&campaign, search, *test, &error);
        else
            test_end_in_set_up(*test, subject, &error);
    }
    FOR_EACH (finding, &campaign.findings) finding_free(*finding);
    vector_free(&campaign.findings);
    search_free(search);
    error_free(&error);
}
