#include "report/foundry/draft.h"

#include <ctype.h>

#include "project/solidity/lexer.h"
#include "report/foundry/kit.h"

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

static bool is_free(TestDraft *draft, const char *name) {
    return spelling_is_identifier(name) && !token_is_among(token_of(name), OWN_NAMES) && !kit_uses(name) &&
           map_add(&draft->identifiers, hash_string(name));
}

const char *draft_new_name(TestDraft *draft, const char *wish) {
    if (is_free(draft, wish)) return wish;
    const char *stem = spelling_camel_case(&draft->arena, wish, isupper((unsigned char)*wish)),
               *name = *stem ? stem : "unnamed";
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
