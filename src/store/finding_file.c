#include "store/finding_file.h"

#include "base/file.h"
#include "report/json_report.h"
#include "store/call_json.h"
#include "store/migrate.h"
#include "store/stored.h"

enum { FINDING_FORMAT = 2 };

// True if the file holds a finding in other code, which is still there.
static bool is_anothers(const char *path, const ProjectRequest *request) {
    FindingFile file = {0};
    Error error = {0};
    bool is_other =
        file_exists(path) && finding_file_read(&file, path, &error) && file.request.target && request->target &&
        file_exists(file.request.target) &&
        !string_equal(path_absolute(&file.arena, file.request.target), path_absolute(&file.arena, request->target));
    error_free(&error);
    finding_file_free(&file);
    return is_other;
}

static bool is_taken(Findings *findings, const char *name, const ProjectRequest *request) {
    FOR_EACH (other, &findings->list)
        if (other->replay && string_equal(other->replay, name)) return true;
    return is_anothers(path_join(&findings->arena, findings->out, name), request);
}

static const char *choose_name(Findings *findings, const Finding *finding, const ProjectRequest *request) {
    Arena *arena = &findings->arena;
    const char *stem = arena_printf(arena, "findings/%s-%s-%s-%u", kind_name(finding->kind),
                                    stored_name(arena, finding->function->contract->name),
                                    stored_name(arena, finding->function->abi->name), finding->site.pc);
    const char *name = arena_printf(arena, "%s.json", stem);
    for (unsigned number = 2; is_taken(findings, name, request); number++)
        name = arena_printf(arena, "%s-%u.json", stem, number);
    return name;
}

// Both ways to a file: the relative one survives a move of the whole project, the absolute one a move of the finding.
static json_t *path_to_json(Arena *arena, const char *folder, const char *path) {
    if (!path) return json_null();
    const char *absolute = path_absolute(arena, path);
    return json_pack("{ssss}", "relative", path_relative(arena, folder, absolute), "absolute", absolute);
}

// Its functions, by which a replay tells one that was removed from one that may have been renamed.
static json_t *interface_to_json(const Contract *contract) {
    json_t *signatures = json_array();
    FOR_EACH (function, &contract->abi.functions)
        if (function->mutability > ABI_VIEW) json_array_append_new(signatures, json_string(function->signature));
    return signatures;
}

static void describe_contract(json_t *contracts, const Contract *contract) {
    json_object_set_new(
        contracts, contract->unique_name,
        json_pack("{ss so}", "source", contract->source_name, "interface", interface_to_json(contract)));
}

static json_t *contracts_to_json(const Finding *finding) {
    json_t *contracts = json_object();
    describe_contract(contracts, finding->subject->contract);
    describe_contract(contracts, finding->function->contract);
    FOR_EACH (call, &finding->sequence) describe_contract(contracts, call->function->contract);
    return contracts;
}

// What a replay needs to come to the same rules, beside the configuration.
static json_t *rules_to_json(Arena *arena, const Subject *subject) {
    const ProjectRequest *request = &subject->project->request;
    const Rules *rules = &subject->rules;
    json_t *failures = json_array();
    Strings names = rules_list_failures(arena, rules);
    FOR_EACH (name, &names) json_array_append_new(failures, json_string(*name));
    return json_pack("{ss? ss? sI sb so}", "tool", rules->tool, "check",
                     rules->checks.count ? *rules->checks.items : NULL, "depth", (json_int_t)request->depth, "value",
                     request->sends_value, "failures", failures);
}

static json_t *creations_to_json(Creations creations) {
    json_t *list = json_array();
    FOR_EACH (creation, &creations)
        json_array_append_new(list, json_pack("{ss ss}", "contract", creation->name, "address",
                                              word_hex(creation->address, 2 * ADDRESS_SIZE).text));
    return list;
}

static json_t *address_to_json(Address address) {
    return json_string(word_hex(address, 2 * ADDRESS_SIZE).text);
}

static json_t *actors_to_json(const Actors *actors) {
    json_t *object = json_object();
    for (size_t i = 0; i < ACTOR_COUNT; i++)
        json_object_set_new(object, actor_name(i), address_to_json(actors->all[i]));
    return object;
}

// All that a replay needs to come to the same contracts without looking for them. The node is left out.
static json_t *fork_to_json(Arena *arena, const Finding *finding) {
    const Project *project = finding->subject->project;
    json_t *named = json_array(), *met = json_array(), *created = json_array(), *fork = chain_to_json(finding->chain);
    FOR_EACH (address, &project->request.addresses) json_array_append_new(named, address_to_json(*address));
    FOR_EACH (resident, &project->residents)
        if (!resident->is_behind) json_array_append_new(met, address_to_json(resident->address));
    FOR_EACH (contract, &project->created)
        json_array_append_new(created, json_string(bytes_to_hex(arena, (*contract)->runtime)));
    json_object_update_new(fork, json_pack("{sb so so so}", "at_start", finding->chain == finding->subject->chain,
                                           "named", named, "met", met, "created", created));
    return fork;
}

bool finding_file_save(Findings *findings, ReportedFinding *reported, Error *error) {
    const ProjectRequest *request = &reported->finding->subject->project->request;
    const Finding *finding = reported->finding;
    if (!reported->replay) reported->replay = choose_name(findings, finding, request);
    Arena arena = {0};
    const char *path = path_join(&arena, findings->out, reported->replay);
    const char *folder = path_folder(&arena, path_absolute(&arena, path));
    const char *solc =
        request->solc && strchr(request->solc, '/') ? path_absolute(&arena, request->solc) : request->solc;
    json_t *document = json_pack("{si}", "format", FINDING_FORMAT);
    json_object_update_new(document, finding_to_json(reported));
    json_object_update_new(document,
                           json_pack("{so so ss? ss ss so}", "target", path_to_json(&arena, folder, request->target),
                                     "abi", path_to_json(&arena, folder, request->abi), "solc", solc, "subject",
                                     finding->subject->contract->unique_name, "entry_contract",
                                     finding->function->contract->unique_name, "calls",
                                     sequence_to_json(finding->subject, finding->sequence)));
    const char *profile = request->profile ? request->profile : getenv("FOUNDRY_PROFILE");
    json_object_update_new(document, json_pack("{ss so ss? ss?}", "scope", scope_name(finding->subject->scope),
                                               "config", path_to_json(&arena, folder, finding->subject->rules.file),
                                               "mode", request->mode, "profile", profile));
    json_object_set_new(document, "interface", interface_to_json(finding->subject->contract));
    json_object_set_new(document, "contracts", contracts_to_json(finding));
    json_object_set_new(document, "rules", rules_to_json(&arena, finding->subject));
    json_object_set_new(document, "actors", actors_to_json(&finding->subject->rules.actors));
    if (request->within) json_object_set_new(document, "within", path_to_json(&arena, folder, request->within));
    if (finding->subject->attacker_name)
        json_object_set_new(document, "attacker", json_string(finding->subject->attacker_name));
    json_object_set_new(document, "set_up", creations_to_json(finding->set_up));
    json_object_set_new(document, "deployments", json_integer((json_int_t)finding->subject->deployed.count));
    json_object_set_new(document, "creations", creations_to_json(finding->creations));
    if (finding->chain) json_object_set_new(document, "fork", fork_to_json(&arena, finding));
    bool saved = json_write(path, document, error);
    json_decref(document);
    arena_free(&arena);
    return saved;
}

static const char *path_from_json(Arena *arena, const char *folder, const json_t *ways) {
    const char *relative = json_string_at(ways, "relative"), *absolute = json_string_at(ways, "absolute");
    const char *moved = relative ? path_join(arena, folder, relative) : NULL;
    const char *path = moved && file_exists(moved) ? moved : absolute;
    return path ? path_relative(arena, path_absolute(arena, "."), path_absolute(arena, path)) : NULL;
}

static bool read_addresses(Arena *arena, Addresses *addresses, const json_t *list) {
    Address *items = ARENA_ARRAY(arena, Address, json_array_size(list));
    *addresses = (Addresses){items, json_array_size(list)};
    for (size_t i = 0; i < addresses->count; i++)
        if (!quantity_read(&items[i], json_array_get(list, i)) || word_bit_length(items[i]) > 8 * ADDRESS_SIZE)
            return false;
    return true;
}

// False unless it also says what to test: deployed contracts, or else the target.
static bool read_fork(FindingFile *file, const json_t *fork) {
    ProjectRequest *request = &file->request;
    request->chain.pinned.chain_id = (uint64_t)json_integer_value(json_at(fork, "chain_id"));
    request->chain.pinned.number = (uint64_t)json_integer_value(json_at(fork, "block"));
    request->chain.pinned.is_at_start = json_is_true(json_at(fork, "at_start"));
    if (fork && !(quantity_read(&request->chain.pinned.hash, json_at(fork, "hash")) &&
                  read_addresses(&file->arena, &request->addresses, json_at(fork, "named")) &&
                  read_addresses(&file->arena, &file->met, json_at(fork, "met"))))
        return false;
    return file->scope == SCOPE_CHAIN ? request->addresses.count && file->met.count
                                      : request->target && !request->addresses.count;
}

static Creations read_creations(Arena *arena, const json_t *list) {
    Creations creations = {ARENA_ARRAY(arena, Creation, json_array_size(list)), 0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        Creation creation = {.name = json_string_at(json_array_get(list, i), "contract")};
        const char *address = json_string_at(json_array_get(list, i), "address");
        if (creation.name && address && word_parse(&creation.address, address))
            creations.items[creations.count++] = creation;
    }
    return creations;
}

// The name with its file, so that a contract is still known once the project has another of that name.
static const char *with_source(FindingFile *file, const char *name) {
    if (!name || strchr(name, ':')) return name;
    const char *source = json_string_at(json_object_get(json_at(file->document, "contracts"), name), "source");
    const char *at_fault = json_string_at(file->document, "contract");
    if (!source && at_fault && string_equal(name, at_fault)) source = json_string_at(file->document, "file");
    return source ? arena_printf(&file->arena, "%s:%s", source, name) : name;
}

static bool read_calls(FindingFile *file) {
    const json_t *document = file->document;
    file->calls = json_object_get(document, "calls");
    migrate_json(file->calls);
    json_int_t deployments = json_integer_value(json_object_get(document, "deployments"));
    file->deployments = (size_t)deployments;
    file->set_up = read_creations(&file->arena, json_object_get(document, "set_up"));
    file->creations = read_creations(&file->arena, json_object_get(document, "creations"));
    for (size_t i = 0; i < json_array_size(file->calls); i++) {
        json_t *call = json_array_get(file->calls, i);
        const char *name = with_source(file, json_string_at(call, "contract"));
        if (name) json_object_set_new(call, "contract", json_string(name));
    }
    return json_is_array(file->calls) && deployments >= 0;
}

// A file that does not say how deep its run went, or whether it sent ether, is given the benefit of the doubt.
static void read_rules(FindingFile *file, const json_t *rules) {
    file->has_rules = rules;
    file->tool = json_string_at(rules, "tool");
    file->check = json_string_at(rules, "check");
    file->request.depth = rules ? (uint64_t)json_integer_value(json_at(rules, "depth")) : SEQUENCE_LIMIT;
    file->request.depth = MIN(file->request.depth, SEQUENCE_LIMIT);
    file->request.sends_value = !rules || json_is_true(json_at(rules, "value"));
}

static bool read_actors(Actors *actors, const json_t *object) {
    *actors = FORMAT_1_ACTORS;
    for (size_t i = 0; object && i < ACTOR_COUNT; i++)
        if (!quantity_read(&actors->all[i], json_object_get(object, actor_name(i))) ||
            word_bit_length(actors->all[i]) > 8 * ADDRESS_SIZE)
            return false;
    return true;
}

bool finding_file_read(FindingFile *file, const char *path, Error *error) {
    json_t *document = file->document = json_read(path, error);
    file->is_newer = json_integer_value(json_object_get(document, "format")) > FINDING_FORMAT;
    if (!document || !json_check_format(document, FINDING_FORMAT, path, error)) return false;
    const char *folder = path_folder(&file->arena, path_absolute(&file->arena, path)),
               *kind = json_string_at(document, "kind");
    file->request =
        (ProjectRequest){.target = path_from_json(&file->arena, folder, json_object_get(document, "target")),
                         .abi = path_from_json(&file->arena, folder, json_object_get(document, "abi")),
                         .solc = json_string_at(document, "solc"),
                         .config = path_from_json(&file->arena, folder, json_object_get(document, "config")),
                         .mode = json_string_at(document, "mode"),
                         .profile = json_string_at(document, "profile")};
    const char *within = path_from_json(&file->arena, folder, json_object_get(document, "within"));
    if (within) file->request.within = path_absolute(&file->arena, within);
    const char *scope = json_string_at(document, "scope");
    while (scope && file->scope < SCOPE_COUNT && !string_equal(scope, scope_name(file->scope))) file->scope++;
    file->subject = with_source(file, json_string_at(document, "subject"));
    file->entry_contract = with_source(file, json_string_at(document, "entry_contract"));
    file->attacker = json_string_at(document, "attacker");
    file->signature = json_string_at(document, "signature");
    file->pc = (uint32_t)json_integer_value(json_object_get(document, "pc"));
    read_rules(file, json_at(document, "rules"));
    const char *severity = json_string_at(document, "severity");
    bool is_whole = severity && severity_parse(&file->severity, severity) && kind && kind_parse(&file->kind, kind) &&
                    read_fork(file, json_at(document, "fork")) &&
                    read_actors(&file->actors, json_at(document, "actors")) && file->subject && file->entry_contract &&
                    file->signature && file->scope < SCOPE_COUNT && read_calls(file);
    return is_whole || FAIL(error, "%s is not a saved finding: those are in the findings folder of --out", path);
}

void finding_file_free(FindingFile *file) {
    json_decref(file->document);
    arena_free(&file->arena);
}
