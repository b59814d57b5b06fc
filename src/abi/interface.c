#include "abi/interface.h"

#include <ctype.h>

#include "base/vector.h"
#include "evm/keccak.h"

enum { ABI_ENTRY_LIMIT = 10000 };

// The lists of an Abi while they are filled. Each has room for every entry.
typedef struct Builder {
    Arena *arena;
    Abi *abi;
    AbiFunction *functions, *errors;
    AbiEvent *events;
} Builder;

static size_t identifier_length(const char *text) {
    size_t length = 0;
    while (is_in_identifier(text[length])) length++;
    return length;
}

static void set_signature(Arena *arena, AbiFunction *function) {
    function->signature = arena_printf(arena, "%s%s", function->name, function->inputs->canonical);
    uint8_t hash[WORD_SIZE];
    word_store(hash, keccak(bytes_of_string(function->signature)));
    function->prefix = bytes_copy(arena, (Bytes){hash, SELECTOR_SIZE});
    function->selector = abi_selector_of(function->prefix);
}

// Names are printed and written into generated source, so only identifiers are let in.
static bool parse_name(Arena *arena, const char **name, const json_t *entry, Error *error) {
    const json_t *value = json_at(entry, "name");
    if (!json_string_length(value)) return FAIL(error, "it has no \"name\"");
    if (identifier_length(json_string_value(value)) != json_string_length(value))
        return FAIL(error, "its name is not an identifier");
    *name = arena_string(arena, json_string_value(value));
    return true;
}

static AbiMutability old_mutability(const json_t *entry) {
    const json_t *constant = json_at(entry, "constant"), *payable = json_at(entry, "payable");
    if (json_is_true(payable)) return ABI_PAYABLE;
    if (json_is_true(constant)) return ABI_VIEW;
    return constant && !payable ? ABI_PAYABLE : ABI_NONPAYABLE; // before Solidity 0.4, every function took ether
}

static bool parse_mutability(AbiMutability *mutability, const json_t *entry, Error *error) {
    static const char *const names[] = {
        [ABI_PURE] = "pure", [ABI_VIEW] = "view", [ABI_NONPAYABLE] = "nonpayable", [ABI_PAYABLE] = "payable"};
    const char *name = json_string_at(entry, "stateMutability");
    if (!name) {
        *mutability = old_mutability(entry);
        return true;
    }
    for (*mutability = ABI_PURE; *mutability < COUNT_OF(names); ++*mutability)
        if (string_equal(name, names[*mutability])) return true;
    return FAIL(error, "its \"stateMutability\" is not pure, view, nonpayable or payable");
}

static bool parse_function(Arena *arena, AbiFunction *function, AbiRole role, const json_t *entry, Error *error) {
    static const char *const names[] = {
        [ABI_CONSTRUCTOR] = "constructor", [ABI_FALLBACK] = "fallback", [ABI_RECEIVE] = "receive"};
    *function = (AbiFunction){.role = role, .name = names[role], .signature = names[role]};
    if (role == ABI_FUNCTION && !parse_name(arena, &function->name, entry, error)) return false;
    function->inputs = abi_type_of_parameters(arena, json_at(entry, "inputs"), error);
    if (!function->inputs) return false;
    function->outputs = abi_type_of_parameters(arena, json_at(entry, "outputs"), error);
    if (!function->outputs || !parse_mutability(&function->mutability, entry, error)) return false;
    if (role == ABI_RECEIVE) function->mutability = ABI_PAYABLE;
    if (role == ABI_FUNCTION) set_signature(arena, function);
    return true;
}

static bool parse_event(Arena *arena, AbiEvent *event, const json_t *entry, Error *error) {
    if (!parse_name(arena, &event->name, entry, error)) return false;
    event->inputs = abi_type_of_parameters(arena, json_at(entry, "inputs"), error);
    if (!event->inputs) return false;
    event->signature = arena_printf(arena, "%s%s", event->name, event->inputs->canonical);
    event->topic = keccak(bytes_of_string(event->signature));
    event->anonymous = json_is_true(json_at(entry, "anonymous"));
    return true;
}

// A library's ABI spells storage pointers, enums and contracts as the source does: "uint256[] storage", "Lib.Kind",
// "IERC20". Any other unknown type is a mistake in the file.
static bool has_library_type(const json_t *parameters) {
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = json_array_get(parameters, i);
        const char *type = json_string_at(parameter, "type"), *internal = json_string_at(parameter, "internalType");
        if (!type) continue;
        if (strstr(type, " storage") || strchr(type, '.') || isupper((unsigned char)type[0])) return true;
        const char *declared = internal ? strchr(internal, ' ') : NULL; // after "contract" or "enum"
        if (declared && string_equal(declared + 1, type)) return true;
        if (has_library_type(json_at(parameter, "components"))) return true;
    }
    return false;
}

static bool add_function(Builder *builder, AbiRole role, const json_t *entry, Error *error) {
    if (has_library_type(json_at(entry, "inputs")) || has_library_type(json_at(entry, "outputs"))) return true;
    return parse_function(builder->arena, &builder->functions[builder->abi->functions.count++], role, entry, error);
}

static bool add_entry(Builder *builder, const json_t *entry, Error *error) {
    Arena *arena = builder->arena;
    Abi *abi = builder->abi;
    if (!json_is_object(entry)) return FAIL(error, "it is not an object");
    const char *type = json_string_at(entry, "type");
    if (!type || string_equal(type, "function")) return add_function(builder, ABI_FUNCTION, entry, error);
    if (string_equal(type, "fallback")) return add_function(builder, ABI_FALLBACK, entry, error);
    if (string_equal(type, "receive")) return add_function(builder, ABI_RECEIVE, entry, error);
    if (string_equal(type, "constructor"))
        return parse_function(arena, &abi->constructor, ABI_CONSTRUCTOR, entry, error);
    if (string_equal(type, "event")) return parse_event(arena, &builder->events[abi->events.count++], entry, error);
    if (string_equal(type, "error"))
        return parse_function(arena, &builder->errors[abi->errors.count++], ABI_FUNCTION, entry, error);
    return FAIL(error, "its \"type\" is not function, constructor, fallback, receive, event or error");
}

bool abi_parse(Arena *arena, Abi *abi, const json_t *entries, Error *error) {
    if (!json_is_array(entries)) return FAIL(error, "the ABI is not a JSON list");
    size_t count = json_array_size(entries);
    if (count > ABI_ENTRY_LIMIT) return FAIL(error, "the ABI is over the limit of %d entries", ABI_ENTRY_LIMIT);
    Builder builder = {arena, abi, ARENA_ARRAY(arena, AbiFunction, count), ARENA_ARRAY(arena, AbiFunction, count),
                       ARENA_ARRAY(arena, AbiEvent, count)};
    *abi = (Abi){.functions.items = builder.functions, .errors.items = builder.errors, .events.items = builder.events};
    if (!parse_function(arena, &abi->constructor, ABI_CONSTRUCTOR, NULL, error)) return false;
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(entries, i);
        if (add_entry(&builder, entry, error)) continue;
        const char *name = json_string_at(entry, "name");
        if (!name || !name[0] || name[identifier_length(name)]) return FAIL_WITHIN(error, "ABI entry %zu", i + 1);
        return FAIL_WITHIN(error, "ABI entry %zu (%s)", i + 1, name);
    }
    return true;
}

// The length of the parenthesised list that starts the text, or of all the text if the list is not closed.
static size_t list_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth || !length); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

static bool parse_list(Arena *arena, const AbiType **tuple, const char *text, Error *error) {
    if (text[0] != '(' || text[list_length(text)])
        return FAIL(error, "a signature is name(types) or name(types)(types)");
    *tuple = abi_type_parse(arena, text, error);
    return *tuple;
}

bool abi_function_parse(Arena *arena, AbiFunction *function, const char *signature, Error *error) {
    size_t name_length = identifier_length(signature);
    if (!name_length) return FAIL(error, "a signature starts with the function's name");
    const char *inputs = signature + name_length, *outputs = inputs + list_length(inputs);
    *function = (AbiFunction){.mutability = ABI_NONPAYABLE, .name = arena_substring(arena, signature, name_length)};
    if (!parse_list(arena, &function->inputs, arena_substring(arena, inputs, (size_t)(outputs - inputs)), error) ||
        !parse_list(arena, &function->outputs, outputs[0] ? outputs : "()", error))
        return FAIL_WITHIN(error, "%s", function->name);
    set_signature(arena, function);
    return true;
}

const AbiFunction *abi_find_signature(AbiFunctions functions, const char *signature) {
    FOR_EACH (function, &functions)
        if (string_equal(function->signature, signature)) return function;
    return NULL;
}

const AbiFunction *abi_find_selector(AbiFunctions functions, uint32_t selector) {
    FOR_EACH (function, &functions)
        if (function->selector == selector && function->role == ABI_FUNCTION) return function;
    return NULL;
}

const AbiEvent *abi_find_event(const Abi *abi, Word topic) {
    FOR_EACH (event, &abi->events)
        if (!event->anonymous && word_equal(event->topic, topic)) return event;
    return NULL;
}

static const AbiFunction *find_role(const Abi *abi, AbiRole role) {
    FOR_EACH (function, &abi->functions)
        if (function->role == role) return function;
    return NULL;
}

const AbiFunction *abi_dispatch(const Abi *abi, Bytes calldata) {
    const AbiFunction *function = NULL;
    if (calldata.size >= SELECTOR_SIZE) function = abi_find_selector(abi->functions, abi_selector_of(calldata));
    if (!calldata.size) function = find_role(abi, ABI_RECEIVE);
    return function ? function : find_role(abi, ABI_FALLBACK);
}
