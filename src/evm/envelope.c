#include "evm/envelope.h"

#include "evm/rlp.h"
#include "evm/signature.h"

enum { FEE_SIZE = 16, FIRST_PROTECTED_V = 35 };

static void read_access_list(Arena *arena, RlpReader *fields, Transaction *content) {
    RlpReader list = rlp_enter(fields);
    Access *items = ARENA_ARRAY(arena, Access, rlp_count(list));
    for (content->access_list.items = items; rlp_has_more(&list); content->access_list.count++, items++) {
        RlpReader entry = rlp_enter(&list);
        items->address = rlp_read_fixed(&entry, ADDRESS_SIZE);
        items->keys = rlp_read_hashes(arena, &entry, &items->key_count);
        rlp_leave(&entry);
    }
}

static void read_authorizations(Arena *arena, RlpReader *fields, Transaction *content) {
    RlpReader list = rlp_enter(fields);
    Authorization *items = ARENA_ARRAY(arena, Authorization, rlp_count(list));
    for (content->authorizations.items = items; rlp_has_more(&list); content->authorizations.count++, items++) {
        RlpReader entry = rlp_enter(&list);
        items->chain_id = rlp_read_number(&entry, WORD_SIZE);
        items->delegate = rlp_read_fixed(&entry, ADDRESS_SIZE);
        items->nonce = rlp_read_number(&entry, sizeof items->nonce).limb[0];
        items->parity = (uint8_t)rlp_read_number(&entry, sizeof items->parity).limb[0];
        items->r = rlp_read_number(&entry, WORD_SIZE);
        items->s = rlp_read_number(&entry, WORD_SIZE);
        rlp_leave(&entry);
    }
}

// All that comes before the signature.
static void read_fields(Arena *arena, RlpReader *fields, Envelope *envelope) {
    EnvelopeType type = envelope->type;
    Transaction *content = &envelope->content;
    envelope->has_chain_id = type != ENVELOPE_LEGACY;
    if (envelope->has_chain_id) envelope->chain_id = rlp_read_number(fields, sizeof(uint64_t)).limb[0];
    envelope->nonce = rlp_read_number(fields, sizeof(uint64_t)).limb[0];
    envelope->max_fee = envelope->max_priority_fee = rlp_read_number(fields, FEE_SIZE);
    if (type >= ENVELOPE_DYNAMIC_FEE) envelope->max_fee = rlp_read_number(fields, FEE_SIZE);
    uint64_t gas = rlp_read_number(fields, sizeof gas).limb[0];
    content->gas = (int64_t)MIN(gas, INT64_MAX);
    RlpReader ahead = *fields;
    content->creates = type < ENVELOPE_BLOB && !rlp_read_bytes(&ahead).size;
    envelope->recipient = rlp_read_fixed(fields, content->creates ? 0 : ADDRESS_SIZE);
    content->value = rlp_read_number(fields, WORD_SIZE);
    content->data = rlp_read_bytes(fields);
    if (type != ENVELOPE_LEGACY) read_access_list(arena, fields, content);
    if (type == ENVELOPE_SET_CODE) read_authorizations(arena, fields, content);
    if (type != ENVELOPE_BLOB) return;
    envelope->max_blob_fee = rlp_read_number(fields, FEE_SIZE);
    content->blob_hashes.items = rlp_read_hashes(arena, fields, &content->blob_hashes.count);
}

// The parity of the signature. A legacy transaction's chain id is in the same number (EIP-155).
static uint8_t read_parity(RlpReader *fields, Envelope *envelope) {
    uint64_t v = rlp_read_number(fields, sizeof v).limb[0];
    if (envelope->type == ENVELOPE_LEGACY && v >= FIRST_PROTECTED_V) {
        envelope->has_chain_id = true;
        envelope->chain_id = (v - FIRST_PROTECTED_V) / 2;
        return (v - FIRST_PROTECTED_V) % 2;
    }
    if (envelope->type == ENVELOPE_LEGACY) v -= FIRST_V;
    if (v > 1) rlp_fail(fields, "invalid bool value, must be 0 or 1");
    return (uint8_t)v;
}

static Word digest_of(const Envelope *envelope, Bytes unsigned_fields) {
    Text message = {0}, fields = {0};
    text_append(&fields, unsigned_fields.data, unsigned_fields.size);
    if (envelope->type != ENVELOPE_LEGACY) {
        text_append(&message, &(uint8_t){envelope->type}, 1);
    } else if (envelope->has_chain_id) {
        rlp_add_number(&fields, word_of(envelope->chain_id));
        text_add(&fields, "\x80\x80");
    }
    rlp_add_list(&message, &fields);
    Word digest = keccak(text_bytes(&message));
    text_free(&message);
    return digest;
}

// A typed transaction may come bare or as a string, and one with blobs may come in a list with them.
static RlpReader open_envelope(RlpReader whole, Envelope *envelope) {
    if (rlp_is_list_next(&whole)) return rlp_enter(&whole);
    RlpReader ahead = whole;
    Bytes string = rlp_read_bytes(&ahead);
    if (!string.size) rlp_fail(&whole, "input too short");
    if (string.size && string.data != whole.rest.data) whole.rest = string;
    uint8_t type = string.size ? *string.data : 0;
    if (type == ENVELOPE_LEGACY || type > ENVELOPE_SET_CODE) rlp_fail(&whole, "unexpected tx type");
    envelope->type = *whole.fault ? ENVELOPE_ACCESS_LIST : type;
    whole.rest = bytes_after(whole.rest, 1);
    RlpReader fields = rlp_enter(&whole);
    return type == ENVELOPE_BLOB && rlp_is_list_next(&fields) ? rlp_enter(&fields) : fields;
}

bool envelope_decode(Arena *arena, Envelope *envelope, Bytes bytes, Error *error) {
    *envelope = (Envelope){0};
    const char *fault = NULL;
    RlpReader fields = open_envelope((RlpReader){bytes, &fault}, envelope);
    bool is_legacy_list = envelope->type == ENVELOPE_LEGACY && !fault;
    Bytes unsigned_fields = fields.rest;
    read_fields(arena, &fields, envelope);
    unsigned_fields.size -= fields.rest.size;
    uint8_t parity = read_parity(&fields, envelope);
    Word r = rlp_read_number(&fields, WORD_SIZE), s = rlp_read_number(&fields, WORD_SIZE);
    rlp_leave(&fields);
    if (fault)
        return FAIL(error, "failed to decode RLP-encoded transaction: %s",
                    is_legacy_list ? "Unexpected type flag" : fault);
    return (signature_is_low(s) &&
            signature_recover(&envelope->content.origin, digest_of(envelope, unsigned_fields), parity, r, s)) ||
           FAIL(error, "failed to recover signer: Failed to recover the signer");
}
