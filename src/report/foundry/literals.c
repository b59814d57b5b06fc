#include "report/foundry/literals.h"

#include "report/foundry/secret_reads.h"
#include "sandbox/print/names.h"

static NamedAddress *add_member(TestDraft *draft, Address address) {
    AbiNames names = names_of(draft->sandbox);
    const char *known = names.name(names.context, address);
    const char *name = draft_new_name(draft, spelling_camel_case(&draft->arena, known ? known : "stranger", false));
    vector_push(&draft->members, (NamedAddress){address, name, false});
    return vector_last(&draft->members);
}

const char *literal_address(TestDraft *draft, Address address) {
    if (word_is_zero(address)) return "address(0)";
    const NamedAddress *member = draft_find_member(draft, address);
    if (member) return member->name;
    return secret_read_word(draft, address, "address") ?: add_member(draft, address)->name;
}

const char *literal_variable(TestDraft *draft, Address address) {
    NamedAddress *member = draft_find_member(draft, address) ?: add_member(draft, address);
    member->is_variable = true;
    return member->name;
}

const char *literal_hex(TestDraft *draft, Bytes bytes) {
    const char *read = secret_read_bytes(draft, bytes);
    if (read) return read;
    return bytes.size ? arena_printf(&draft->arena, "hex\"%s\"", bytes_to_hex(&draft->arena, bytes) + 2) : "\"\"";
}

const char *literal_number(TestDraft *draft, Word number) {
    const char *read = secret_read_word(draft, number, "uint256");
    if (read) return read;
    Text text = {0};
    abi_print_number(&text, number);
    return text_finish(&text, &draft->arena);
}

const char *literal_ether(TestDraft *draft, Word wei) {
    if (word_is_zero(wei) || secret_read_word(draft, wei, "uint256")) return literal_number(draft, wei);
    Text text = {0};
    abi_print_ether(&text, wei);
    return text_finish(&text, &draft->arena);
}
