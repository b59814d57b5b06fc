#include "campaign/inspect.h"

#include "base/log.h"
#include "base/thread.h"
#include "config/suites.h"
#include "project/load/load.h"
#include "report/inspect.h"
#include "search/search.h"
#include "subject/wiring.h"

enum { INSPECT_FORMAT = 1, DEPLOYMENT_CALL_LIMIT = 10000 };

typedef struct Inspector {
    const InspectOptions *options;
    Project *project;
    Text out;
    json_t *contracts;
    ExitStatus status;
    Arena arena;
    Error error;
} Inspector;

static void ignore_finding(void *context UNUSED, Finding *finding) {
    finding_free(finding);
}

// A suite is deployed as its tool would deploy it.
static Subject *subject_for(Inspector *inspector, const Contract *contract, Error *error) {
    const Project *project = inspector->project;
    Suites suites = {0};
    Subject *subject = NULL;
    if (suites_find(&inspector->arena, &suites, project, contract, error))
        subject = suites.list.count ? subject_of_suite(project, suites.list.items, error)
                                    : subject_of_audit(project, (Contracts){&contract, 1}, SCOPE_CONTRACT, error);
    suites_free(&suites);
    return subject;
}

static bool list_suites(Inspector *inspector, Contracts *contracts, Error *error) {
    Suites suites = {0};
    bool listed = suites_find(&inspector->arena, &suites, inspector->project, NULL, error);
    const Contract **items = ARENA_ARRAY(&inspector->arena, const Contract *, suites.list.count);
    *contracts = (Contracts){items, 0};
    FOR_EACH (suite, &suites.list)
        if (!contracts->count || *vector_last(contracts) != suite->contract)
            items[contracts->count++] = suite->contract;
    suites_free(&suites);
    return listed;
}

// The search finds arguments that the constructor accepts, and its coverage keeps the code that they gave.
static bool deploy(Inspector *inspector, const Contract *contract, Bytes *code, Error *error) {
    atomic_bool stop = false;
    SearchOptions options = {
        .seed = 1, .call_limit = DEPLOYMENT_CALL_LIMIT, .stop = &stop, .on_finding = ignore_finding};
    Subject *subject = subject_for(inspector, contract, error);
    Search *search = subject ? search_new(subject, &options, error) : NULL;
    const ContractCoverage *seen = search ? &search_results(search)->coverage.items[contract->index] : NULL;
    for (bool goes_on = search && search_start(search, error); goes_on && !seen->contract;)
        goes_on = search_step(search);
    bool is_deployed = seen && seen->contract;
    if (is_deployed)
        *code = bytes_copy(&inspector->arena, seen->code.bytes);
    else if (!error->text.length)
        error_format(error, "the deployment of %s left no code that runs", contract->name);
    search_free(search);
    subject_free(subject);
    return is_deployed;
}

static bool find_code(Inspector *inspector, const Contract *contract, Bytes *code) {
    *code = contract->runtime;
    if (code->size && (!contract->variable_ranges.count || contract->kind == CONTRACT_LIBRARY)) return true;
    bool is_deployed = deploy(inspector, contract, code, &inspector->error);
    if (!code->size) return false;
    if (!is_deployed) log_warning("%s\nIts immutables are taken to be zero.", error_message(&inspector->error));
    error_free(&inspector->error);
    return true;
}

static bool inspect(Inspector *inspector, const Contract *contract) {
    Bytes bytes;
    if (!find_code(inspector, contract, &bytes)) return false;
    Code code = code_analyse(&inspector->arena, bytes);
    Facts *facts = facts_new(inspector->project, contract, &code);
    Inspection inspection = {inspector->project, facts, inspector->options->function};
    if (inspector->out.length) text_add(&inspector->out, "\n");
    switch (inspector->options->output) {
    case INSPECT_TABLE: inspect_table(&inspector->out, &inspection); break;
    case INSPECT_JSON: json_array_append_new(inspector->contracts, inspect_json(&inspection)); break;
    case INSPECT_FLOW_GRAPH: inspect_flow_graph(&inspector->out, &inspection); break;
    case INSPECT_CALL_GRAPH: inspect_call_graph(&inspector->out, &inspection); break;
    }
    facts_free(facts);
    return true;
}

static bool is_wanted(const InspectOptions *options, const Contract *contract) {
    Inspection filter = {.function = options->function};
    FOR_EACH (function, &contract->abi.functions)
        if (inspect_shows(&filter, function)) return true;
    return !options->function;
}

static bool inspect_all(Inspector *inspector) {
    const InspectOptions *options = inspector->options;
    Error *error = &inspector->error;
    const Contract *named = options->contract ? project_find(inspector->project, options->contract, error) : NULL;
    if (options->contract && !named) return false;
    Contracts contracts = named ? (Contracts){&named, 1} : wiring_standalone(&inspector->arena, inspector->project);
    if (!contracts.count && !list_suites(inspector, &contracts, error)) return false;
    if (!contracts.count) return FAIL(error, "%s holds nothing to deploy and call", options->request.target);
    size_t shown = 0;
    FOR_EACH (contract, &contracts) {
        if (!is_wanted(options, *contract)) continue;
        if (!inspect(inspector, *contract)) return false;
        shown++;
    }
    return shown || FAIL(error, "%s has no public function %s", named ? named->name : options->request.target,
                         options->function);
}

static void print(Inspector *inspector) {
    if (inspector->options->output == INSPECT_JSON)
        json_print_new(&inspector->out,
                       json_pack("{si sO}", "format", INSPECT_FORMAT, "contracts", inspector->contracts));
    format_print_text(&inspector->out);
}

static void *run(void *context) {
    Inspector *inspector = context;
    inspector->project = project_load(&inspector->options->request, &inspector->error);
    if (!inspector->project) return NULL;
    if (inspect_all(inspector)) {
        print(inspector);
        inspector->status = EXIT_CLEAN;
    }
    project_free(inspector->project);
    return NULL;
}

ExitStatus campaign_inspect(const InspectOptions *options) {
    Inspector inspector = {.options = options, .contracts = json_array(), .status = EXIT_ERROR};
    if (!thread_run(VM_THREAD_STACK_SIZE, run, &inspector, &inspector.error) || inspector.status == EXIT_ERROR)
        format_print_error(options->output == INSPECT_JSON, &inspector.error);
    json_decref(inspector.contracts);
    text_free(&inspector.out);
    error_free(&inspector.error);
    arena_free(&inspector.arena);
    return inspector.status;
}
