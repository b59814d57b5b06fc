#include "campaign/fork_discovery.h"

#include "abi/print.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "sandbox/attacker/market.h"
#include "sandbox/setup/residents.h"
#include "search/search.h"

enum { DISCOVERY_CALLS = 20000, CREATED_LIMIT = 16 };
static const double DISCOVERY_TIME = 10; // in seconds; only a slow node takes that long

bool fork_discover_named(Project *project, Error *error) {
    if (!project->request.addresses.count) return true;
    Chain *chain = chains_open(project->chains, project->request.chain.request, error);
    FOR_EACH (address, &project->request.addresses)
        if (!chain || !residents_add(project, chain, *address, error)) return false;
    return true;
}

// What a search turned up. The project may change only once that search is gone.
typedef struct Sightings {
    const Subject *subject;
    VECTOR(Address) met;
    VECTOR(Bytes) created;
    Arena arena;
} Sightings;

static void *explore(void *context) {
    Sightings *sightings = context;
    Error error = {0}; // the real search says why it cannot start
    atomic_bool never = false;
    SearchOptions options = {
        .call_limit = DISCOVERY_CALLS, .stop = &never, .disabled = OFF_BY_DEFAULT | 1u << USE_SOLVER};
    Search *search = search_new(sightings->subject, &options, &error);
    if (search && search_start(search, &error)) {
        double deadline = clock_seconds() + DISCOVERY_TIME;
        while (search_step(search) && clock_seconds() < deadline) continue;
        FOR_EACH (instance, &search_sandbox(search)->catalog.instances) {
            if (instance->is_met)
                vector_push(&sightings->met, instance->address);
            else if (!instance->contract && instance->code.size)
                vector_push(&sightings->created, bytes_copy(&sightings->arena, instance->code));
        }
    }
    search_free(search);
    error_free(&error);
    return NULL;
}

bool fork_discover_around(Project *project, Subject *subject) {
    if (!subject->chain || !subject->rules.has_attacker || subject->scope == SCOPE_SET_UP) return false;
    size_t known = project->residents.count + project->contracts.count;
    Sightings sightings = {.subject = subject};
    Error error = {0};
    if (log_is_live()) log_status("Looking for the contracts that are called or created");
    subject->is_discovering = true;
    bool is_whole = thread_run(VM_THREAD_STACK_SIZE, explore, &sightings, &error);
    subject->is_discovering = false;
    FOR_EACH (address, &sightings.met) is_whole &= residents_add(project, subject->chain, *address, &error);
    FOR_EACH (code, &sightings.created)
        if (project->created.count < CREATED_LIMIT) residents_add_created(project, *code);
    if (!is_whole) memo_warn(project->memo, error_message(&error));
    vector_free(&sightings.met);
    vector_free(&sightings.created);
    arena_free(&sightings.arena);
    error_free(&error);
    return project->residents.count + project->contracts.count > known;
}

void fork_describe_targets(const Project *project) {
    bool has_token = false, has_pool = false;
    FOR_EACH (resident, &project->residents) {
        const Contract *contract = resident->contract;
        has_token |= market_is_token(contract) && !contract->is_others;
        has_pool |= market_is_pool(contract);
        Text line = {0};
        if (resident->is_behind)
            text_add(&line, resident->routed.count ? "    with the facet " : "    and a proxy for ");
        else
            text_printf(&line, "  %s %s ", abi_checksummed(resident->address).text,
                        word_equal(resident->address, resident->code_at) ? "is" : "delegates to");
        text_add_printable(&line, contract->name);
        if (!contract->creation.size)
            text_printf(&line, ", with %zu function%s recovered from its code", contract->abi.functions.count,
                        plural(contract->abi.functions.count));
        log_progress("%s", text_string(&line));
        text_free(&line);
    }
    if (has_token && !has_pool)
        log_warning("no pool was found. If the token has one, name it too, so that it is traded");
}
