#include "store/call_text.h"

#include <ctype.h>

#include "abi/scan.h"
#include "sandbox/print/names.h"
#include "sandbox/read/callees.h"

enum { HINT_LIMIT = 12 };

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
    return abi_scan_number(number, text) || abi_refuse(error, text, "is not a number");
}

bool call_text_address(const Sandbox *sandbox, Address *address, const char *text, Error *error) {
    if (names_find(sandbox, text, address)) return true;
    if (string_equal(text, "address(0)")) text = "0x0";
    if (string_starts_with(text, "0x") && abi_scan_number(address, text) &&
        word_equal(*address, word_to_address(*address)))
        return true;
    abi_refuse(error, text, "is no account or contract here. There are");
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
            return abi_refuse(error, name,
                              "could be several functions: give its signature, such as f(address,uint256)");
        found = abi;
    }
    if (found) *selector = found->selector;
    return found || abi_refuse(error, name, "is no function of the project");
}

// `arguments` has its brackets.
static bool encode(Formulas *formulas, Call *call, const char *arguments, Error *error) {
    const AbiFunction *abi = call->function->abi;
    bool is_raw = string_starts_with(arguments, "(raw "), has_data = abi->role == ABI_FALLBACK && arguments[1] != ')';
    if (is_raw || has_data) {
        const char *hex = arguments + (is_raw ? strlen("(raw ") : 1);
        hex = trimmed(arena_substring(formulas->arena, hex, strlen(hex) - 1));
        return bytes_from_hex(formulas->arena, &call->data, hex) || abi_refuse(error, hex, "is not hexadecimal");
    }
    return formula_read_tuple(formulas, call, arguments, error) ||
           FAIL_WITHIN(error, "in the arguments of %s", abi->role == ABI_FUNCTION ? abi->signature : abi->name);
}

// What follows the function's types, as in `f(uint8)(77)`; null if the text does not start with those.
static const char *after_types(const AbiFunction *abi, const char *arguments) {
    const char *types = abi->role == ABI_FUNCTION ? strchr(abi->signature, '(') : NULL;
    return types && string_starts_with(arguments, types) && arguments[strlen(types)] == '(' ? arguments + strlen(types)
                                                                                            : NULL;
}

// Of overloads, the one that the arguments fit.
static bool read_function(Formulas *formulas, Call *call, char *callee, const char *arguments, Error *error) {
    char *dot = strrchr(callee, '.');
    const char *name = dot ? dot + 1 : callee;
    if (dot) *dot = '\0';
    if (dot && !call_text_address(formulas->sandbox, &call->target, callee, error)) return false;
    Targets candidates = callees_named(formulas->sandbox, dot ? &call->target : NULL, name);
    bool is_read = false, is_clear = true;
    const AbiFunction *rival = NULL;
    const Call bare = *call;
    FOR_EACH (candidate, &candidates) {
        is_clear &= word_equal(candidate->address, candidates.items->address);
        Call tried = bare;
        tried.function = candidate->function;
        tried.target = candidate->address;
        if (!encode(formulas, &tried, after_types(tried.function->abi, arguments) ?: arguments, error)) continue;
        if (is_read) rival = call->function->abi;
        is_read = true;
        *call = tried;
    }
    if (!candidates.count) abi_refuse(error, name, dot ? "is no function of that contract" : "is no function here");
    vector_free(&candidates);
    if (is_read) error_free(error);
    if (!is_clear)
        return abi_refuse(error, name, "is a function of several contracts: say which, as in Vault.deposit()");
    return rival ? FAIL(error, "the arguments fit several functions: write %s(...) or %s(...)", rival->signature,
                        call->function->abi->signature)
                 : is_read;
}

static bool read_creation(Formulas *formulas, Call *call, const char *name, const char *arguments, Error *error) {
    FOR_EACH (function, &formulas->sandbox->subject->deployed)
        if (function_is_constructor(*function) && string_equal((*function)->contract->name, name))
            call->function = *function;
    return call->function ? encode(formulas, call, arguments, error)
                          : abi_refuse(error, name, "is not among the contracts that a sequence deploys here");
}

// The first of these characters that is in no brackets or quotes, or else the end.
static char *find_outside(char *text, const char *characters) {
    for (int depth = 0; *text && (depth || !strchr(characters, *text));) {
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
        text += *text == '"' ? call_text_skip_quoted(text) - text : 1;
    }
    return text;
}

// "value: 1 ether, gas: 5000"
static bool read_options(Formulas *formulas, Call *call, char *text, Error *error) {
    while (*(text = trimmed(text))) {
        char *option = text, *end = find_outside(text, ",");
        text = end + (*end != '\0');
        *end = '\0';
        char *colon = strchr(option, ':');
        if (colon) *colon = '\0';
        const char *name = trimmed(option);
        Word gas;
        if (colon && string_equal(name, "value")) {
            if (!formula_read_ether(formulas, call, trimmed(colon + 1), error)) return false;
        } else if (colon && string_equal(name, "gas")) {
            if (!call_text_number(&gas, trimmed(colon + 1), error)) return false;
            call->gas = (uint32_t)MIN(word_clamp(gas), UINT32_MAX);
        } else {
            return abi_refuse(error, name, "is neither value: nor gas:");
        }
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

static Address usual_sender(const Sandbox *sandbox, bool creates) {
    if (sandbox->subject->rules.has_attacker) return creates ? sandbox->actors->deployer : sandbox->actors->alice;
    return sandbox->senders.count ? sandbox->senders.items[0] : STRANGER;
}

// The bracket or brace that follows the function's name. "address(0)" may come before it.
static char *end_of_name(char *text) {
    char *end = text + strcspn(text, "({");
    return string_starts_with(end, "(0)") && end[3] ? end_of_name(end + 3) : end;
}

bool call_text_read(Formulas *formulas, Call *call, const char *text, Error *error) {
    Sandbox *sandbox = formulas->sandbox;
    char *head = arena_string(formulas->arena, text), *end = end_of_name(head);
    char *closing = *end == '{' ? find_outside(end + 1, "}") : NULL;
    const char *arguments = trimmed(arena_string(formulas->arena, closing ? closing + (*closing != '\0') : end));
    if (*arguments != '(' || !string_ends_with(arguments, ")"))
        return abi_refuse(error, text, "is not a call, such as alice: Vault.deposit{value: 1 ether}(5)");
    *end = '\0';
    if (closing) *closing = '\0';
    char *colon = strrchr(head, ':'), *callee = trimmed(colon ? colon + 1 : head);
    if (colon) *colon = '\0';
    bool creates = string_starts_with(callee, "new ");
    call->sender = usual_sender(sandbox, creates);
    if (colon && !read_sender(sandbox, call, head, error)) return false;
    bool is_read = creates ? read_creation(formulas, call, trimmed(callee + strlen("new ")), arguments, error)
                           : read_function(formulas, call, callee, arguments, error);
    return is_read && (!closing || read_options(formulas, call, end + 1, error));
}
