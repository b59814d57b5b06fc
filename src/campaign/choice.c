#include "campaign/choice.h"

#include "base/thread.h"
#include "campaign/fork_discovery.h"
#include "campaign/set_up_choice.h"
#include "config/audit.h"
#include "config/foundry.h"
#include "config/set_up.h"
#include "config/suites.h"
#include "oracle/oracle.h"
#include "sandbox/sandbox.h"
#include "sandbox/setup/genesis.h"
#include "sandbox/start/start.h"

enum { DISCOVERY_ROUNDS = 4 };

typedef VECTOR(const Contract *) ContractList;

static bool add_subject(Checklist *checklist, Subject *subject) {
    if (subject) vector_push(&checklist->subjects, subject);
    return subject;
}

static bool add_audit(Checklist *checklist, Contracts contracts, Scope scope, Error *error) {
    return add_subject(checklist, subject_of_audit(checklist->project, contracts, scope, error));
}

// An entry of --exclude is a name, or the start of a path up to a slash or a colon.
static bool entry_names(Bytes entry, const char *name) {
    if (entry.size > 2 && memcmp(entry.data, "./", 2) == 0) entry = bytes_after(entry, 2);
    while (entry.size && entry.data[entry.size - 1] == '/') entry.size--;
    return entry.size && strncmp(name, (const char *)entry.data, entry.size) == 0 && strchr("/:.", name[entry.size]);
}

bool choice_lists(const char *list, const char *name) {
    for (const char *entry = list; entry && *entry; entry += *entry == ',') {
        size_t length = strcspn(entry, ",");
        if (entry_names((Bytes){(const uint8_t *)entry, length}, name)) return true;
        entry += length;
    }
    return false;
}

static bool is_excluded(const CampaignOptions *options, const char *name) {
    return choice_lists(options->excluded, name);
}

static bool excludes_contract(const CampaignOptions *options, const Contract *contract) {
    return is_excluded(options, contract->name) || is_excluded(options, contract->unique_name) ||
           is_excluded(options, contract->source_name);
}

static bool is_suite(const Checklist *checklist, const Contract *contract) {
    FOR_EACH (subject, &checklist->subjects)
        if (!(*subject)->rules.has_attacker && (*subject)->contract == contract) return true;
    return false;
}

bool choice_audits(const Checklist *checklist, const Contract *contract, const CampaignOptions *options) {
    if (is_suite(checklist, contract) || options_flag_for_suites(options) || excludes_contract(options, contract))
        return false;
    if (!options_name_subject(options)) return true;
    const Subject *named = *checklist->subjects.items;
    FOR_EACH (function, &named->deployed)
        if ((*function)->contract == contract) return true;
    return named->rules.has_attacker && contract_creates(named->contract, contract);
}

static bool add_suites(Checklist *checklist, const Contract *named, const CampaignOptions *options, Error *error) {
    Suites suites = {0};
    bool added = suites_find(&checklist->arena, &suites, checklist->project, named, error);
    FOR_EACH (omission, &suites.omissions)
        checklist_omit(checklist, omission->what, omission->why,
                       omission->is_chosen || is_excluded(options, omission->what));
    FOR_EACH (suite, &suites.list) {
        if (!named && excludes_contract(options, suite->contract))
            checklist_omit(checklist, suite->contract->unique_name, "--exclude", true);
        else
            added = added && add_subject(checklist, subject_of_suite(checklist->project, suite, error));
    }
    suites_free(&suites);
    return added;
}

// Drops the contracts that the holder is, inherits or can create.
static void drop_held(ContractList *rest, const Contract *holder) {
    size_t kept = 0;
    FOR_EACH (contract, rest)
        if (*contract != holder && !contract_inherits(holder, *contract) && !contract_creates(holder, *contract))
            rest->items[kept++] = *contract;
    rest->count = kept;
}

typedef struct Remainder {
    const SubjectList *subjects;
    ContractList *rest;
} Remainder;

// A test of single calls stands in for no search of sequences, so only other suites count. One that cannot be set up
// says so in its turn.
static void *drop_those_in_suites(void *context) {
    const Remainder *r = context;
    FOR_EACH (subject, r->subjects)
        if (!(*subject)->rules.is_stateless) drop_held(r->rest, (*subject)->contract);
    FOR_EACH (subject, r->subjects) {
        Error error = {0};
        Sandbox *sandbox = r->rest->count && !(*subject)->rules.is_stateless ? sandbox_new(*subject, &error) : NULL;
        for (size_t i = 0; sandbox && i < sandbox->catalog.instances.count; i++)
            if (sandbox->catalog.instances.items[i].contract)
                drop_held(r->rest, sandbox->catalog.instances.items[i].contract);
        sandbox_free(sandbox);
        error_free(&error);
    }
    return NULL;
}

// Those that could stand by themselves, and that no suite has.
static bool list_rest(Checklist *checklist, ContractList *rest, Error *error) {
    FOR_EACH (own, &checklist->project->own) {
        const Contract *contract = *own;
        if (contract->kind != CONTRACT_CONCRETE || !contract->abi.functions.count || is_suite(checklist, contract) ||
            contract_is_written_test(contract) || foundry_would_run(checklist->project, contract))
            continue;
        if (!contract->heir)
            vector_push(rest, contract);
        else if (!contract->is_test_code)
            checklist_omit(checklist, contract->unique_name,
                           arena_printf(&checklist->arena,
                                        "its heir %s takes its place; name it with --contract to fuzz it",
                                        contract->heir->unique_name),
                           true);
    }
    return thread_run(VM_THREAD_STACK_SIZE, drop_those_in_suites, &(Remainder){&checklist->subjects, rest}, error);
}

static bool is_script(const Contract *contract) {
    return abi_find_signature(contract->abi.functions, "IS_SCRIPT()") && contract->source &&
           !contract->source->is_dependency;
}

// Starts an audit from the project's best set-up, and drops what that deploys. Contracts with properties stay.
static bool audit_set_up(Checklist *checklist, Project *project, ContractList *rest, const CampaignOptions *options,
                         Error *error) {
    if (options->set_up || options_flag_for_suites(options)) return true;
    ContractList wanted = {0}, offered = {0};
    FOR_EACH (contract, rest)
        if (!contract_is_mock(*contract) && !excludes_contract(options, *contract) &&
            !audit_finds_properties(*contract))
            vector_push(&wanted, *contract);
    FOR_EACH (contract, &project->contracts)
        if (wanted.count && set_up_is_offered_by(*contract) && !contract_is_written_test(*contract) &&
            !excludes_contract(options, *contract) && (is_script(*contract) || foundry_would_run(project, *contract)))
            vector_push(&offered, *contract);
    const Contract *best = set_up_choose(&checklist->arena, project, (Contracts){offered.items, offered.count},
                                         (Contracts){wanted.items, wanted.count});
    vector_free(&wanted);
    vector_free(&offered);
    if (!best)
        return !options->attacker ||
               FAIL(error, "--attacker needs a set-up, and no test or script deploys the contracts");

    Subject *subject = start_subject(&checklist->arena, project, best, options->attacker, error);
    if (!add_subject(checklist, subject)) return false;
    size_t kept = 0;
    FOR_EACH (contract, rest) {
        bool is_held = false;
        FOR_EACH (deployed, &subject->audited)
            is_held |= *deployed == *contract || contract_inherits(*deployed, *contract) ||
                       contract_creates(*deployed, *contract);
        if (!is_held || audit_finds_properties(*contract)) rest->items[kept++] = *contract;
    }
    rest->count = kept;
    return true;
}

// Null if it is audited. A helper of tests is, but only for the properties that it states.
static const char *why_not_audited(const Contract *contract, bool is_helper, const CampaignOptions *options) {
    if (excludes_contract(options, contract)) return "--exclude";
    if (is_helper && (options->ignores_suites || !audit_finds_properties(contract)))
        return "a helper of tests; name it with --contract to fuzz it";
    return options_flag_for_suites(options);
}

// A folder's are audited together.
static bool audit_rest(Checklist *checklist, const ContractList *rest, const CampaignOptions *options, Error *error) {
    const Project *project = checklist->project;
    const Contract **together = ARENA_ARRAY(&checklist->arena, const Contract *, rest->count);
    size_t count = 0;
    bool has_helpers = project->is_folder || checklist->subjects.count, added = true;
    FOR_EACH (item, rest) {
        const Contract *contract = *item;
        bool is_helper = has_helpers && contract->is_test_code;
        const char *why = why_not_audited(contract, is_helper, options);
        if (why)
            checklist_omit(checklist, contract->unique_name, why, true);
        else if (project->is_folder && !is_helper)
            together[count++] = contract;
        else
            added = added && add_audit(checklist, (Contracts){item, 1}, SCOPE_CONTRACT, error);
    }
    return added && (!count || add_audit(checklist, (Contracts){together, count},
                                         count > 1 ? SCOPE_PROJECT : SCOPE_CONTRACT, error));
}

static bool explain_nothing(const Checklist *checklist, const CampaignOptions *options, Error *error) {
    const Project *project = checklist->project;
    if (!options->contract && (options->request.config || options->request.mode))
        return FAIL(error, "cannot tell which contract is the harness: name it with --contract");
    FOR_EACH (omission, &checklist->omissions)
        return FAIL(error, "there is nothing to fuzz; left out is %s: %s", omission->what, omission->why);
    FOR_EACH (contract, &project->own)
        if ((*contract)->kind == CONTRACT_CONCRETE && !(*contract)->abi.functions.count && !(*contract)->heir)
            return FAIL(error, "%s has no function to call", (*contract)->name);
    return FAIL(error, "%s holds nothing to deploy: only abstract contracts, interfaces or libraries",
                project->request.target);
}

static bool choose(Checklist *checklist, Project *project, const CampaignOptions *options, Error *error) {
    if (project->request.addresses.count)
        return add_audit(checklist, (Contracts){&project->residents.items->contract, 1}, SCOPE_CHAIN, error);
    if (options->contract) {
        const Contract *named = project_find(project, options->contract, error);
        if (!named || !add_suites(checklist, named, options, error)) return false;
        if (!checklist->subjects.count && !checklist->omissions.count)
            return add_audit(checklist, (Contracts){&named, 1}, SCOPE_CONTRACT, error);
    } else if (options_name_subject(options)) {
        const Contract *named = project_find(project, options->set_up, error);
        return named &&
               add_subject(checklist, start_subject(&checklist->arena, project, named, options->attacker, error));
    } else {
        ContractList rest = {0};
        bool added = (options->ignores_suites || add_suites(checklist, NULL, options, error)) &&
                     list_rest(checklist, &rest, error) && audit_set_up(checklist, project, &rest, options, error) &&
                     audit_rest(checklist, &rest, options, error);
        vector_free(&rest);
        if (!added) return false;
    }
    return checklist->subjects.count || explain_nothing(checklist, options, error);
}

Kinds choose_kinds(const Subject *subject, const CampaignOptions *options) {
    Kinds kinds = kinds_any(options->kinds) ? options->kinds : oracle_default_kinds(subject);
    for (Kind kind = 0; kind < BUG_KIND_COUNT; kind++) kinds.has[kind] &= !options->skipped.has[kind];
    kinds.has[BUG_ASSERTION] &= subject->rules.failing_panics != 0;
    return kinds;
}

bool choose_subjects(Checklist *checklist, Project *project, const CampaignOptions *options, Error *error) {
    if (!fork_discover_named(project, error)) return false;
    for (int round = 0;; round++) {
        if (!choose(checklist, project, options, error)) return false;
        bool has_grown = false;
        FOR_EACH (subject, &checklist->subjects)
            has_grown = has_grown || (round < DISCOVERY_ROUNDS && fork_discover_around(project, *subject));
        if (!has_grown) break;
        FOR_EACH (subject, &checklist->subjects) subject_free(*subject);
        checklist->subjects.count = checklist->omissions.count = 0;
    }
    if (project->request.chain.request.block && !checklist->subjects.items[0]->chain &&
        !checklist->subjects.items[0]->rules.asks_harness)
        return FAIL(error, "--block needs --fork URL");
    fork_describe_targets(project);
    return true;
}
