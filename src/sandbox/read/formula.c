#include "sandbox/read/formula.h"

#include <ctype.h>

#include "abi/scan.h"
#include "evm/keccak.h"
#include "sandbox/print/names.h"
#include "sandbox/read/callees.h"

// Overloads are tried one by one, and a result may be used many times, so a short text could take any time or memory.
enum { SPENDING_LIMIT = 1 << 20, TERM_COST = 32 };

typedef struct FormulaReader {
    Formulas *formulas;
    Arena *arena;
    const char *next;
    unsigned depth;
    bool wants_bytes; // so that a call stands for its calldata, though it is a view's
    Error *error;
} FormulaReader;

static bool comes(FormulaReader *r, const char *mark) {
    while (isspace((unsigned char)*r->next)) r->next++;
    return string_starts_with(r->next, mark);
}

static bool accept(FormulaReader *r, const char *mark) {
    if (!comes(r, mark)) return false;
    r->next += strlen(mark);
    return true;
}

static bool expect(FormulaReader *r, const char *mark) {
    if (accept(r, mark)) return true;
    return *r->next ? abi_refuse(r->error, r->next, "is where \"%s\" should be", mark)
                    : FAIL(r->error, "a \"%s\" is missing", mark);
}

static const char *take_name(FormulaReader *r) {
    const char *start = r->next;
    while (is_in_identifier(*r->next)) r->next++;
    return arena_substring(r->arena, start, (size_t)(r->next - start));
}

static bool spend(FormulaReader *r, size_t bytes) {
    r->formulas->spent += bytes;
    return r->formulas->spent <= SPENDING_LIMIT || FAIL(r->error, "the formulas are too long, or come to too much");
}

static bool read_sum(FormulaReader *r, Term *term);
static AbiDirectory directory_of(const FormulaReader *r);

// After the opening bracket.
static bool read_items(FormulaReader *r, Term *term, const char *closer) {
    VECTOR(Term) items = {0};
    bool wanted_bytes = r->wants_bytes, is_read = true;
    r->wants_bytes = false;
    if (!comes(r, closer)) {
        do is_read = read_sum(r, vector_add(&items));
        while (is_read && accept(r, ","));
    }
    r->wants_bytes = wanted_bytes;
    is_read = is_read && expect(r, closer) &&
              term_of_items(r->arena, term, ARENA_COPY_ITEMS(r->arena, items), items.count, *closer == ']', r->error);
    vector_free(&items);
    return is_read;
}

// Solidity's own functions. Each is given its arguments as a tuple, and replaces that.

static bool become_bytes(FormulaReader *r, Term *term, Encoded encoded) {
    *term = term_of_bytes(r->arena, "bytes", encoded);
    return spend(r, encoded.data.size);
}

static bool pack(FormulaReader *r, Term *term) {
    Encoded encoded;
    return term_pack(r->arena, &encoded, term, r->error) && become_bytes(r, term, encoded);
}

static bool encode_after(FormulaReader *r, Term *term, Bytes prefix) {
    Encoded encoded;
    return term_encode(r->arena, &encoded, prefix, term, r->error) && become_bytes(r, term, encoded);
}

static bool encode(FormulaReader *r, Term *term) {
    return encode_after(r, term, (Bytes){0});
}

static bool hash(FormulaReader *r, Term *term) {
    Encoded encoded;
    if (!term_pack(r->arena, &encoded, term, r->error)) return false;
    *term = term_of_word(r->arena, "bytes32", keccak(encoded.data));
    return !encoded_has_signature(encoded) || FAIL(r->error, "a signature is made last, so it cannot be hashed");
}

static bool encode_with_selector(FormulaReader *r, Term *term) {
    uint8_t selector[WORD_SIZE];
    if (!term->count) return FAIL(r->error, "the function to call is missing");
    Term first = *term->items;
    if (first.type->kind == ABI_STRING) first = term_of_word(r->arena, "bytes32", keccak(first.bytes));
    if (!term_convert(r->arena, &first, abi_type_parse(r->arena, "bytes4", r->error), true, r->error)) return false;
    word_store(selector, first.word);
    return term_of_items(r->arena, term, term->items + 1, term->count - 1, false, r->error) &&
           encode_after(r, term, (Bytes){selector, SELECTOR_SIZE});
}

static const struct {
    const char *opening;
    bool (*apply)(FormulaReader *r, Term *term);
} BUILT_INS[] = {
    {"keccak256(", hash},
    {"abi.encode(", encode},
    {"abi.encodePacked(", pack},
    {"abi.encodeWithSelector(", encode_with_selector},
    {"abi.encodeWithSignature(", encode_with_selector},
    {"bytes.concat(", pack},
    {"string.concat(", pack},
};

// Moves on only if the arguments fit.
static bool read_calldata(FormulaReader *r, Encoded *encoded, const AbiFunction *abi) {
    Term tuple;
    const char *next = r->next;
    bool is_read = abi_take_value(r->arena, &tuple, abi->inputs, &next, directory_of(r), r->error) &&
                   term_encode(r->arena, encoded, abi->prefix, &tuple, r->error);
    if (!spend(r, (size_t)(next - r->next) + (is_read ? encoded->data.size : 0))) return false;
    if (!is_read) return FAIL_WITHIN(r->error, "in the arguments of %s", abi->signature);
    error_free(r->error);
    r->next = next;
    return true;
}

static bool gives_result(const FormulaReader *r, const Function *function, const Address *address) {
    const AbiType *outputs = function->abi->outputs;
    if (!function_only_reads(function) || !outputs->count) return false;
    return !r->wants_bytes || (address && outputs->count == 1 && abi_is_byte_string(outputs->items));
}

// A view gives its result, and any other function its calldata. The address may be null.
static bool read_call(FormulaReader *r, Term *term, const Address *address, const char *name) {
    Sandbox *sandbox = r->formulas->sandbox;
    Encoded encoded;
    Targets callees = callees_named(sandbox, address, name);
    Target view = {0};
    bool is_clear = true, has_view = false;
    abi_refuse(r->error, name, "is no function here%s",
               isupper((unsigned char)*name) ? ", and a struct is only its items in brackets" : "");
    FOR_EACH (callee, &callees) {
        is_clear &= word_equal(callee->address, callees.items->address);
        if (view.function || !gives_result(r, callee->function, address)) continue;
        has_view = true;
        if (read_calldata(r, &encoded, callee->function->abi)) view = *callee;
    }
    vector_free(&callees);
    if (has_view && !is_clear)
        return abi_refuse(r->error, name, "is a function of several contracts: say which, as in Vault.total()");
    if (view.function && encoded_has_signature(encoded)) return FAIL(r->error, "a view cannot be given a signature");
    if (view.function)
        return returned_by_view(r->arena, term, sandbox, view, encoded.data, &r->formulas->spent, r->error);
    Map tried = {0};
    bool is_read = false;
    FOR_EACH (function, &sandbox->subject->functions) {
        const AbiFunction *abi = function->abi;
        is_read = is_read || (!has_view && abi->role == ABI_FUNCTION && string_equal(abi->name, name) &&
                              map_add(&tried, abi->selector) && read_calldata(r, &encoded, abi));
    }
    map_free(&tried);
    if (is_read) *term = term_of_bytes(r->arena, "bytes", encoded);
    return is_read;
}

static bool read_cast(FormulaReader *r, Term *term, const AbiType *type) {
    bool wanted_bytes = r->wants_bytes;
    r->wants_bytes = type->kind == ABI_BYTES;
    bool is_read = expect(r, "(") && read_sum(r, term) && expect(r, ")");
    r->wants_bytes = wanted_bytes;
    return is_read && term_convert(r->arena, term, type, true, r->error);
}

static bool read_named(FormulaReader *r, Term *term) {
    const char *name = take_name(r);
    Word word = word_of(string_equal(name, "true"));
    if (!*name) return *r->next ? abi_refuse(r->error, r->next, "is no value") : FAIL(r->error, "a value is missing");
    if (comes(r, "(")) {
        Error not_a_type = {0};
        const AbiType *type = abi_type_parse(r->arena, string_equal(name, "payable") ? "address" : name, &not_a_type);
        error_free(&not_a_type);
        return type ? read_cast(r, term, type) : read_call(r, term, NULL, name);
    }
    if (string_equal(name, "signature"))
        *term = term_of_signature(r->arena);
    else if (string_equal(name, "true") || string_equal(name, "false"))
        *term = term_of_word(r->arena, "bool", word);
    else if (names_find(r->formulas->sandbox, name, &word))
        *term = term_of_word(r->arena, "address", word);
    else
        return abi_refuse(r->error, name, "is no account or contract here");
    return true;
}

static bool read_number(FormulaReader *r, Term *term) {
    const char *start = r->next;
    Bytes bytes;
    Word number;
    if (string_starts_with(start, "0x") && bytes_from_hex(r->arena, &bytes, take_name(r))) {
        *term = term_of_hex(r->arena, bytes);
        return true;
    }
    r->next = start;
    if (!abi_take_number(&number, &r->next)) return abi_refuse(r->error, start, "is not a number");
    *term = term_of_word(r->arena, string_starts_with(start, "type(int") ? "int256" : "uint256", number);
    return true;
}

// After "block.".
static bool read_block_value(FormulaReader *r, Term *term) {
    const Block *block = &r->formulas->sandbox->vm->block;
    const char *name = take_name(r);
    bool is_time = string_equal(name, "timestamp"), is_number = string_equal(name, "number");
    *term = term_of_word(r->arena, "uint256",
                         is_time     ? block->timestamp
                         : is_number ? block->number
                                     : word_of(block->chain_id));
    return is_time || is_number || string_equal(name, "chainid") ||
           abi_refuse(r->error, name, "is not timestamp, number or chainid");
}

static bool read_simple(FormulaReader *r, Term *term) {
    Formulas *formulas = r->formulas;
    if (accept(r, "block.")) return read_block_value(r, term);
    if (comes(r, "\"") || comes(r, "'")) {
        *term = term_of_bytes(r->arena, "string", (Encoded){.data = abi_take_quoted(r->arena, &r->next)});
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(BUILT_INS); i++)
        if (accept(r, BUILT_INS[i].opening)) return read_items(r, term, ")") && BUILT_INS[i].apply(r, term);
    if (isdigit((unsigned char)*r->next) || comes(r, "type(")) return read_number(r, term);
    if (*r->next == '$' && isdigit((unsigned char)r->next[1]))
        return returned_by_call(r->arena, term, formulas->sandbox, formulas->returned,
                                strtoull(r->next + 1, (char **)&r->next, 10), &formulas->spent, r->error);
    if (accept(r, "[")) return read_items(r, term, "]");
    if (!accept(r, "(")) return read_named(r, term);
    if (!read_items(r, term, ")")) return false;
    if (term->count == 1) *term = *term->items;
    return true;
}

// After the dot.
static bool read_member(FormulaReader *r, Term *term) {
    const char *name = take_name(r);
    Address address = term->word;
    if (term->type->kind == ABI_ADDRESS && comes(r, "(")) return read_call(r, term, &address, name);
    if (term->type->kind == ABI_ADDRESS && string_equal(name, "balance")) {
        *term = term_of_word(r->arena, "uint256", sandbox_account(r->formulas->sandbox, address)->balance);
        term_set_source(r->arena, term, (Recipe){RECIPE_BALANCE, .account = address});
        return true;
    }
    if (term->type->kind == ABI_BYTES && strlen(name) == 1 && strchr("vrs", *name) && term_has_signature(term))
        return term_convert(r->arena, term, abi_type_parse(r->arena, *name == 'v' ? "uint8" : "bytes32", r->error),
                            false, r->error);
    for (size_t i = 0; *name && term->type->kind == ABI_TUPLE && i < term->count; i++) {
        if (!string_equal(term->type->items[i].name, name)) continue;
        *term = term->items[i];
        return true;
    }
    return abi_refuse(r->error, name, "is no member of this %s", term->type->canonical);
}

// After the opening bracket.
static bool read_item(FormulaReader *r, Term *term) {
    Word index;
    if (!abi_take_number(&index, &r->next) || word_clamp(index) >= term->count)
        return FAIL(r->error, "this %s has no such item", term->type->canonical);
    *term = term->items[word_clamp(index)];
    return expect(r, "]");
}

static bool read_factor(FormulaReader *r, Term *term);

static bool read_power(FormulaReader *r, Term *term) {
    Term operand;
    if (accept(r, "-")) {
        *term = term_of_word(r->arena, "int256", word_of(0));
        return read_factor(r, &operand) && term_compute(r->arena, term, '-', operand, r->error);
    }
    bool is_read = read_simple(r, term);
    while (is_read && (comes(r, ".") || comes(r, "[")))
        is_read = *r->next++ == '.' ? read_member(r, term) : read_item(r, term);
    if (!is_read || !accept(r, "**")) return is_read;
    return read_factor(r, &operand) && term_compute(r->arena, term, '^', operand, r->error) &&
           (!term_is_beyond(term) || comes(r, "-") || FAIL(r->error, TERM_TOO_LARGE));
}

// All nesting passes through here.
static bool read_factor(FormulaReader *r, Term *term) {
    if (r->depth == ABI_DEPTH_LIMIT) return FAIL(r->error, "the formula is nested too deeply");
    r->depth++;
    bool is_read = spend(r, TERM_COST) && read_power(r, term) && spend(r, 0);
    r->depth--;
    return is_read;
}

static bool read_chain(FormulaReader *r, Term *term, const char *symbols, bool (*read)(FormulaReader *, Term *)) {
    bool is_read = read(r, term);
    while (is_read && comes(r, "") && *r->next && strchr(symbols, *r->next)) {
        char symbol = *r->next++;
        Term operand;
        is_read = read(r, &operand) && term_compute(r->arena, term, symbol, operand, r->error);
    }
    return is_read;
}

static bool read_product(FormulaReader *r, Term *term) {
    return read_chain(r, term, "*/%", read_factor);
}

static bool read_sum(FormulaReader *r, Term *term) {
    return read_chain(r, term, "+-", read_product);
}

// Text often has brackets and dollars, so a string's formula must start as no text does.
static bool is_formula(const AbiType *type, const char *text) {
    bool is_result = *text == '$' && isdigit((unsigned char)text[1]);
    if (type->kind == ABI_STRING)
        return is_result || string_starts_with(text, "abi.encode") || string_starts_with(text, "string(") ||
               string_starts_with(text, "string.concat(");
    bool takes_text = type->kind == ABI_BYTES || type->kind == ABI_FIXED_BYTES;
    return is_result || strpbrk(text, takes_text ? "(" : "($*/%") || strstr(text, ".balance") ||
           strstr(text, "block.") || string_equal(text, "signature") || string_starts_with(text, "signature.");
}

static bool work_out(const void *context, AbiValue *value, const char *text, Error *error) {
    const AbiType *type = value->type;
    FormulaReader r = *(const FormulaReader *)context;
    r.next = text;
    r.wants_bytes = type->kind == ABI_BYTES;
    r.error = error;
    if (!read_sum(&r, value)) return false;
    if (comes(&r, "") && *r.next) return abi_refuse(error, r.next, "is more than the formula can take");
    return term_convert(r.arena, value, type, false, error);
}

static bool find_address(const void *reader, const char *name, Address *address) {
    return names_find(((const FormulaReader *)reader)->formulas->sandbox, name, address);
}

static AbiDirectory directory_of(const FormulaReader *r) {
    return (AbiDirectory){find_address, r, names_of(r->formulas->sandbox), is_formula, work_out};
}

static bool read_value(Formulas *formulas, Term *term, const AbiType *type, const char *text, Error *error) {
    FormulaReader r = {formulas, .arena = formulas->arena};
    return abi_scan(r.arena, term, type, text, directory_of(&r), error);
}

void formulas_note_result(Formulas *formulas, const Call *call, const Outcome *outcome) {
    formulas->returned = returned_add(formulas->arena, formulas->returned, formulas->sandbox, call, outcome);
}

Probe formulas_look_ahead(const Formulas *formulas, const Call *call) {
    Probe probe = probe_begin_unseen(formulas->sandbox, NULL);
    sandbox_advance_block(formulas->sandbox, call);
    return probe;
}

static bool may_have_recipes(const Formulas *formulas, const Call *call) {
    return formulas->sandbox->subject->rules.has_attacker && !call->function->opens;
}

static void add_recipes(Arena *arena, Call *call, Recipes more) {
    Recipe *all = ARENA_ARRAY(arena, Recipe, call->recipes.count + more.count);
    size_t count = 0;
    FOR_EACH (recipe, &call->recipes) all[count++] = *recipe;
    FOR_EACH (recipe, &more) all[count++] = *recipe;
    call->recipes = (Recipes){all, count};
}

static bool set_arguments(Formulas *formulas, Call *call, const Term *tuple, Error *error) {
    const Actors *actors = formulas->sandbox->actors;
    Encoded encoded;
    Word key;
    if (!term_encode(formulas->arena, &encoded, (Bytes){0}, tuple, error)) return false;
    if (encoded_has_signature(encoded) &&
        !(may_have_recipes(formulas, call) && actors_find_key(actors, call_actor(call, actors), &key)))
        return FAIL(error, "the sender cannot sign here");
    call->data = bytes_join(formulas->arena, call->function->abi->prefix, encoded.data);
    if (may_have_recipes(formulas, call)) add_recipes(formulas->arena, call, encoded.recipes);
    return true;
}

bool formula_read_tuple(Formulas *formulas, Call *call, const char *arguments, Error *error) {
    Term tuple;
    return read_value(formulas, &tuple, call->function->abi->inputs, arguments, error) &&
           set_arguments(formulas, call, &tuple, error);
}

bool formula_read_list(Formulas *formulas, Call *call, Strings arguments, Error *error) {
    const AbiFunction *abi = call->function->abi;
    Term tuple = {abi->inputs, .items = ARENA_ARRAY(formulas->arena, Term, abi->inputs->count), abi->inputs->count};
    if (arguments.count != tuple.count)
        return FAIL(error, "%s takes %zu, not %zu", abi->signature, tuple.count, arguments.count);
    for (size_t i = 0; i < tuple.count; i++)
        if (!read_value(formulas, &tuple.items[i], &abi->inputs->items[i], arguments.items[i], error))
            return FAIL_WITHIN(error, "in argument %zu of %s", i + 1, abi->name);
    return set_arguments(formulas, call, &tuple, error);
}

static bool read_amount(Formulas *formulas, Term *term, const char *text, Error *error) {
    return read_value(formulas, term, abi_type_parse(formulas->arena, "uint256", error), text, error) &&
           (!term_has_signature(term) || FAIL(error, "a signature is not a number"));
}

bool formula_read_ether(Formulas *formulas, Call *call, const char *text, Error *error) {
    Term term;
    if (!read_amount(formulas, &term, text, error)) return false;
    call->value = term.word;
    if (!term_share(&term) || !may_have_recipes(formulas, call) || word_bit_length(term.word) > ETHER_BITS) return true;
    Recipe recipe = *term_share(&term);
    recipe.place = RECIPE_FOR_VALUE;
    recipe.bits = ETHER_BITS;
    add_recipes(formulas->arena, call, (Recipes){&recipe, 1});
    return true;
}

bool formula_read_number(Formulas *formulas, Word *number, const char *text, Error *error) {
    Term term;
    if (!read_amount(formulas, &term, text, error)) return false;
    *number = term.word;
    return true;
}
