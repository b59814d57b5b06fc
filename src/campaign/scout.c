#include "campaign/scout.h"

#include "abi/print.h"
#include "base/log.h"
#include "base/thread.h"
#include "sandbox/residents.h"
#include "search/search.h"

enum { SCOUTING_CALLS = 20000, CREATED_LIMIT = 16 };

bool scout_named(Project *project, Error *error) {
    if (!project->request.addresses.count) return true;
    Chain *chain = chains_open(project->chains, project->request.chain.request, error);
    FOR_EACH (address, &project->request.addresses)
        if (!chain || !residents_add(project, chain, *address, error)) return false;
    return true;
}

typedef struct Scout {
    Project *project;
    Subject *subject;
} Scout;

static void take_in(Project *project, Sandbox *sandbox) {
    Error error = {0}; // the search itself warns of a contract that is left out
    FOR_EACH (instance, &sandbox->instances) {
        if (instance->is_met && !residents_add(project, sandbox->subject->chain, instance->address, &error)) continue;
        if (!instance->is_met && !instance->contract && instance->code.size && project->created.count < CREATED_LIMIT)
            residents_add_created(project, instance->code);
    }
    error_free(&error);
}

static void *explore(void *context) {
    Scout *scout = context;
    Error error = {0}; // and says why it cannot start
    SearchOptions options = {
        .call_limit = SCOUTING_CALLS, .stop = &(atomic_bool){false}, .disabled = OFF_BY_DEFAULT | 1u << USE_SOLVER};
    scout->subject->is_scouted = true;
    Search *search = search_new(scout->subject, &options, &error);
    if (search && search_start(search, &error)) {
        while (search_step(search)) continue;
        take_in(scout->project, search_sandbox(search));
    }
    scout->subject->is_scouted = false;
    search_free(search);
    error_free(&error);
    return NULL;
}

bool scout_around(Project *project, Subject *subject) {
    size_t known = project->residents.count + project->contracts.count;
    Error error = {0};
    if (subject->chain && !subject->is_suite &&
        !thread_run(VM_THREAD_STACK_SIZE, explore, &(Scout){project, subject}, &error))
        log_warning("%s", error_message(&error));
    error_free(&error);
    return project->residents.count + project->contracts.count > known;
}

void scout_describe(const Project *project) {
    FOR_EACH (resident, &project->residents) {
        const Contract *contract = resident->contract;
        Text line = {0};
        if (word_equal(resident->address, resident->code_at))
            text_printf(&line, "  %s is ", abi_checksummed(resident->address).text);
        else
            text_add(&line, "    and a proxy for ");
        text_add_escaped(&line, bytes_of_string(contract->name), "");
        if (!contract->creation.size)
            text_printf(&line, ", with %zu function%s recovered from its code", contract->abi.functions.count,
                        contract->abi.functions.count == 1 ? "" : "s");
        log_progress("%s", text_string(&line));
        text_free(&line);
    }
}
