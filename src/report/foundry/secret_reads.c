#include "report/foundry/secret_reads.h"

static const char *name_of(TestDraft *draft, const Secret *secret) {
    return spelling_string(&draft->arena, bytes_of_string(secret->variable));
}

static bool is_whole_value(const Secret *secret) {
    return secret->spelling.size == strlen(secret->value);
}

static const char *text_of(TestDraft *draft, const Secret *secret) {
    const char *value = arena_printf(&draft->arena, "vm.envString(%s)", name_of(draft, secret));
    if (is_whole_value(secret)) return value;
    return arena_printf(&draft->arena, "string(bytesWithin(bytes(%s), %td, %zu))", value,
                        (const char *)secret->spelling.data - secret->value, secret->spelling.size);
}

static const char *number_of(TestDraft *draft, const SecretPiece *piece) {
    Arena *arena = &draft->arena;
    const Secret *secret = piece->secret;
    Word parsed;
    const char *number;
    if (!word_parse(&parsed, arena_substring(arena, (const char *)secret->spelling.data, secret->spelling.size)))
        number = arena_printf(arena, "uint256(vm.parseBytes32(%s))", text_of(draft, secret));
    else if (is_whole_value(secret))
        number = arena_printf(arena, "vm.envUint(%s)", name_of(draft, secret));
    else
        number = arena_printf(arena, "vm.parseUint(%s)", text_of(draft, secret));
    return piece->plus ? arena_printf(arena, "(%s %c %d)", number, piece->plus < 0 ? '-' : '+', abs(piece->plus))
                       : number;
}

static const char *form_of(TestDraft *draft, const SecretPiece *piece) {
    Arena *arena = &draft->arena;
    switch (piece->secret->form) {
    case FORM_TEXT: return arena_printf(arena, "bytes(%s)", text_of(draft, piece->secret));
    case FORM_BYTES: return arena_printf(arena, "vm.parseBytes(%s)", text_of(draft, piece->secret));
    case FORM_NUMBER: return arena_printf(arena, "abi.encode(%s)", number_of(draft, piece));
    case FORM_DECIMAL: return arena_printf(arena, "bytes(vm.toString(%s))", number_of(draft, piece));
    default: return arena_printf(arena, "bytes(vm.toString(bytes32(%s)))", number_of(draft, piece));
    }
}

static const char *bytes_of(TestDraft *draft, const SecretPiece *piece) {
    Arena *arena = &draft->arena;
    if (!piece->secret) return arena_printf(arena, "hex\"%s\"", bytes_to_hex(arena, piece->bytes) + 2);
    const char *form = form_of(draft, piece);
    if (piece->bytes.size == piece->secret->bytes.size) return form;
    return arena_printf(arena, "bytesWithin(%s, %zu, %zu)", form, piece->from, piece->bytes.size);
}

// Two at a time, so that no call has too many arguments for the stack.
static const char *joined(TestDraft *draft, const SecretPiece *pieces, size_t count) {
    if (count == 1) return bytes_of(draft, pieces);
    const char *first = joined(draft, pieces, count / 2);
    return arena_printf(&draft->arena, "abi.encodePacked(%s, %s)", first,
                        joined(draft, pieces + count / 2, count - count / 2));
}

static SecretPieces split(TestDraft *draft, Bytes bytes) {
    return secrets_split(&draft->arena, draft->sandbox->subject->project->secrets, bytes);
}

const char *secret_read_bytes(TestDraft *draft, Bytes bytes) {
    SecretPieces pieces = split(draft, bytes);
    return pieces.count ? joined(draft, pieces.items, pieces.count) : NULL;
}

const char *secret_read_word(TestDraft *draft, Word word, const char *type) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, word);
    SecretPieces pieces = split(draft, (Bytes){bytes, WORD_SIZE});
    if (!pieces.count) return NULL;
    if (pieces.count == 1 && pieces.items->secret->form == FORM_NUMBER && string_equal(type, "uint256"))
        return number_of(draft, pieces.items);
    return arena_printf(&draft->arena, "abi.decode(%s, (%s))", joined(draft, pieces.items, pieces.count), type);
}
