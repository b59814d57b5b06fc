#include "campaign/choice.h"

#include "base/log.h"
#include "campaign/scout.h"
#include "project/suites.h"
#include "sandbox/roles.h"
#include "sandbox/wiring.h"

enum { SCOUTING_ROUNDS = 4 };

static bool add_subject(Report *report, const Contract *contract, Scope scope, const CampaignOptions *options,
                        Error *error) {
    Subject *subject = subject_new(report->project, contract, scope, error);
    if (!subject) return false;
    if (options->depth && scope != SCOPE_TESTS) subject->settings.depth = (uint32_t)options->depth;
    subject->settings.sends_value |= options->sends_value && scope != SCOPE_TESTS;
    vector_push(&report->subjects, subject);
    return true;
}

static bool states_properties(const Contract *contract) {
    Settings plain = settings_default(DIALECT_NONE);
    return contract->kind == CONTRACT_CONCRETE && role_count(&plain, contract, ROLE_PROPERTY);
}

static bool wants_forge_suites(const CampaignOptions *options) {
    return !options->request.config && !options->request.mode;
}

// A Foundry contract may have both invariants and tests with arguments.
static bool add_named(Report *report, const Contract *contract, const CampaignOptions *options, Error *error) {
    bool has_tests = wants_forge_suites(options) && role_is_foundry_suite(contract, ROLE_FUZZ_TEST);
    if ((!has_tests || role_is_foundry_suite(contract, ROLE_PROPERTY)) &&
        !add_subject(report, contract, SCOPE_CONTRACT, options, error))
        return false;
    return !has_tests || add_subject(report, contract, SCOPE_TESTS, options, error);
}

static bool is_among(Contracts contracts, const Contract *contract) {
    FOR_EACH (other, &contracts)
        if (*other == contract) return true;
    return false;
}

static bool add_suites(Report *report, const CampaignOptions *options, bool explains, Error *error) {
    Contracts harnesses;
    if (!suites_harnesses(&report->arena, &harnesses, report->project, error)) return false;
    FOR_EACH (harness, &harnesses)
        if (!add_named(report, *harness, options, error)) return false;
    FOR_EACH (own, &report->project->own) {
        if (abi_find_signature((*own)->abi.functions, "IS_ASSAY_FINDING()")) continue; // a suite's heir, written by us
        bool is_forges = role_is_foundry_suite(*own, ROLE_PROPERTY) || role_is_foundry_suite(*own, ROLE_FUZZ_TEST);
        if (is_forges && explains && !wants_forge_suites(options) && !is_among(harnesses, *own))
            log_progress("%s is left out: it is a Foundry suite, and --%s is for other tools' harnesses.", (*own)->name,
                         options->request.mode ? "mode" : "config");
        bool is_suite = is_forges ? wants_forge_suites(options)
                                  : !harnesses.count && states_properties(*own) && !(*own)->is_inherited;
        if (is_suite && !is_among(harnesses, *own) && !add_named(report, *own, options, error)) return false;
    }
    return true;
}

static void name_passed_over(const Report *report, Contracts standalone) {
    FOR_EACH (contract, &standalone) {
        bool is_chosen = report->project->is_folder;
        FOR_EACH (subject, &report->subjects) is_chosen |= (*subject)->contract == *contract;
        if (!is_chosen)
            log_progress("%s is tested only as far as the suite calls it; name it with --contract to fuzz it.",
                         (*contract)->name);
    }
}

static bool explain_nothing(const Project *project, Error *error) {
    FOR_EACH (contract, &project->own)
        if ((*contract)->kind == CONTRACT_CONCRETE && !(*contract)->abi.functions.count && !(*contract)->is_inherited)
            return FAIL(error, "%s has no function to call", (*contract)->name);
    return FAIL(error, "%s holds nothing to deploy: only abstract contracts, interfaces or libraries",
                project->request.target);
}

static bool choose(Report *report, const CampaignOptions *options, bool explains, Error *error) {
    const Project *project = report->project;
    if (project->request.addresses.count)
        return add_subject(report, project->residents.items->contract, SCOPE_CHAIN, options, error);
    if (options->contract) {
        const Contract *named = project_find(project, options->contract, error);
        return named && add_named(report, named, options, error);
    }
    if (!options->ignores_suites && !add_suites(report, options, explains, error)) return false;
    Contracts standalone = wiring_standalone(&report->arena, project);
    if (report->subjects.count) {
        if (explains) name_passed_over(report, standalone);
        return true;
    }
    if (!standalone.count) return explain_nothing(project, error);
    if (project->is_folder && standalone.count > 1) {
        if (!wants_forge_suites(options))
            return FAIL(error, "cannot tell which contract is the harness: name it with --contract");
        Contracts ordered = wiring_order(&report->arena, project, standalone);
        return add_subject(report, *vector_last(&ordered), SCOPE_PROJECT, options, error);
    }
    FOR_EACH (contract, &standalone)
        if (!add_subject(report, *contract, SCOPE_CONTRACT, options, error)) return false;
    return true;
}

Kinds choose_kinds(const Subject *subject, const CampaignOptions *options) {
    Kinds off = options->skipped | (subject->settings.failing_panics ? 0 : 1u << BUG_ASSERTION);
    return (options->kinds ? options->kinds : oracle_default_kinds(subject)) & ~off;
}

bool choose_subjects(Report *report, Project *project, const CampaignOptions *options, Error *error) {
    if (!scout_named(project, error)) return false;
    for (int round = 0;; round++) {
        if (!choose(report, options, !round, error)) return false;
        bool has_grown = false;
        FOR_EACH (subject, &report->subjects)
            has_grown = has_grown || (round < SCOUTING_ROUNDS && scout_around(project, *subject));
        if (!has_grown) break;
        FOR_EACH (subject, &report->subjects) subject_free(*subject);
        report->subjects.count = 0;
    }
    if (project->request.chain.request.block && !report->subjects.items[0]->chain &&
        report->subjects.items[0]->settings.dialect != DIALECT_FOUNDRY)
        return FAIL(error, "--block needs --fork URL");
    scout_describe(project);
    report->coverage = coverage_new(project);
    return true;
}
