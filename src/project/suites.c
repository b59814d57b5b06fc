// Matches Echidna's and Medusa's configurations to contracts. Both tools are often told the contract on the command
// line, so that a file alone leaves it to be inferred.
#include "project/suites.h"

#include <strings.h>

#include "base/file.h"
#include "project/config/dialects.h"
#include "project/config/discovery.h"
#include "project/config/yaml_json.h"

// How surely a configuration is for a contract.
typedef enum Claim {
    CLAIM_NONE,
    CLAIM_POSSIBLE, // the user chose the configuration, and the contract can be deployed
    CLAIM_BESIDE,   // they share a folder
    CLAIM_LIKELY,   // the contract has the prefix, or the name of a harness
    CLAIM_HINTED,   // and its name holds the file's, as VaultFuzz does that of echidna-vault.yaml
    CLAIM_NAMED,
} Claim;

typedef struct Candidate {
    ConfigFile file;
    Settings settings; // without a harness
    Claim best;        // on any contract
} Candidate;

typedef struct Matcher {
    Arena *arena;
    const Project *project;
    bool is_chosen; // the user asked for a configuration or a mode
    Candidate *items;
    size_t count;
} Matcher;

static void warn_of_lines(Arena *arena, const Project *project, const char *lines) {
    for (size_t length; *lines; lines += length + 1)
        memo_warn(project->memo, arena_substring(arena, lines, length = strcspn(lines, "\n")));
}

// Warns of what is ignored only if there is a harness, since otherwise the file may never be used.
static bool read_file(const Matcher *matcher, Settings *settings, const ConfigFile *file, const char *harness,
                      Error *error) {
    const Project *project = matcher->project;
    bool is_medusa = file->dialect == DIALECT_MEDUSA;
    Config config = {.arena = matcher->arena, .project = project, .path = file->path, .error = error};
    if (file->path) {
        config.document = memo_document(project->memo, file->path, is_medusa ? json_read : yaml_read_as_json, error);
        if (!config.document) return false;
        if (!json_is_object(config.document)) return FAIL(error, "%s must hold keys and their values", file->path);
    }
    (is_medusa ? medusa_read : echidna_read)(&config, settings, harness);
    if (harness && !config.failed) warn_of_lines(matcher->arena, project, text_string(&config.warnings));
    config_free(&config);
    const char *mode = project->request.mode;
    return !config.failed && (!mode || echidna_set_mode(settings, mode) ||
                              FAIL(error, "there is no mode called %s: choose " ECHIDNA_MODES, mode));
}

static bool has_function(const Contract *contract, Strings prefixes) {
    FOR_EACH (function, &contract->abi.functions)
        FOR_EACH (prefix, &prefixes)
            if (string_starts_with(function->name, *prefix)) return true;
    return false;
}

static bool has_prefix(const Settings *settings, const Contract *contract) {
    return (settings->checks_properties && has_function(contract, settings->property_prefixes)) ||
           (settings->optimises && has_function(contract, settings->optimisation_prefixes));
}

static bool is_for_forge(const Contract *contract) {
    static const char *const prefixes[] = {"test", "invariant", "statefulFuzz"};
    return contract_is_test(contract) && abi_find_signature(contract->abi.functions, "setUp()") &&
           has_function(contract, (Strings){prefixes, COUNT_OF(prefixes)});
}

static bool has_harness_name(const Contract *contract) {
    static const char *const words[] = {"Echidna", "Medusa", "Crytic", "Fuzz", "Harness"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(contract->name, words[i])) return true;
    return false;
}

static bool is_among(Contracts contracts, const Contract *contract) {
    FOR_EACH (other, &contracts)
        if (*other == contract) return true;
    return false;
}

// The first harness that the configuration itself names, or null.
static const char *first_target(const Settings *settings) {
    FOR_EACH (fixture, &settings->fixtures)
        if (fixture->is_harness) return fixture->contract;
    return NULL;
}

static bool is_target(const Matcher *matcher, const Settings *settings, const Contract *contract) {
    bool found = false;
    Error absent = {0};
    FOR_EACH (fixture, &settings->fixtures)
        found |= fixture->is_harness && string_equal(fixture->contract, contract->name) &&
                 project_find(matcher->project, contract->name, &absent) == contract;
    error_free(&absent);
    return found;
}

static Claim claim_on(const Matcher *matcher, const Candidate *candidate, const Contract *contract) {
    Arena *arena = matcher->arena;
    const ConfigFile *file = &candidate->file;
    const Settings *settings = &candidate->settings;
    if (contract->kind != CONTRACT_CONCRETE || !settings->dialect) return CLAIM_NONE;
    if (first_target(settings)) return is_target(matcher, settings, contract) ? CLAIM_NAMED : CLAIM_NONE;
    const char *path = contract->source ? contract->source->absolute_path : "";
    if (!is_among(matcher->project->own, contract) || is_for_forge(contract) ||
        (file->scope && !string_starts_with(path, path_join(arena, file->scope, ""))))
        return CLAIM_NONE;

    // Assertions can be anywhere, but properties show by their names.
    bool needs_prefix = !settings->failing_panics && (settings->checks_properties || settings->optimises);
    bool is_likely = has_prefix(settings, contract) || (!needs_prefix && has_harness_name(contract));
    bool is_named = config_file_names(arena, file, contract);
    if (is_likely && is_named) return CLAIM_NAMED;
    if (is_likely && *file->subject &&
        (strcasestr(contract->name, file->subject) || strcasestr(path_name(path), file->subject)))
        return CLAIM_HINTED;
    if (is_named && !needs_prefix) return CLAIM_LIKELY;
    // Vault.config.yaml is for no other contract, unless the user says so.
    if (file->folder && *file->subject && strstr(path_name(file->path), ".config.")) return CLAIM_NONE;
    if (is_likely) return CLAIM_LIKELY;
    if (!needs_prefix && file->folder && string_equal(path_folder(arena, path), file->folder)) return CLAIM_BESIDE;
    return matcher->is_chosen ? CLAIM_POSSIBLE : CLAIM_NONE;
}

// A base contract is tested through its heirs, unless a configuration names it.
static Claim unprompted_claim_on(const Matcher *matcher, const Candidate *candidate, const Contract *contract) {
    Claim claim = claim_on(matcher, candidate, contract);
    return contract->is_inherited && !first_target(&candidate->settings) ? CLAIM_NONE : claim;
}

static bool matcher_open(Matcher *matcher, Arena *arena, const Project *project, Error *error) {
    const ProjectRequest *request = &project->request;
    ConfigFiles files = {0};
    if (request->config)
        vector_push(&files, config_file_at(arena, request->config));
    else
        config_files_find(arena, &files, project);
    if (request->mode && !request->config) vector_push(&files, (ConfigFile){.subject = "", .dialect = DIALECT_ECHIDNA});
    *matcher =
        (Matcher){arena, project, request->config || request->mode, ARENA_ARRAY(arena, Candidate, files.count), 0};
    bool read = true;
    FOR_EACH (file, &files) {
        if (request->mode && !request->config && file->dialect != DIALECT_ECHIDNA) continue;
        Candidate *candidate = &matcher->items[matcher->count++];
        candidate->file = *file;
        if (!(read = read_file(matcher, &candidate->settings, file, NULL, error))) break;
        FOR_EACH (contract, &project->contracts) {
            Claim claim = unprompted_claim_on(matcher, candidate, *contract);
            candidate->best = MAX(candidate->best, claim);
        }
    }
    vector_free(&files);
    return read;
}

// Higher for a configuration that fits the contract better; 0 if it does not apply.
static uint64_t fitness(const Matcher *matcher, const Candidate *candidate, const Contract *contract) {
    const ConfigFile *file = &candidate->file;
    Claim claim = claim_on(matcher, candidate, contract);
    if (!matcher->is_chosen && claim < CLAIM_LIKELY && (!claim || claim < candidate->best)) return 0;
    if (!file->path || !claim) return file->folder ? 0 : 1;
    const uint64_t criteria[] = {has_prefix(&candidate->settings, contract), claim, !*file->subject,
                                 file->scope ? MIN(strlen(file->scope), 0xfffu) : 0, file->dialect == DIALECT_ECHIDNA};
    uint64_t score = 0;
    for (size_t i = 0; i < COUNT_OF(criteria); i++) score = score << 12 | criteria[i];
    return score;
}

static const Candidate *choose(const Matcher *matcher, const Contract *contract) {
    const Candidate *chosen = NULL;
    uint64_t best = 0;
    FOR_EACH (candidate, matcher) {
        uint64_t score = fitness(matcher, candidate, contract);
        if (score <= best) continue;
        best = score;
        chosen = candidate;
    }
    return chosen;
}

static void tell_choice(const Matcher *matcher, const Candidate *chosen, const Contract *contract) {
    Text line = {0};
    text_printf(&line, "Using %s", chosen->file.path);
    size_t others = 0;
    FOR_EACH (other, matcher)
        if (other != chosen && other->file.path && fitness(matcher, other, contract))
            text_printf(&line, "%s%s", others++ ? ", " : arena_printf(matcher->arena, " for %s, not ", contract->name),
                        other->file.path);
    if (others) text_add(&line, "; choose with --config");
    memo_tell(matcher->project->memo, text_finish(&line, matcher->arena));
}

// The shortest name by which project_find() gives the contract.
static const char *unique_name(Arena *arena, const Project *project, const Contract *contract) {
    Error ambiguous = {0};
    bool is_enough = project_find(project, contract->name, &ambiguous) == contract;
    error_free(&ambiguous);
    return is_enough ? contract->name : arena_printf(arena, "%s:%s", contract->source_name, contract->name);
}

bool suites_harness_settings(Arena *arena, Settings *settings, const Project *project, const Contract *contract,
                             Error *error) {
    *settings = settings_default(DIALECT_NONE);
    Matcher matcher;
    if (!matcher_open(&matcher, arena, project, error)) return false;
    const Candidate *chosen = choose(&matcher, contract);
    if (!chosen) return true;
    if (!chosen->settings.dialect) {
        memo_warn(project->memo,
                  arena_printf(arena, "%s is ignored: its testMode is for Foundry's tests", chosen->file.path));
        return true;
    }
    if (chosen->file.folder) tell_choice(&matcher, chosen, contract);
    return read_file(&matcher, settings, &chosen->file, unique_name(arena, project, contract), error);
}

static bool is_harness(const Matcher *matcher, const Contract *contract) {
    const Candidate *chosen = choose(matcher, contract);
    if (!chosen) return false;
    const char *first = first_target(&chosen->settings);
    if (first) return string_equal(first, contract->name) && claim_on(matcher, chosen, contract);
    // A configuration's weaker claims count only if it has no likely harness, or none that it hints at.
    Claim claim = unprompted_claim_on(matcher, chosen, contract), best = chosen->best;
    if (claim < CLAIM_LIKELY)
        FOR_EACH (other, matcher) best = MAX(best, other->best);
    return claim && claim >= best;
}

// A configuration that is for nothing must not pass in silence.
static bool check_used(const Matcher *matcher, const Candidate *candidate, Error *error) {
    const Project *project = matcher->project;
    const char *first = first_target(&candidate->settings), *path = candidate->file.path;
    if (first && project->request.config && !project_find(project, first, error))
        return FAIL_WITHIN(error, "%s: targetContracts", path);
    if (!candidate->best && path && project->is_folder && candidate->settings.dialect)
        memo_warn(
            project->memo,
            arena_printf(matcher->arena, "cannot tell which contract %s is for: give --config and --contract", path));
    return true;
}

bool suites_harnesses(Arena *arena, Contracts *harnesses, const Project *project, Error *error) {
    const Contract **found = ARENA_ARRAY(arena, const Contract *, project->contracts.count);
    *harnesses = (Contracts){found, 0};
    Matcher matcher;
    if (!matcher_open(&matcher, arena, project, error)) return false;
    FOR_EACH (candidate, &matcher)
        if (!check_used(&matcher, candidate, error)) return false;
    FOR_EACH (contract, &project->contracts)
        if (is_harness(&matcher, *contract)) found[harnesses->count++] = *contract;
    return true;
}
