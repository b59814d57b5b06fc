#include "store/call_text.h"

#include <ctype.h>

#include "abi/scan.h"
#include "sandbox/print/names.h"
#include "subject/arguments.h"

enum { QUOTE_LIMIT = 80, HINT_LIMIT = 12 };

static bool refuse(Error *error, const char *text, const char *complaint) {
    error_format(error, "\"");
    text_add_escaped(&error->text, (Bytes){(const uint8_t *)text, MIN(strlen(text), QUOTE_LIMIT)}, "\"");
    text_printf(&error->text, "\" %s", complaint);
    return false;
}

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);) text[--length] = '\0';
    return text;
}

const char *call_text_skip_quoted(const char *text) {
    for (text++; *text && *text != '"'; text++) text += *text == '\\' && text[1];
    return text + (*text != '\0');
}

bool call_text_number(Word *number, const char *text, Error *error) {
    return (*text != '-' && abi_scan_number(number, text)) || refuse(error, text, "is not a number");
}

bool call_text_address(const Sandbox *sandbox, Address *address, const char *text, Error *error) {
    if (names_find(sandbox, text, address)) return true;
    if (string_equal(text, "address(0)")) text = "0x0";
    if (string_starts_with(text, "0x") && abi_scan_number(address, text) &&
        word_equal(*address, word_to_address(*address)))
        return true;
    refuse(error, text, "is no account or contract here. There are");
    size_t count = 0;
    FOR_EACH (sender, &sandbox->senders) {
        text_add(&error->text, count++ ? ", " : " ");
        abi_print_address(&error->text, *sender, names_of(sandbox));
        if (count == HINT_LIMIT) break;
    }
    FOR_EACH (instance, &sandbox->catalog.instances) {
        text_add(&error->text, count++ ? ", " : " ");
        abi_print_address(&error->text, instance->address, names_of(sandbox));
        if (count == (size_t)4 * HINT_LIMIT) break;
    }
    return false;
}

bool call_text_selector(const Subject *subject, uint32_t *selector, const char *name, Error *error) {
    const AbiFunction *found = NULL;
    FOR_EACH (function, &subject->functions) {
        const AbiFunction *abi = function->abi;
        if (!string_equal(abi->name, name) && !string_equal(abi->signature, name)) continue;
        if (found && found->selector != abi->selector)
            return refuse(error, name, "could be several functions: give its signature, such as f(address,uint256)");
        found = abi;
    }
    if (found) *selector = found->selector;
    return found || refuse(error, name, "is no function of the project");
}

typedef struct CallReader {
    Arena *arena;
    Sandbox *sandbox;
    unsigned depth; // of calls inside calls
} CallReader;

static bool read_inner_call(const void *context, const char *text, Bytes *data);

static bool find_in_reader(const void *reader, const char *name, Address *address) {
    return names_find(((const CallReader *)reader)->sandbox, name, address);
}

// `arguments` has its brackets.
static bool encode(const CallReader *r, Bytes *data, const AbiFunction *abi, const char *arguments, Error *error) {
    bool is_raw = string_starts_with(arguments, "(raw "), has_data = abi->role == ABI_FALLBACK && arguments[1] != ')';
    if (is_raw || has_data) {
        const char *hex = arguments + (is_raw ? strlen("(raw ") : 1);
        hex = trimmed(arena_substring(r->arena, hex, strlen(hex) - 1));
        return bytes_from_hex(r->arena, data, hex) || refuse(error, hex, "is not hexadecimal");
    }
    AbiValue tuple;
    AbiDirectory directory = {find_in_reader, r, names_of(r->sandbox), read_inner_call};
    if (!abi_scan(r->arena, &tuple, abi->inputs, arguments, directory, error))
        return FAIL_WITHIN(error, "in the arguments of %s", abi->role == ABI_FUNCTION ? abi->signature : abi->name);
    *data = abi_encode(r->arena, abi->prefix, &tuple);
    return true;
}

static bool read_inner_call(const void *context, const char *text, Bytes *data) {
    CallReader inner = *(const CallReader *)context;
    const char *arguments = strchr(text, '(');
    if (!arguments || inner.depth++ == INNER_LIMIT) return false;
    Map tried = {0};
    bool is_read = false;
    FOR_EACH (function, &inner.sandbox->subject->functions) {
        const AbiFunction *abi = function->abi;
        Error misfit = {0};
        is_read = is_read || (abi->role == ABI_FUNCTION && strlen(abi->name) == (size_t)(arguments - text) &&
                              string_starts_with(text, abi->name) && map_add(&tried, abi->selector) &&
                              encode(&inner, data, abi, arguments, &misfit));
        error_free(&misfit);
    }
    map_free(&tried);
    return is_read;
}

static void offer(Targets *candidates, Target target, const char *name) {
    if (!string_equal(target.function->abi->name, name)) return;
    FOR_EACH (known, candidates)
        if (word_equal(known->address, target.address) &&
            string_equal(known->function->abi->signature, target.function->abi->signature))
            return;
    vector_push(candidates, target);
}

// What the search may call comes first. Failing that, a contract with a fallback may be a proxy for any other.
static Targets list_candidates(Sandbox *sandbox, const Address *address, const char *name) {
    Targets candidates = {0};
    FOR_EACH (target, &sandbox->catalog.targets)
        if (!address || word_equal(target->address, *address)) offer(&candidates, *target, name);
    FOR_EACH (instance, &sandbox->catalog.instances) {
        if (!instance->contract || (address ? !word_equal(instance->address, *address) : candidates.count)) continue;
        Functions functions = subject_functions(sandbox->subject, instance->contract);
        bool has_fallback = false;
        FOR_EACH (function, &functions) {
            has_fallback |= function->abi->role == ABI_FALLBACK && function->is_declared;
            if (!function_is_constructor(function)) offer(&candidates, (Target){instance->address, function}, name);
        }
        if (!address || !has_fallback || candidates.count) continue;
        FOR_EACH (function, &sandbox->subject->functions)
            if (function->abi->role == ABI_FUNCTION) offer(&candidates, (Target){*address, function}, name);
    }
    return candidates;
}

// What follows the function's types, as in `f(uint8)(77)`; null if the text does not start with those.
static const char *after_types(const AbiFunction *abi, const char *arguments) {
    const char *types = abi->role == ABI_FUNCTION ? strchr(abi->signature, '(') : NULL;
    return types && string_starts_with(arguments, types) && arguments[strlen(types)] == '(' ? arguments + strlen(types)
                                                                                            : NULL;
}

// Of overloads, the one that the arguments fit.
static bool read_function(const CallReader *r, Call *call, char *callee, const char *arguments, Error *error) {
    char *dot = strrchr(callee, '.');
    const char *name = dot ? dot + 1 : callee;
    if (dot) *dot = '\0';
    if (dot && !call_text_address(r->sandbox, &call->target, callee, error)) return false;
    Targets candidates = list_candidates(r->sandbox, dot ? &call->target : NULL, name);
    bool is_read = false, is_clear = true;
    const AbiFunction *rival = NULL;
    FOR_EACH (candidate, &candidates) {
        is_clear &= word_equal(candidate->address, candidates.items->address);
        const AbiFunction *abi = candidate->function->abi;
        if (!encode(r, &call->data, abi, after_types(abi, arguments) ?: arguments, error)) continue;
        if (is_read) rival = call->function->abi;
        is_read = true;
        call->function = candidate->function;
        call->target = candidate->address;
    }
    if (!candidates.count) refuse(error, name, dot ? "is no function of that contract" : "is no function here");
    vector_free(&candidates);
    if (is_read) error_free(error);
    if (!is_clear) return refuse(error, name, "is a function of several contracts: say which, as in Vault.deposit()");
    return rival ? FAIL(error, "the arguments fit several functions: write %s(...) or %s(...)", rival->signature,
                        call->function->abi->signature)
                 : is_read;
}

static bool read_creation(const CallReader *r, Call *call, const char *name, const char *arguments, Error *error) {
    FOR_EACH (function, &r->sandbox->subject->deployed)
        if (function_is_constructor(*function) && string_equal((*function)->contract->name, name))
            call->function = *function;
    return call->function ? encode(r, &call->data, call->function->abi, arguments, error)
                          : refuse(error, name, "is not among the contracts that a sequence deploys here");
}

// "value: 1 ether, gas: 5000"
static bool read_options(Call *call, char *text, Error *error) {
    for (char *rest = text, *option; (option = strtok_r(NULL, ",", &rest));) {
        char *colon = strchr(option, ':');
        if (colon) *colon = '\0';
        const char *name = trimmed(option);
        Word number;
        if (!colon || (!string_equal(name, "value") && !string_equal(name, "gas")))
            return refuse(error, name, "is neither value: nor gas:");
        if (!call_text_number(&number, trimmed(colon + 1), error)) return false;
        if (*name == 'v')
            call->value = number;
        else
            call->gas = (uint32_t)MIN(word_clamp(number), UINT32_MAX);
    }
    return true;
}

static bool read_sender(Sandbox *sandbox, Call *call, char *text, Error *error) {
    char *relay = strstr(text, " through ");
    if (relay) *relay = '\0';
    if (!call_text_address(sandbox, &call->sender, trimmed(text), error)) return false;
    call->relayed = relay || word_equal(call->sender, ATTACKER_CONTRACT);
    if (word_equal(call->sender, ATTACKER_CONTRACT)) call->sender = sandbox->actors->attacker;
    return true;
}

// The bracket or brace that follows the function's name. "address(0)" may come before it.
static char *end_of_name(char *text) {
    char *end = text + strcspn(text, "({");
    return string_starts_with(end, "(0)") && end[3] ? end_of_name(end + 3) : end;
}

bool call_text_read(Arena *arena, Sandbox *sandbox, Call *call, const char *text, Error *error) {
    CallReader reader = {arena, sandbox, 0};
    char *head = arena_string(arena, text), *end = end_of_name(head), *closing = *end == '{' ? strchr(end, '}') : NULL;
    const char *arguments = trimmed(arena_string(arena, closing ? closing + 1 : end));
    if (*arguments != '(' || !string_ends_with(arguments, ")"))
        return refuse(error, text, "is not a call, such as alice: Vault.deposit{value: 1 ether}(5)");
    *end = '\0';
    if (closing) *closing = '\0';
    if (closing && !read_options(call, end + 1, error)) return false;
    char *colon = strrchr(head, ':'), *callee = trimmed(colon ? colon + 1 : head);
    if (colon) *colon = '\0';
    bool creates = string_starts_with(callee, "new ");
    const Actors *actors = sandbox->actors;
    call->sender = sandbox->subject->rules.has_attacker ? creates ? actors->deployer : actors->alice
                   : sandbox->senders.count             ? sandbox->senders.items[0]
                                                        : STRANGER;
    if (colon && !read_sender(sandbox, call, head, error)) return false;
    return creates ? read_creation(&reader, call, trimmed(callee + strlen("new ")), arguments, error)
                   : read_function(&reader, call, callee, arguments, error);
}
