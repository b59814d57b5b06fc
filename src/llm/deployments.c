#include "llm/deployments.h"

#include <strings.h>

#include "abi/scan.h"
#include "llm/answer.h"
#include "llm/prompt.h"
#include "llm/written.h"
#include "sandbox/print/names.h"
#include "sandbox/rule_check.h"

PROMPT(deployments);

static const char *name_of(Arena *arena, const Function *function) {
    const char *contract = function->contract->unique_name;
    return function_is_constructor(function) ? contract : arena_printf(arena, "%s.%s", contract, function->abi->name);
}

static bool has_choices(const Subject *subject, const Function *function) {
    return function->abi->inputs->count || written_takes_ether(&subject->rules, function);
}

// Of those with something to choose.
static Strings list_names(Arena *arena, const Subject *subject, bool with_parameters) {
    const char **names = ARENA_ARRAY(arena, const char *, subject->deployed.count);
    size_t count = 0;
    FOR_EACH (function, &subject->deployed)
        if (has_choices(subject, *function))
            names[count++] = arena_printf(arena, "%s%s", name_of(arena, *function),
                                          with_parameters ? written_parameters(arena, (*function)->abi) : "");
    return (Strings){names, count};
}

json_t *deployments_schema(const Subject *subject) {
    Arena arena = {0};
    Strings names = list_names(&arena, subject, false);
    size_t most = 0;
    FOR_EACH (function, &subject->deployed) most = MAX(most, (*function)->abi->inputs->count);
    json_t *schema = NULL;
    if (names.count) {
        json_t *fields = json_pack("{so so so}", "contract", schema_of_choice(names), "arguments",
                                   written_arguments_schema(most), "value", schema_of_string());
        schema = schema_of_list(schema_of_object(fields), 0, names.count);
    }
    arena_free(&arena);
    return schema;
}

const char *deployments_format(Arena *arena, const Subject *subject) {
    Strings names = list_names(arena, subject, false);
    if (!names.count) return "";
    return prompt_fill(arena, embedded_deployments_txt,
                       FIELDS({"example", prompt_list(arena, (Strings){names.items, 1})},
                              {"choices", prompt_list(arena, list_names(arena, subject, true))}));
}

// Gives each deployment its item of the list, if it has one.
static bool match(Arena *arena, const json_t **items, Sequence present, const json_t *list, Error *complaint) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *name = answer_text(arena, json_object_get(item, "contract"));
        size_t at = 0;
        while (at < present.count && strcasecmp(name_of(arena, present.items[at].function), name) != 0) at++;
        if (at == present.count) return abi_refuse(complaint, name, "is not among the deployments");
        if (items[at]) return abi_refuse(complaint, name, "is deployed only once");
        items[at] = item;
    }
    return true;
}

static bool change(Formulas *formulas, const Runner *runner, Call *call, const json_t *item, Error *complaint) {
    Arena *arena = formulas->arena;
    Probe ahead = formulas_look_ahead(formulas, call);
    bool is_read = written_set_arguments(formulas, call, written_arguments(arena, json_object_get(item, "arguments")),
                                         complaint) &&
                   written_set_ether(formulas, call, answer_text(arena, json_object_get(item, "value")), complaint);
    probe_end(&ahead);
    if (!is_read) return false;
    const char *rule = rule_broken_by(runner, call);
    if (rule) return FAIL(complaint, "it %s", rule);
    return rule_is_wired(runner, call) || FAIL(complaint, "it must be given the real contracts that it asks for");
}

static bool deploy(Runner *runner, const Call *call, bool may_fail, Error *complaint) {
    Outcome outcome = runner_push(runner, call);
    if (outcome.status == STATUS_SUCCESS || may_fail) return true;
    error_format(complaint, "it fails: ");
    names_print_failure(&complaint->text, runner->sandbox, outcome.status, outcome.output);
    return false;
}

// Which of them fail as they are: the search has given up on those.
static const bool *find_hopeless(Arena *arena, Runner *runner, Sequence present) {
    bool *fails = ARENA_ARRAY(arena, bool, present.count);
    runner_restart(runner, (Sequence){0});
    for (size_t i = 0; i < present.count; i++)
        fails[i] = runner_push(runner, &present.items[i]).status != STATUS_SUCCESS;
    return fails;
}

bool deployments_read(Arena *arena, Runner *runner, Sequence *chosen, Sequence present, const json_t *list,
                      Error *complaint) {
    *chosen = present;
    if (!json_array_size(list)) return true;
    const json_t **items = ARENA_ARRAY(arena, const json_t *, present.count);
    if (!match(arena, items, present, list, complaint)) return false;
    const bool *is_hopeless = find_hopeless(arena, runner, present);
    Sequence changed = {ARENA_COPY_ITEMS(arena, present), present.count};
    Formulas formulas = {.arena = arena, .sandbox = runner->sandbox};
    runner_restart(runner, (Sequence){0});
    for (size_t i = 0; i < changed.count; i++) {
        Call *call = &changed.items[i];
        if ((items[i] && !change(&formulas, runner, call, items[i], complaint)) ||
            !deploy(runner, call, is_hopeless[i] && !items[i], complaint))
            return FAIL_WITHIN(complaint, "%s", name_of(arena, call->function));
    }
    *chosen = changed;
    return true;
}
