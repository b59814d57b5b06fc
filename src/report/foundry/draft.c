#include "report/foundry/draft.h"

#include <ctype.h>

#include "report/foundry/kit.h"
#include "sandbox/print/names.h"

enum { NAME_LIMIT = 64 };

// Keywords, units, and the built-in names that a test relies on.
static const char RESERVED[] =
    " _ abi abstract address after alias anonymous apply as assembly at auto block bool break byte calldata case catch"
    " constant constructor continue contract copyof days default define delete do else emit enum ether event external"
    " fallback false final finney for function gasleft gwei hex hours if immutable implements import in indexed inline"
    " interface internal is keccak256 layout leave let library macro mapping match memory minutes modifier msg mutable"
    " new null of override partial payable pragma private promise public pure receive reference relocatable require"
    " return returns revert sealed seconds sizeof static storage string struct super supports switch szabo this throw"
    " transient true try tx type typedef typeof unchecked unicode using var view virtual weeks wei while years ";

// Those that test.c and harms.c write.
static const char OWN_NAMES[] = " Cheats Steps ahead attack attackerMoves before check deployAll ending endsAsFound "
                                "failed finalCall getOut isSameCode leadUp loot"
                                " luck nested paid passesOnlyOnOtherCode rivalMoves run setUp withReentry ";

void draft_free(TestDraft *draft) {
    recording_free(&draft->recording);
    text_free(&draft->imports);
    text_free(&draft->structs);
    text_free(&draft->builders);
    FOR_EACH (declared, &draft->declared) text_free(&declared->body);
    vector_free(&draft->declared);
    vector_free(&draft->members);
    map_free(&draft->identifiers);
    arena_free(&draft->arena);
}

void draft_line(TestDraft *draft, const char *format, ...) {
    draft->indent -= *format == '}';
    text_printf(draft->out, "%*s", (int)(4 * draft->indent), "");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(draft->out, format, arguments);
    va_end(arguments);
    text_add(draft->out, "\n");
    draft->indent += string_ends_with(format, "{");
}

static bool is_listed(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

static bool is_type_name(const char *name) {
    static const char *const families[] = {"uint", "int", "bytes", "fixed", "ufixed"};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!string_starts_with(name, families[i])) continue;
        const char *size = name + strlen(families[i]);
        if (!size[strspn(size, "0123456789x")]) return true;
    }
    return false;
}

bool draft_is_identifier(const char *name) {
    for (const char *at = name; *at; at++)
        if (!is_in_identifier(*at)) return false;
    return *name && !isdigit((unsigned char)*name) && !is_listed(RESERVED, name) && !is_type_name(name);
}

char *draft_camel_case(TestDraft *draft, const char *text, bool starts_with_capital) {
    char *name = arena_alloc(&draft->arena, NAME_LIMIT + 1);
    size_t length = 0;
    for (const char *at = text; *at && length < NAME_LIMIT; at++) {
        unsigned char letter = (unsigned char)*at;
        if (!isalnum(letter) || (!length && isdigit(letter))) continue;
        bool starts_word = length ? !isalnum((unsigned char)at[-1]) : starts_with_capital;
        name[length++] = (char)(starts_word ? toupper(letter) : letter);
    }
    // "ERC20Token" becomes "erc20Token".
    for (size_t i = 0; !starts_with_capital && i < length && !islower((unsigned char)name[i]); i++)
        if (!i || !islower((unsigned char)name[i + 1])) name[i] = (char)tolower((unsigned char)name[i]);
    return name;
}

static bool is_free(TestDraft *draft, const char *name) {
    return draft_is_identifier(name) && !is_listed(OWN_NAMES, name) && !kit_uses(name) &&
           map_add(&draft->identifiers, hash_string(name));
}

const char *draft_new_name(TestDraft *draft, const char *wish) {
    if (is_free(draft, wish)) return wish;
    const char *stem = draft_camel_case(draft, wish, isupper((unsigned char)*wish)), *name = *stem ? stem : "unnamed";
    if (is_free(draft, name)) return name;
    stem = name;
    name = arena_printf(&draft->arena, "%s_", stem);
    for (unsigned number = 2; !is_free(draft, name); number++)
        name = arena_printf(&draft->arena, "%s_%u", stem, number);
    return name;
}

NamedAddress *draft_find_member(const TestDraft *draft, Address address) {
    FOR_EACH (member, &draft->members)
        if (word_equal(member->address, address)) return member;
    return NULL;
}

Declared *draft_declaration(TestDraft *draft, const void *owner, const char *key) {
    FOR_EACH (declared, &draft->declared)
        if (declared->owner == owner && string_equal(declared->key, key)) return declared;
    vector_push(&draft->declared, (Declared){.owner = owner, .key = key});
    return vector_last(&draft->declared);
}

const char *draft_string(TestDraft *draft, Bytes bytes) {
    Text text = {0};
    text_add(&text, "\"");
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte < ' ' || byte > '~')
            text_printf(&text, "\\x%02x", byte);
        else
            text_printf(&text, "%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
    }
    text_add(&text, "\"");
    return text_finish(&text, &draft->arena);
}
