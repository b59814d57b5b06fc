#include "sandbox/start/start.h"

#include <ctype.h>

#include "base/thread.h"
#include "config/set_up.h"
#include "sandbox/cheats/labels.h"
#include "sandbox/setup/genesis.h"
#include "sandbox/start/accounts.h"
#include "sandbox/start/history.h"
#include "sandbox/start/unknown_code.h"

enum { UNKNOWN_LIMIT = 48 };

typedef struct UnknownCode {
    Bytes code;
    const char *label; // null unless the set-up gave one that could be a contract's name
} UnknownCode;

typedef struct Start {
    Arena *arena;
    const Project *project;
    const Contract *set_up;
    const char *attacker;
    Error *error;

    Rules rules;
    Contracts own;
    VECTOR(UnknownCode) unknown;
    Subject *subject;
    bool is_done;
} Start;

static bool is_own(const Project *project, const Contract *contract) {
    bool is_listed = false;
    FOR_EACH (own, &project->own) is_listed |= *own == contract;
    return is_listed && contract->kind == CONTRACT_CONCRETE && contract->abi.functions.count;
}

static UnknownCode unknown_code_at(Arena *arena, Sandbox *sandbox, Address address) {
    const char *label = cheats_label(sandbox, address);
    bool is_name = label && isalpha((uint8_t)*label);
    for (const char *at = label; is_name && *at; at++) is_name = is_in_identifier(*at);
    return (UnknownCode){bytes_copy(arena, sandbox_account(sandbox, address)->code->bytes),
                         is_name ? arena_string(arena, label) : NULL};
}

// Mere mocks count only if there is nothing else, not even code without a source.
static void list_contracts(Start *start, Sandbox *sandbox) {
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (!instance->contract && start->unknown.count < UNKNOWN_LIMIT)
            vector_push(&start->unknown, unknown_code_at(start->arena, sandbox, instance->address));

    const Contract **own = ARENA_ARRAY(start->arena, const Contract *, sandbox->catalog.instances.count);
    start->own = (Contracts){own, 0};
    for (int takes_mocks = 0; takes_mocks <= !start->unknown.count && !start->own.count; takes_mocks++) {
        FOR_EACH (instance, &sandbox->catalog.instances) {
            const Contract *contract = instance->contract;
            bool is_wanted = contract && contract != start->set_up && is_own(start->project, contract) &&
                             (takes_mocks || contract_has_own_code(contract));
            FOR_EACH (listed, &start->own) is_wanted &= *listed != contract;
            if (is_wanted) own[start->own.count++] = contract;
        }
    }
}

static Subject *new_subject(Start *start) {
    Subject *subject = subject_of_set_up(start->project, start->set_up, &start->rules, start->own, start->error);
    if (subject) subject->is_discovering = subject->runs_tests = true;
    return subject;
}

static void *look(void *context) {
    Start *start = context;
    Subject *subject = set_up_rules(start->arena, &start->rules, start->project, start->set_up, start->error)
                           ? new_subject(start)
                           : NULL;
    Sandbox *sandbox = subject ? sandbox_new(subject, start->error) : NULL;
    if (sandbox) list_contracts(start, sandbox);
    start->is_done = sandbox;
    sandbox_free(sandbox);
    subject_free(subject);
    return NULL;
}

// The set-up runs twice more: to show who the actors are, and then with those.
static void *study(void *context) {
    Start *start = context;
    Subject *subject = start->subject;
    Transcript transcript = transcript_new(NULL);
    Actors actors;
    Sandbox *sandbox = sandbox_new_observed(subject, &transcript.observer, start->error);
    bool has_actors =
        sandbox && start_choose_actors(&subject->arena, &actors, sandbox, &transcript, start->attacker, start->error);
    sandbox_free(sandbox);
    if (has_actors) subject_set_actors(subject, actors);
    sandbox = has_actors ? sandbox_new(subject, start->error) : NULL;
    if (sandbox) subject->history = start_read_history(&subject->arena, sandbox, &transcript);
    start->is_done = sandbox;
    sandbox_free(sandbox);
    transcript_free(&transcript);
    return NULL;
}

static bool run(Start *start, void *(*step)(void *)) {
    return thread_run(VM_THREAD_STACK_SIZE, step, start, start->error) && start->is_done;
}

bool start_list_contracts(Arena *arena, Contracts *own, const Project *project, const Contract *set_up, Error *error) {
    Start start = {arena, project, set_up, .error = error};
    bool is_listed = run(&start, look);
    *own = start.own;
    vector_free(&start.unknown);
    return is_listed;
}

Subject *start_subject(Arena *arena, Project *project, const Contract *set_up, const char *attacker, Error *error) {
    Start start = {arena, project, set_up, attacker, .error = error};
    bool has_run = run(&start, look);
    FOR_EACH (unknown, &start.unknown) unknown_code_add(project, unknown->code, unknown->label);
    vector_free(&start.unknown);
    start.subject = has_run ? new_subject(&start) : NULL;
    if (!start.subject || !run(&start, study)) {
        subject_free(start.subject);
        return NULL;
    }
    start.subject->is_discovering = start.subject->runs_tests = false;
    start.subject->attacker_name = attacker;
    return start.subject;
}
