#include "harness/write/arguments.h"

#include "abi/print.h"
#include "project/solidity/spelling.h"
#include "subject/parameter.h"

enum { INPUT_LIMIT = 7 }; // more are too deep for the stack, without the optimiser

typedef struct Speller {
    Binder *binder;
    Arena *arena;
    const CallBounds *bounds;
    bool in_set_up;
    const char **passed; // each argument, once it is spelled
    const char **plain;  // each that is a scalar, as its elementary type
    Map locals;
    size_t inputs, names_used;
    Text parameters, statements;
    const char *objection;
} Speller;

static bool is_elementary(const char *name, const AbiType *type) {
    size_t length = strcspn(name, "[ ");
    return length == strcspn(type->canonical, "[") && strncmp(name, type->canonical, length) == 0;
}

static const char *type_name(Speller *s, const AbiType *type) {
    const char *name = *type->internal_type ? type->internal_type : type->canonical;
    if (!string_starts_with(name, "address payable") && strchr(name, ' ')) name = strchr(name, ' ') + 1;
    Bytes first = {(const uint8_t *)name, strcspn(name, ".[")};
    if (*name == '(' || string_starts_with(type->internal_type, "function"))
        s->objection = "it takes a type that has no name";
    else if (!is_elementary(name, type) && !symbols_find(&s->binder->harness->symbols, first))
        s->objection = arena_printf(s->arena, "its type %s cannot be imported", spelling_string(s->arena, first));
    return name;
}

// From the elementary type to the declared one.
static const char *wrap(Speller *s, const AbiType *type, const char *plain) {
    const char *name = type_name(s, type);
    if (string_equal(name, "address payable")) return arena_printf(s->arena, "payable(%s)", plain);
    if (is_elementary(name, type)) return plain;
    if (string_starts_with(type->internal_type, "contract "))
        return arena_printf(s->arena, "%s(payable(%s))", name, plain);
    return arena_printf(s->arena, "%s%s(%s)", name, string_starts_with(type->internal_type, "enum ") ? "" : ".wrap",
                        plain);
}

static const char *unwrap(Speller *s, const AbiType *type, const char *typed) {
    const char *name = type_name(s, type);
    if (is_elementary(name, type)) return typed;
    if (strchr(type->internal_type, ' ')) return arena_printf(s->arena, "%s(%s)", type->canonical, typed);
    return arena_printf(s->arena, "%s.unwrap(%s)", name, typed);
}

const char *arguments_plain(Arena *arena, const Binding *binding) {
    return binding->contract ? arena_printf(arena, "address(%s)", binding->name) : binding->name;
}

static const char *bound_name(Speller *s, Word value, bool is_word) {
    const Binding *binding = binder_bind(s->binder, value, is_word);
    if (!binding) return NULL;
    s->names_used++;
    return s->in_set_up ? arena_printf(s->arena, "d.%s", binding->name) : arguments_plain(s->arena, binding);
}

// Null for a secret, and for a contract that the set-up cannot find.
static const char *literal(Speller *s, const AbiValue *value) {
    const AbiType *type = value->type;
    const Secrets *secrets = s->binder->harness->audit->project->secrets;
    Word word = value->word;
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, word);
    if (abi_is_scalar(type) ? secrets_are_in(secrets, word) : secrets_split(s->arena, secrets, value->bytes).count)
        return NULL;
    switch (type->kind) {
    case ABI_ADDRESS:
        return word_clamp(word) <= UINT16_MAX ? arena_printf(s->arena, "address(%s)", spelling_number(s->arena, word))
                                              : bound_name(s, word, false);
    case ABI_BOOL: return word_is_zero(word) ? "false" : "true";
    case ABI_FIXED_BYTES:
        return (type->bits == WORD_BITS && !word_is_zero(word) ? bound_name(s, word, true) : NULL)
                   ?: arena_printf(s->arena, "%s(%s)", type->canonical,
                                   word_is_zero(word) ? "0" : bytes_to_hex(s->arena, (Bytes){bytes, type->bits / 8}));
    case ABI_BYTES:
        return arena_printf(s->arena, value->bytes.size ? "hex\"%s\"" : "\"%s\"",
                            bytes_to_hex(s->arena, value->bytes) + 2);
    case ABI_STRING: {
        const char *text = spelling_string(s->arena, value->bytes);
        return strstr(text, "\\x") ? arena_printf(s->arena, "string(bytes(%s))", text) : text;
    }
    case ABI_INT:
        if (word_is_negative(word))
            return arena_printf(s->arena, "-(%s)", spelling_number(s->arena, word_negate(word)));
        return spelling_number(s->arena, word);
    default: return spelling_number(s->arena, word);
    }
}

static const char *argument_at(Speller *s, size_t index);

// A view may be given an argument that comes after the one that it bounds.
static const char *plain_argument_at(Speller *s, size_t index) {
    if (!s->plain[index]) argument_at(s, index);
    return s->plain[index];
}

static const char *view_call(Speller *s, const Getter *view) {
    Text text = {0};
    text_printf(&text, "%s.%s(", binder_find(s->binder, view->account)->name, view->abi->name);
    for (size_t i = 0; i < view->abi->inputs->count; i++) {
        int input = view->inputs[i];
        const AbiType *type = &view->abi->inputs->items[i];
        const char *plain = input == INPUT_SENDER   ? "actor"
                            : input == INPUT_TARGET ? bound_name(s, s->bounds->target, false)
                                                    : plain_argument_at(s, (size_t)input);
        text_printf(&text, "%s%s", i ? ", " : "", wrap(s, type, plain));
    }
    text_add(&text, ")");
    return text_finish(&text, s->arena);
}

static const char *one_of(Speller *s, Addresses choices, const char *input) {
    if (choices.count == 1 || !input) return bound_name(s, *choices.items, false);
    Text text = {0};
    FOR_EACH (choice, &choices) text_printf(&text, "%s%s", text.length ? ", " : "[", bound_name(s, *choice, false));
    text_printf(&text, "][uint160(%s) %% %zu]", input, choices.count);
    return text_finish(&text, s->arena);
}

static const char *bounded_number(Speller *s, const Bound *bound, const char *input) {
    if (bound->kind == BOUND_PAID) return "paid";
    if (bound->kind == BOUND_VIEW) return view_call(s, &bound->view);
    const char *high = bound->kind == BOUND_UP_TO ? view_call(s, &bound->view) : spelling_number(s->arena, bound->high);
    if (bound->kind == BOUND_UP_TO || bound->kind == BOUND_LIMIT) high = arena_printf(s->arena, "beyond(%s)", high);
    return arena_printf(s->arena, "%sbound(%s, %s, %s)", bound->kind == BOUND_FUTURE ? "block.timestamp + " : "", input,
                        spelling_number(s->arena, bound->low), high);
}

static bool takes_input(const Bound *bound) {
    FOR_EACH (item, bound)
        if (takes_input(item)) return true;
    BoundKind kind = bound->kind;
    return bound->value->type->kind < ABI_FIXED_ARRAY && kind != BOUND_FIXED && kind != BOUND_VIEW &&
           kind != BOUND_PAID && (kind != BOUND_AMONG || bound->choices.count > 1);
}

// A leaf in its elementary type. Without an input from the fuzzer, it is the example's own value. Null if that cannot
// be spelled.
static const char *leaf(Speller *s, const Bound *bound, const char *input) {
    const AbiType *type = bound->value->type;
    if ((bound->kind == BOUND_SENDER || bound->kind == BOUND_ACTOR) && !input) return "actor";
    if (bound->kind == BOUND_SENDER) return arena_printf(s->arena, "mostlyActor(%s)", input);
    if (bound->kind == BOUND_AMONG) return one_of(s, bound->choices, input);
    if (bound->kind == BOUND_FIXED || (!input && takes_input(bound))) return literal(s, bound->value) ?: input;
    if (bound->kind == BOUND_NONE)
        return type->members ? arena_printf(s->arena, "%s %% %u", input, type->members) : input;
    if (bound->kind == BOUND_ACTOR) return arena_printf(s->arena, "anyActor(%s)", input);
    if (bound->kind == BOUND_MAGNITUDE)
        return arena_printf(s->arena, "%s %% (%s)", input, spelling_number(s->arena, bound->high));
    const char *wide = bounded_number(s, bound, input);
    return string_equal(type->canonical, "uint256") ? wide : arena_printf(s->arena, "%s(%s)", type->canonical, wide);
}

// Sets each leaf under the path. Where that holds the fuzzer's input, a leaf is made from what is there.
static void fill(Speller *s, const char *path, const Bound *bound, const AbiType *type, bool holds_input) {
    if (type->kind < ABI_FIXED_ARRAY) {
        const char *plain = holds_input && bound->kind == BOUND_NONE
                                ? NULL
                                : leaf(s, bound, holds_input ? unwrap(s, type, path) : NULL);
        if (plain) text_printf(&s->statements, "%s = %s;\n", path, wrap(s, type, plain));
        return;
    }
    if (type->kind == ABI_ARRAY)
        text_printf(&s->statements, "%s = new %s(%zu);\n", path, type_name(s, type), bound->count);
    for (size_t i = 0; i < bound->count; i++) {
        const AbiType *item = abi_item_type(type, i);
        fill(s,
             type->kind == ABI_TUPLE ? arena_printf(s->arena, "%s.%s", path, item->name)
                                     : arena_printf(s->arena, "%s[%zu]", path, i),
             &bound->items[i], item, holds_input && type->kind != ABI_ARRAY);
    }
}

static const char *new_local(Speller *s, const char *wish) {
    const char *name = wish + strspn(wish, "_");
    if (!spelling_is_identifier(name)) name = spelling_camel_case(s->arena, wish, false);
    if (!*name) name = "argument";
    while (!spelling_is_identifier(name) || binder_has_name(s->binder, name) || !map_add(&s->locals, hash_string(name)))
        name = arena_printf(s->arena, "%s_", name);
    return name;
}

// False if there is no room for another.
static bool add_input(Speller *s, const char *type, const AbiType *abi, const char *name) {
    if (s->inputs == INPUT_LIMIT) return false;
    s->inputs++;
    text_printf(&s->parameters, ", %s%s %s", type, abi_is_scalar(abi) ? "" : " memory", name);
    return true;
}

static const char *spell_leaf(Speller *s, const Bound *bound, const char *name) {
    const AbiType *type = bound->value->type;
    const char *fixed = takes_input(bound) ? NULL : leaf(s, bound, NULL);
    if (!fixed && !s->in_set_up && add_input(s, type->canonical, type, name)) {
        const char *bounded = leaf(s, bound, name);
        if (bounded != name) text_printf(&s->statements, "%s = %s;\n", name, bounded);
        return name;
    }
    fixed = fixed ?: leaf(s, bound, NULL);
    if (!fixed) s->objection = "it needs a secret, or a contract that the set-up keeps no name for";
    return fixed ?: "";
}

// The fuzzer's own lists are seldom of a length that works, so it gives only the first item.
static const char *spell_list(Speller *s, const Bound *bound, const AbiType *type, const char *name) {
    const char *list = type_name(s, type);
    if (!bound->count) return arena_printf(s->arena, "new %s(0)", list);
    text_printf(&s->statements, "%s memory %s = new %s(%zu);\n", list, name, list, bound->count);
    const AbiType *item = type->items;
    const char *first = new_local(s, arena_printf(s->arena, "first %s", name));
    bool has_input =
        takes_input(bound->items) && item->kind != ABI_ARRAY && add_input(s, type_name(s, item), item, first);
    if (has_input) text_printf(&s->statements, "%s[0] = %s;\n", name, first);
    for (size_t i = 0; i < bound->count; i++)
        fill(s, arena_printf(s->arena, "%s[%zu]", name, i), &bound->items[i], item, has_input && !i);
    return name;
}

// Many handlers pass the same struct, so it gets a function of its own.
static const char *spell_constant(Speller *s, const Bound *bound, const AbiType *type) {
    Text outer = s->statements;
    size_t used = s->names_used;
    s->statements = (Text){0};
    fill(s, "result", bound, type, false);
    const char *statements = text_finish(&s->statements, s->arena), *name = type_name(s, type);
    s->statements = outer;
    if (s->objection) return "";
    MapValue *known = map_at(&s->binder->constants, hash_mix(hash_string(name), hash_string(statements)));
    if (!known->pointer) {
        known->pointer = (void *)binder_new_name(
            s->binder, spelling_camel_case(s->arena, arena_printf(s->arena, "usual %s", name), false));
        text_printf(&s->binder->harness->helpers, "\nfunction %s() internal %s returns (%s memory result) {\n%s}\n",
                    (const char *)known->pointer, s->names_used > used ? "view" : "pure", name, statements);
    }
    return arena_printf(s->arena, "%s()", (const char *)known->pointer);
}

static const char *spell_argument(Speller *s, size_t index) {
    const Bound *bound = &s->bounds->arguments.items[index];
    const AbiType *type = &s->bounds->arguments.value->type->items[index];
    const char *name = new_local(s, type->name);
    s->plain[index] = name; // for now, since two arguments may bound each other
    if (type->kind < ABI_FIXED_ARRAY) return wrap(s, type, s->plain[index] = spell_leaf(s, bound, name));
    if (type->kind == ABI_ARRAY) return spell_list(s, bound, type, name);
    if (!s->in_set_up && bound_is_constant(bound)) return spell_constant(s, bound, type);
    bool has_input = takes_input(bound) && add_input(s, type_name(s, type), type, name);
    if (!has_input) text_printf(&s->statements, "%s memory %s;\n", type_name(s, type), name);
    fill(s, name, bound, type, has_input);
    return name;
}

static const char *argument_at(Speller *s, size_t index) {
    if (!s->passed[index]) s->passed[index] = spell_argument(s, index);
    return s->passed[index];
}

// What a view may be given is settled first, and then the ether, which an argument may repeat.
static bool is_early(const AbiType *type) {
    return abi_is_scalar(type) && (type->kind != ABI_UINT || parameter_is_id(type));
}

static const char *spell_paid(Speller *s) {
    const Bound *paid = &s->bounds->paid;
    if (paid->kind == BOUND_FIXED && word_is_zero(paid->value->word)) return "";
    const char *plain = spell_leaf(s, paid, "paid");
    if (!takes_input(paid) && !s->in_set_up) text_printf(&s->statements, "uint256 paid = %s;\n", plain);
    return arena_printf(s->arena, "{value: %s}", s->in_set_up ? plain : "paid");
}

const char *arguments_spell(SpelledCall *spelled, Binder *binder, const CallBounds *bounds, bool in_set_up) {
    Arena *arena = &binder->harness->arena;
    const AbiType *inputs = bounds->arguments.value->type;
    Speller s = {binder,
                 arena,
                 bounds,
                 in_set_up,
                 .passed = ARENA_ARRAY(arena, const char *, inputs->count),
                 .plain = ARENA_ARRAY(arena, const char *, inputs->count)};
    for (size_t i = 0; i < inputs->count; i++)
        if (is_early(&inputs->items[i])) argument_at(&s, i);
    Text ending = {0};
    text_printf(&ending, "%s(", spell_paid(&s));
    for (size_t i = 0; i < inputs->count; i++) text_printf(&ending, "%s%s", i ? ", " : "", argument_at(&s, i));
    text_add(&ending, ")");
    *spelled = (SpelledCall){text_finish(&s.parameters, arena), text_finish(&s.statements, arena),
                             text_finish(&ending, arena)};
    map_free(&s.locals);
    return s.objection;
}
