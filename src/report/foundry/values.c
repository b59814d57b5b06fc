#include "report/foundry/values.h"

#include <ctype.h>

#include "report/foundry/literals.h"
#include "report/foundry/secret_reads.h"
#include "sandbox/print/names.h"
#include "subject/arguments.h"

enum { ARGUMENT_LIMIT = 10 }; // more are too deep for the stack, without the optimiser

static bool is_spellable_type(const AbiType *type) {
    if (type->kind < ABI_FIXED_ARRAY) return !strstr(type->canonical, "fixed") && !strstr(type->canonical, "function");
    if (type->kind != ABI_ARRAY && !type->count) return false;
    for (size_t i = 0; i < (type->kind == ABI_TUPLE ? type->count : 1); i++)
        if (!is_spellable_type(&type->items[i])) return false;
    return true;
}

static bool is_clean(const AbiValue *value) {
    if (abi_is_scalar(value->type)) return word_equal(abi_normalise(value->type, value->word), value->word);
    FOR_EACH (item, value)
        if (!is_clean(item)) return false;
    return true;
}

static bool is_spellable(const AbiValue *arguments) {
    return arguments->count <= ARGUMENT_LIMIT && (!arguments->count || is_spellable_type(arguments->type)) &&
           is_clean(arguments);
}

// An inner call that cannot be spelled becomes plain bytes again.
static void keep_spellable(TestDraft *draft, AbiValue *value) {
    FOR_EACH (item, value) keep_spellable(draft, item);
    if (arguments_callee(draft->sandbox->subject, value) && !is_spellable(value->items))
        *value = arguments_collapse(&draft->arena, *value);
}

bool values_decode(TestDraft *draft, AbiValue *arguments, const Call *call) {
    if (!arguments_decode(&draft->arena, arguments, draft->sandbox->subject, call)) return false;
    keep_spellable(draft, arguments);
    AbiValue plain = arguments_collapse(&draft->arena, *arguments);
    return is_spellable(arguments) &&
           bytes_equal(abi_encode(&draft->arena, call->function->abi->prefix, &plain), call->data);
}

const char *values_calldata(TestDraft *draft, const AbiFunction *function, const char *arguments) {
    const char *comma = *arguments ? ", " : "";
    if (!spelling_is_identifier(function->name)) // it may be known only by its selector
        return arena_printf(&draft->arena, "abi.encodeWithSelector(0x%08x%s%s)", function->selector, comma, arguments);
    return arena_printf(&draft->arena, "abi.encodeWithSignature(%s%s%s)",
                        spelling_string(&draft->arena, bytes_of_string(function->signature)), comma, arguments);
}

static const char *field_name(TestDraft *draft, const AbiType *tuple, size_t index) {
    const char *name = tuple->items[index].name;
    bool is_usable = spelling_is_identifier(name) && !string_starts_with(name, "field_");
    for (size_t i = 0; i < index; i++) is_usable &= !string_equal(tuple->items[i].name, name);
    return is_usable ? name : arena_printf(&draft->arena, "field_%zu", index + 1);
}

static const char *type_name(TestDraft *draft, const AbiType *type, const char *internal_type);

// "struct Book.Order[]" gives "Order".
static const char *struct_wish(TestDraft *draft, const char *internal_type) {
    const char *dot = strrchr(internal_type, '.'), *name = dot ? dot + 1 : string_seek(internal_type, ' ');
    const char *bare = arena_substring(&draft->arena, name, strcspn(name, "["));
    return *bare ? spelling_camel_case(&draft->arena, bare, true) : "Tuple";
}

static const char *struct_name(TestDraft *draft, const AbiType *type, const char *internal_type) {
    Text fields = {0};
    for (size_t i = 0; i < type->count; i++)
        text_printf(&fields, "    %s %s;\n", type_name(draft, &type->items[i], type->items[i].internal_type),
                    field_name(draft, type, i));
    Declared *declared = draft_declaration(draft, NULL, text_finish(&fields, &draft->arena));
    if (declared->name) return declared->name;
    declared->name = draft_new_name(draft, struct_wish(draft, internal_type));
    text_printf(&draft->structs, "\nstruct %s {\n%s}\n", declared->name, declared->key);
    return declared->name;
}

static const char *type_name(TestDraft *draft, const AbiType *type, const char *internal_type) {
    if (type->kind < ABI_FIXED_ARRAY) return type->canonical;
    if (type->kind == ABI_TUPLE) return struct_name(draft, type, internal_type);
    const char *item = type_name(draft, type->items, internal_type);
    return type->kind == ABI_ARRAY ? arena_printf(&draft->arena, "%s[]", item)
                                   : arena_printf(&draft->arena, "%s[%zu]", item, type->count);
}

const char *values_parameters(TestDraft *draft, const AbiType *parameters) {
    Text text = {0};
    for (size_t i = 0; i < parameters->count; i++) {
        const AbiType *type = &parameters->items[i];
        const char *name = field_name(draft, parameters, i);
        text_printf(&text, "%s%s%s", i ? ", " : "", type_name(draft, type, type->internal_type),
                    abi_is_scalar(type) ? "" : " calldata");
        if (name == type->name && islower((unsigned char)name[strspn(name, "_")])) text_printf(&text, " %s", name);
    }
    return text_finish(&text, &draft->arena);
}

static const char *integer(TestDraft *draft, const AbiValue *value) {
    const AbiType *type = value->type;
    if (type->kind == ABI_INT && word_is_negative(value->word)) {
        const char *magnitude = literal_number(draft, word_negate(value->word));
        return arena_printf(&draft->arena, strchr(magnitude, '*') ? "-(%s)" : "-%s", magnitude);
    }
    AbiNames names = names_of(draft->sandbox);
    bool is_enum = string_starts_with(type->internal_type, "enum ");
    const char *number = literal_number(draft, value->word);
    const char *member = is_enum ? names.member(names.context, type, value->word) : NULL;
    return member && spelling_is_identifier(member) ? arena_printf(&draft->arena, "%s /* %s */", number, member)
                                                    : number;
}

static const char *fixed_bytes(TestDraft *draft, const AbiValue *value) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, value->word);
    const char *digits = word_is_zero(value->word) ? "0" : literal_hex(draft, (Bytes){bytes, value->type->bits / 8});
    return arena_printf(&draft->arena, "%s(%s)", value->type->canonical, digits);
}

// Only valid UTF-8 may be written as a string.
static const char *string(TestDraft *draft, Bytes bytes) {
    const char *read = secret_read_bytes(draft, bytes);
    if (read) return arena_printf(&draft->arena, "string(%s)", read);
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i] > '~')
            return arena_printf(&draft->arena, "string(bytes(%s))", spelling_string(&draft->arena, bytes));
    return spelling_string(&draft->arena, bytes);
}

static const char *literal(TestDraft *draft, const AbiValue *value) {
    const char *read = abi_is_scalar(value->type) ? secret_read_word(draft, value->word, value->type->canonical) : NULL;
    if (read) return read;
    const Function *callee = arguments_callee(draft->sandbox->subject, value);
    if (callee) return values_calldata(draft, callee->abi, values_arguments(draft, value->items));
    switch (value->type->kind) {
    case ABI_ADDRESS: return literal_address(draft, value->word);
    case ABI_BOOL: return word_is_zero(value->word) ? "false" : "true";
    case ABI_FIXED_BYTES: return fixed_bytes(draft, value);
    case ABI_BYTES: return literal_hex(draft, value->bytes);
    case ABI_STRING: return string(draft, value->bytes);
    default: return integer(draft, value);
    }
}

static const char *new_array(TestDraft *draft, const AbiValue *array, const char *internal_type) {
    return arena_printf(&draft->arena, "new %s(%zu)", type_name(draft, array->type, internal_type), array->count);
}

// Sets the items of a composite that is all zeros so far.
static void fill(TestDraft *draft, const char *path, const AbiValue *value, const char *internal_type) {
    for (size_t i = 0; i < value->count; i++) {
        const AbiValue *item = &value->items[i];
        bool is_field = value->type->kind == ABI_TUPLE;
        const char *place = is_field ? arena_printf(&draft->arena, "%s.%s", path, field_name(draft, value->type, i))
                                     : arena_printf(&draft->arena, "%s[%zu]", path, i);
        const char *inner_type = is_field ? item->type->internal_type : internal_type;
        if (item->type->kind == ABI_ARRAY && item->count)
            draft_line(draft, "%s = %s;", place, new_array(draft, item, inner_type));
        if (item->type->kind >= ABI_FIXED_ARRAY)
            fill(draft, place, item, inner_type);
        else if (abi_is_scalar(item->type) ? !word_is_zero(item->word) : item->bytes.size)
            draft_line(draft, "%s = %s;", place, literal(draft, item));
    }
}

static bool needs_local(const AbiValue *value) {
    return value->type->kind >= ABI_FIXED_ARRAY && value->count;
}

bool values_need_locals(const AbiValue *arguments) {
    FOR_EACH (argument, arguments)
        if (argument->count && (needs_local(argument) || values_need_locals(argument->items))) return true;
    return false;
}

static const char *expression(TestDraft *draft, const AbiValue *value) {
    const AbiType *type = value->type;
    if (type->kind < ABI_FIXED_ARRAY) return literal(draft, value);
    if (!needs_local(value)) return new_array(draft, value, type->internal_type);
    const char *name =
        draft_new_name(draft, spelling_camel_case(&draft->arena, *type->name ? type->name : "argument", false));
    draft_line(draft, "%s memory %s%s%s;", type_name(draft, type, type->internal_type), name,
               type->kind == ABI_ARRAY ? " = " : "",
               type->kind == ABI_ARRAY ? new_array(draft, value, type->internal_type) : "");
    fill(draft, name, value, type->internal_type);
    return name;
}

const char *values_arguments(TestDraft *draft, const AbiValue *arguments) {
    Text text = {0};
    FOR_EACH (argument, arguments) text_printf(&text, "%s%s", text.length ? ", " : "", expression(draft, argument));
    return text_finish(&text, &draft->arena);
}
