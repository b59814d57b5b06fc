// Counts the EVM instructions that one call of a suite's search takes on average, with the checks that follow it.
//
//     instructions PROJECT SUITE
#include <stdio.h>

#include "base/log.h"
#include "project/load/load.h"
#include "search/search.h"

enum { WARMING_CALLS = 50000, COUNTED_CALLS = 20000 };

typedef struct Counter {
    Observer observer;
    uint64_t instructions;
} Counter;

static void enter(Observer *observer UNUSED, const Frame *frame UNUSED) {
}

static void step(Observer *observer, const Frame *frame UNUSED, const Step *done UNUSED) {
    ((Counter *)observer)->instructions++;
}

static void drop_finding(void *context UNUSED, Finding *finding) {
    finding_free(finding);
}

// The search finds its corpus on the fast tier, and then goes on with it on the stepper.
static double instructions_per_call(Search *search) {
    while (search_results(search)->calls < WARMING_CALLS) search_step(search);
    uint64_t first = search_results(search)->calls;
    Counter counter = {{enter, step, NULL}, 0};
    Vm *vm = search_sandbox(search)->vm;
    vm->stepping = true;
    vm->observer = &counter.observer;
    while (search_results(search)->calls < first + COUNTED_CALLS) search_step(search);
    vm->observer = NULL;
    return (double)counter.instructions / (double)(search_results(search)->calls - first);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    Error error = {0};
    atomic_bool stop = false;
    Project *project = project_load(&(ProjectRequest){.target = argv[1]}, &error);
    const Contract *contract = project ? project_find(project, argv[2], &error) : NULL;
    Subject *subject =
        contract ? subject_of_audit(project, (Contracts){(const Contract *[]){contract}, 1}, SCOPE_CONTRACT, &error)
                 : NULL;
    SearchOptions options = {.seed = 1,
                             .call_limit = UINT64_MAX,
                             .stop = &stop,
                             .kinds = subject ? oracle_default_kinds(subject) : (Kinds){0},
                             .disabled = OFF_BY_DEFAULT,
                             .on_finding = drop_finding};
    Search *search = subject ? search_new(subject, &options, &error) : NULL;
    if (search && search_start(search, &error))
        printf("%.0f\n", instructions_per_call(search));
    else
        log_error("%s", error_message(&error));
    return error.text.length ? 2 : 0;
}
