#include "campaign/mutate.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "campaign/choice.h"
#include "campaign/tested.h"
#include "campaign/under_test.h"
#include "campaign/workers.h"
#include "mutation/judge.h"
#include "mutation/literal.h"
#include "report/mutants.h"
#include "sandbox/setup/harness.h"
#include "store/corpus_file.h"
#include "store/stored.h"

static const double TICK = 0.02, LIVE_PERIOD = 0.25, LOG_PERIOD = 10;

typedef struct Mutation {
    const MutateOptions *options;
    Checklist checklist;
    Faults faults;
    VECTOR(Reference) references;
    VECTOR(const char *) errors; // about suites that could not be run
    atomic_size_t next, judged;  // of the faults
    Arena arena;
} Mutation;

static Project *load(const ProjectRequest *request, Error *error) {
    if (request->target) return literal_project_load(request, error);
    error_format(error, "faults are planted only in Solidity that assay can build, and an address is not that");
    return NULL;
}

static bool has_checks(const Subject *subject) {
    FOR_EACH (function, &subject->functions)
        if (subject_checks(subject, function)) return true;
    return !subject->rules.has_attacker;
}

// A contract that states its properties and has no configuration is chosen as an audit.
static bool choose_suites(Mutation *m, Project *project, Error *error) {
    CampaignOptions options = m->options->campaign;
    if (!options.set_up) options.set_up = NO_SET_UP;
    if (!choose_subjects(&m->checklist, project, &options, error)) return false;
    SubjectList *subjects = &m->checklist.subjects;
    size_t kept = 0;
    FOR_EACH (subject, subjects) {
        (*subject)->rules.code_limit = 0; // literal code is large
        if (has_checks(*subject))
            subjects->items[kept++] = *subject;
        else
            subject_free(*subject);
    }
    subjects->count = kept;
    return kept ||
           FAIL(error, "%s has no suite and no property, so nothing could catch a fault", options.request.target);
}

// A harness is under test itself only if nothing else is.
static bool plant(Mutation *m, Error *error) {
    for (int has_harnesses = 0; has_harnesses < 2 && !m->faults.count; has_harnesses++) {
        TestedCode code = {&m->checklist, m->options->only, .has_harnesses = has_harnesses};
        faults_free(&m->faults);
        m->faults = planting_list(&m->arena, m->checklist.project, (UnderTest){tested_code_has, &code});
        map_free(&code.known);
    }
    return m->faults.count ||
           FAIL(error, "there is no place for a fault in %s", m->options->only ?: m->options->campaign.request.target);
}

static bool load_corpus(const char *out, Workers *workers, Error *error) {
    if (!file_exists(out)) return true;
    CorpusFile corpus = {0};
    int lock = stored_lock(out, error);
    bool is_loaded = lock >= 0 && corpus_file_load(&corpus, out, workers->subject, &workers->exchange, error);
    if (lock >= 0) close(lock);
    corpus_file_free(&corpus);
    return is_loaded;
}

// It looks for no failure: each is weighed when a fault meets it.
static bool search_first(const Mutation *m, Workers *workers, Error *error) {
    const CampaignOptions *options = &m->options->campaign;
    size_t share = m->checklist.subjects.count;
    SearchOptions search = {.seed = options->seed,
                            .call_limit = options->calls ? MAX(options->calls / share, 1) : UINT64_MAX,
                            .disabled = options->disabled};
    bool has_started =
        load_corpus(options->out, workers, error) && workers_start(workers, options->jobs, search, error);
    for (WorkerNews news = {0};
         has_started && !news.is_done && (!options->seconds || news.seconds < options->seconds / (double)share);) {
        thread_wait(TICK, NULL);
        news = workers_collect(workers);
    }
    workers_join(workers);
    FOR_EACH (worker, &workers->threads)
        if (!worker->error.text.length) return has_started;
    return has_started && FAIL(error, "%s", error_message(&workers->threads.items->error));
}

typedef struct Measuring {
    Reference *reference;
    const Faults *faults;
    const Coverage *coverage;
    Error *error;
    bool is_measured;
} Measuring;

static void *measure(void *context) {
    Measuring *m = context;
    m->is_measured = reference_measure(m->reference, m->faults, m->coverage, m->error);
    return NULL;
}

static void add_reference(Mutation *m, const Subject *subject) {
    const CampaignOptions *options = &m->options->campaign;
    Reference reference = {*subject, .kinds = choose_kinds(subject, options)};
    for (Kind kind = 0; kind < BUG_KIND_COUNT; kind++)
        reference.kinds.has[kind] &= kind == BUG_PROPERTY || kind == BUG_ASSERTION;
    Workers workers;
    workers_init(&workers, subject);
    Error error = {0};
    Measuring measuring = {&reference, &m->faults, &workers.coverage, &error, false};
    bool has_searched = tested_for_something(subject, reference.kinds, &error) && search_first(m, &workers, &error);
    reference_take_sequences(&reference, &workers.exchange);
    if (has_searched && thread_run(VM_THREAD_STACK_SIZE, measure, &measuring, &error) && measuring.is_measured) {
        FOR_EACH (name, &reference.broken)
            log_progress("%s fails without any fault, so it may catch less than it should.", *name);
        vector_push(&m->references, reference);
    } else {
        reference_free(&reference);
    }
    if (error.text.length && !harness_is_skip(error_message(&error)))
        vector_push(&m->errors, arena_printf(&m->arena, "%s was left out: %s", subject->name, error_message(&error)));
    error_free(&error);
    workers_free(&workers);
}

static void *judge_some(void *context) {
    Mutation *m = context;
    Judge judge = {
        {m->references.items, m->references.count}, m->options->campaign.seed, .calls = m->options->fault_calls};
    for (size_t index; (index = m->next++) < m->faults.count; m->judged++)
        judge_fault(&judge, &m->faults.items[index], index);
    judge_free(&judge);
    return NULL;
}

static void show_progress(const Mutation *m, double began) {
    double period = log_is_live() ? LIVE_PERIOD : LOG_PERIOD;
    for (double due = began + period; m->judged < m->faults.count; thread_wait(TICK, NULL)) {
        if (clock_seconds() < due) continue;
        due += period;
        Text line = {0};
        text_printf(&line, "%.0f s, %zu of %zu faults judged", clock_seconds() - began, (size_t)m->judged,
                    m->faults.count);
        if (log_is_live())
            log_status(text_string(&line));
        else
            log_progress("%s", text_string(&line));
        text_free(&line);
    }
}

static bool judge_all(Mutation *m, double began, Error *error) {
    size_t jobs = m->options->campaign.jobs, started = 0;
    pthread_t *threads = ARENA_ARRAY(&m->arena, pthread_t, jobs);
    while (started < jobs && thread_start(&threads[started], VM_THREAD_STACK_SIZE, judge_some, m, error)) started++;
    if (started) show_progress(m, began);
    for (size_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
    return started == jobs;
}

static ExitStatus run(Mutation *m, Project *project, Error *error) {
    if (!choose_suites(m, project, error) || !plant(m, error)) return EXIT_ERROR;
    log_progress("There are %zu faults to plant. First, the code is fuzzed as it is.", m->faults.count);
    FOR_EACH (subject, &m->checklist.subjects) add_reference(m, *subject);
    if (!m->references.count) {
        error_format(error, "%s", m->errors.count ? m->errors.items[0] : "every suite skips itself");
        return EXIT_ERROR;
    }
    double began = clock_seconds();
    if (!judge_all(m, began, error)) return EXIT_ERROR;
    mutants_print(&m->faults, clock_seconds() - began, (Strings){m->errors.items, m->errors.count},
                  m->options->campaign.format);
    FOR_EACH (sentence, &m->errors) log_error("%s", *sentence);
    if (m->errors.count) return EXIT_ERROR;
    return mutants_score(&m->faults) < (double)m->options->least_score ? EXIT_FINDING : EXIT_CLEAN;
}

ExitStatus campaign_mutate(const MutateOptions *options) {
    Error error = {0};
    Project *project = load(&options->campaign.request, &error);
    Mutation m = {options, .checklist.project = project};
    ExitStatus status = project ? run(&m, project, &error) : EXIT_ERROR;
    if (error.text.length) format_print_error(options->campaign.format == FORMAT_JSON, &error);
    FOR_EACH (reference, &m.references) reference_free(reference);
    vector_free(&m.references);
    vector_free(&m.errors);
    faults_free(&m.faults);
    checklist_free(&m.checklist);
    if (project) project_free(project);
    arena_free(&m.arena);
    error_free(&error);
    return status;
}
