#include "campaign/refit.h"

#include "abi/value.h"
#include "evm/address.h"
#include "sandbox/call_json.h"

static bool is_text(const json_t *value, const char *text) {
    return json_is_string(value) && string_equal(json_string_value(value), text);
}

// A function that can change the subject and that it did not have when the finding was saved, or null.
static const char *new_function(const FindingFile *file, const Subject *subject) {
    const json_t *known = json_object_get(file->document, "interface");
    FOR_EACH (function, &subject->contract->abi.functions) {
        bool is_known = function->mutability <= ABI_VIEW;
        for (size_t i = 0; i < json_array_size(known); i++)
            is_known |= is_text(json_array_get(known, i), function->signature);
        if (!is_known) return function->signature;
    }
    return NULL;
}

static const Function *entry_of(const FindingFile *file, const Subject *subject) {
    const Function *found = NULL;
    FOR_EACH (function, &subject->functions)
        if (string_equal(function->contract->name, file->entry_contract) &&
            string_equal(function->abi->signature, file->signature) &&
            (!found || function->contract == subject->contract))
            found = function;
    return found;
}

static bool is_call_of(const json_t *call, const Function *function) {
    return is_text(json_object_get(call, "contract"), function->contract->name) &&
           is_text(json_object_get(call, "function"), function->abi->signature);
}

// The saved call for one of today's deployments. A contract that is new gets zeros: the sequence has no use for it.
static json_t *deployment_for(Arena *arena, const json_t *calls, size_t saved_count, const Subject *subject,
                              const Function *function) {
    for (size_t i = 0; i < saved_count; i++)
        if (is_call_of(json_array_get(calls, i), function)) return json_incref(json_array_get(calls, i));
    AbiValue zeros = abi_zero(arena, function->abi->inputs);
    return json_pack("{ss ss ss ss}", "contract", function->contract->name, "function", function->abi->signature,
                     "sender", word_hex(subject->settings.deployer, 2 * ADDRESS_SIZE).text, "data",
                     bytes_to_hex(arena, abi_encode(arena, function->abi->prefix, &zeros)));
}

// A whole project's deployments are today's, whatever they were then.
static Fit read_calls(Arena *arena, Sequence *sequence, const Subject *subject, const json_t *saved, size_t saved_count,
                      Error *error) {
    if (subject->scope != SCOPE_PROJECT || !saved_count || saved_count > json_array_size(saved))
        return sequence_from_json(arena, sequence, subject, saved, error);
    json_t *calls = json_array();
    FOR_EACH (function, &subject->deployed)
        json_array_append_new(calls, deployment_for(arena, saved, saved_count, subject, *function));
    for (size_t i = saved_count; i < json_array_size(saved); i++) json_array_append(calls, json_array_get(saved, i));
    Fit fit = sequence_from_json(arena, sequence, subject, calls, error);
    json_decref(calls);
    return fit;
}

static Creations creations_of(FindingFile *file) {
    const json_t *list = json_object_get(file->document, "creations");
    Creations creations = {ARENA_ARRAY(&file->arena, Creation, json_array_size(list)), 0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        Creation creation = {.name = json_string_at(json_array_get(list, i), "contract")};
        const char *address = json_string_at(json_array_get(list, i), "address");
        if (creation.name && address && word_parse(&creation.address, address))
            creations.items[creations.count++] = creation;
    }
    return creations;
}

Refit refit(FindingFile *file, Runner *runner, Sequence *sequence, const Function **entry, Error *error) {
    const Subject *subject = runner->sandbox->subject;
    size_t deployments = (size_t)json_integer_value(json_object_get(file->document, "deployments"));
    Fit fit = read_calls(&file->arena, sequence, subject, file->calls, deployments, error);
    if (fit == FIT_UNDEPLOYABLE || fit == FIT_DAMAGED) return REFIT_FAILS;
    const char *successor = fit == FIT_OUTDATED ? new_function(file, subject) : NULL;
    if (successor) {
        text_printf(&error->text, ". %s is new and may have the same fault: fuzz again", successor);
        return REFIT_FAILS;
    }
    *entry = entry_of(file, subject);
    if (fit == FIT_WHOLE && !*entry) error_format(error, "its function no longer exists");
    if (fit == FIT_OUTDATED || !*entry) return REFIT_GONE;
    relocate(&file->arena, runner, *sequence, creations_of(file));
    return REFIT_RUNS;
}

bool refit_calls(Arena *arena, Runner *runner, Sequence *sequence, const json_t *calls) {
    const Subject *subject = runner->sandbox->subject;
    Address deployer = subject->settings.deployer;
    Creations once = {ARENA_ARRAY(arena, Creation, json_array_size(calls)), 0};
    size_t deployments = 0;
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        const char *name = json_string_at(call, "contract");
        if (name && !json_object_get(call, "target")) {
            once.items[once.count] = (Creation){name, address_of_create(deployer, once.count)};
            once.count++;
            deployments = i + 1;
        }
    }
    // Initialisers follow the last constructor, once each.
    FOR_EACH (function, &subject->deployed) deployments += is_call_of(json_array_get(calls, deployments), *function);
    Error error = {0};
    bool fits = read_calls(arena, sequence, subject, calls, deployments, &error) == FIT_WHOLE;
    if (fits) relocate(arena, runner, *sequence, once);
    error_free(&error);
    return fits;
}
