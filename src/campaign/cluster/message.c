#include "campaign/cluster/message.h"

#include "store/call_json.h"

enum { MESSAGE_FORMAT = 2 };

static const uint64_t COUNT_LIMIT = 1ull << 48; // so that sums stay far from overflow

static const char *const TYPES[] = {
    [MESSAGE_HEAD] = "head", [MESSAGE_SEQUENCE] = "sequence", [MESSAGE_FINDING] = "finding", [MESSAGE_TALLY] = "tally"};

static json_t *id_to_json(uint64_t id) {
    return json_string(word_hex(word_of(id), 2 * sizeof id).text);
}

static json_t *counts_to_json(const Tally *counts, const Subject *subject) {
    json_t *rows = json_array();
    for (size_t id = 0; id < subject->functions.count; id++)
        if (counts[id].calls)
            json_array_append_new(
                rows, json_pack("[III]", (json_int_t)id, (json_int_t)counts[id].calls, (json_int_t)counts[id].reverts));
    return rows;
}

static json_t *fields_to_json(const ClusterMessage *message, Subjects subjects) {
    json_int_t subject = (json_int_t)message->subject;
    switch (message->type) {
    case MESSAGE_HEAD:
        return json_pack("{so so}", "code", id_to_json(message->head.code), "nonce", id_to_json(message->head.nonce));
    case MESSAGE_SEQUENCE:
        return json_pack("{sI so}", "subject", subject, "calls",
                         sequence_to_json(subjects.items[subject], message->sequence));
    case MESSAGE_FINDING:
        return json_pack("{sI ss sI sI so}", "subject", subject, "kind", kind_name(message->finding.kind), "function",
                         (json_int_t)message->finding.function->id, "pc", (json_int_t)message->finding.pc, "calls",
                         sequence_to_json(subjects.items[subject], message->sequence));
    default:
        return json_pack("{sI so sI so}", "subject", subject, "member", id_to_json(message->tally.member),
                         "milliseconds", (json_int_t)message->tally.milliseconds, "functions",
                         counts_to_json(message->tally.counts, subjects.items[subject]));
    }
}

Bytes message_print(Arena *arena, const ClusterMessage *message, Subjects subjects) {
    json_t *document = json_pack("{si ss}", "format", MESSAGE_FORMAT, "type", TYPES[message->type]);
    json_object_update_new(document, fields_to_json(message, subjects));
    char *text = memory_checked(json_dumps(document, JSON_COMPACT));
    Bytes bytes = bytes_copy(arena, bytes_of_string(text));
    free(text);
    json_decref(document);
    return bytes;
}

static bool is_below(const json_t *value, uint64_t bound, uint64_t *number) {
    *number = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && *number < bound;
}

static bool reject(const char *key, Error *error) {
    return FAIL(error, "its \"%s\" is missing or not valid", key);
}

static bool read_number(uint64_t *number, const json_t *document, const char *key, uint64_t bound, Error *error) {
    return is_below(json_object_get(document, key), bound, number) || reject(key, error);
}

static bool read_id(uint64_t *id, const json_t *document, const char *key, Error *error) {
    const char *text = json_string_at(document, key);
    Word word;
    if (!text || !word_parse(&word, text) || word_bit_length(word) > 64) return reject(key, error);
    *id = word.limb[0];
    return true;
}

static bool read_finding(ClusterMessage *message, const json_t *document, const Subject *subject, Error *error) {
    const char *kind = json_string_at(document, "kind");
    uint64_t function, pc;
    if (!kind || !kind_parse(&message->finding.kind, kind)) return reject("kind", error);
    if (!read_number(&function, document, "function", subject->functions.count, error) ||
        !read_number(&pc, document, "pc", UINT32_MAX + 1ull, error))
        return false;
    message->finding.function = &subject->functions.items[function];
    message->finding.pc = (uint32_t)pc;
    return true;
}

static bool read_tally(Arena *arena, ClusterMessage *message, const json_t *document, const Subject *subject,
                       Error *error) {
    const json_t *rows = json_object_get(document, "functions");
    Tally *counts = ARENA_ARRAY(arena, Tally, subject->functions.count);
    message->tally.counts = counts;
    if (!json_is_array(rows)) return reject("functions", error);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        uint64_t id;
        if (!is_below(json_array_get(row, 0), subject->functions.count, &id) ||
            !is_below(json_array_get(row, 1), COUNT_LIMIT, &counts[id].calls) ||
            !is_below(json_array_get(row, 2), counts[id].calls + 1, &counts[id].reverts))
            return reject("functions", error);
    }
    return read_id(&message->tally.member, document, "member", error) &&
           read_number(&message->tally.milliseconds, document, "milliseconds", COUNT_LIMIT, error);
}

static bool read_fields(Arena *arena, ClusterMessage *message, const json_t *document, Subjects subjects,
                        Error *error) {
    const char *type = json_string_at(document, "type");
    while (type && message->type < COUNT_OF(TYPES) && !string_equal(type, TYPES[message->type])) message->type++;
    if (!type || message->type == COUNT_OF(TYPES)) return reject("type", error);
    if (message->type == MESSAGE_HEAD)
        return read_id(&message->head.code, document, "code", error) &&
               read_id(&message->head.nonce, document, "nonce", error);
    uint64_t index;
    if (!read_number(&index, document, "subject", subjects.count, error)) return false;
    const Subject *subject = subjects.items[message->subject = index];
    if (message->type == MESSAGE_TALLY) return read_tally(arena, message, document, subject, error);
    if (message->type == MESSAGE_FINDING && !read_finding(message, document, subject, error)) return false;
    return sequence_from_json(arena, &message->sequence, subject, json_object_get(document, "calls"), error) ==
           FIT_WHOLE;
}

Reading message_parse(Arena *arena, ClusterMessage *message, Bytes bytes, Subjects subjects, Error *error) {
    *message = (ClusterMessage){0};
    bool is_line = bytes.size && bytes.size <= MESSAGE_SIZE_LIMIT && !memchr(bytes.data, '\n', bytes.size);
    json_t *document = is_line ? json_loadb((const char *)bytes.data, bytes.size, 0, NULL) : NULL;
    json_int_t format = json_integer_value(json_object_get(document, "format"));
    Reading reading = format > MESSAGE_FORMAT ? READ_NEWER : READ_DAMAGED;
    if (format < 1)
        error_format(error, "it is not a line of JSON with a format number, of at most %d bytes", MESSAGE_SIZE_LIMIT);
    else if (format > MESSAGE_FORMAT)
        error_format(error, "it has format %lld, from a newer assay; this one reads up to format %d", format,
                     MESSAGE_FORMAT);
    else if (read_fields(arena, message, document, subjects, error))
        reading = READ_WHOLE;
    message->head.is_from_first_release = format == 1;
    json_decref(document);
    return reading;
}
