#include "llm/harness/revision.h"

#include "harness/members.h"
#include "llm/answer.h"
#include "project/solidity/spelling.h"

enum { LIST_LIMIT = 64, PART_LIMIT = 1000, NAME_LIMIT = 80, CLAIM_LIMIT = 400 };

typedef struct Revision {
    Harness *harness;
    Arena *arena; // the harness's
    Text *objections;
    bool has_changed;
} Revision;

void revision_add_fields(json_t *fields) {
    json_t *property =
        json_pack("{so so so}", "name", schema_of_string(), "quote", schema_of_string(), "body", schema_of_string());
    json_object_set_new(fields, "code", schema_of_string());
    json_object_set_new(fields, "properties", schema_of_list(schema_of_object(property), 0, LIST_LIMIT));
    json_object_set_new(fields, "remove", schema_of_list(schema_of_string(), 0, LIST_LIMIT));
}

static void refuse(Revision *r, const char *name, const char *why) {
    text_add_printable(r->objections, string_clip(r->arena, name, NAME_LIMIT));
    text_printf(r->objections, " was refused: %s.\n", why);
}

static void put(Revision *r, HarnessPart part) {
    const HarnessPart *old = harness_find(r->harness, part.kind, part.name);
    if (old && string_equal(old->code, part.code)) return;
    if (!old && r->harness->parts.count >= PART_LIMIT) {
        refuse(r, part.name, "the harness is full");
        return;
    }
    part.is_models = true;
    part.hearings = old ? old->hearings : 0;
    harness_put(r->harness, part);
    r->has_changed = true;
}

const char *revision_bare_name(const char *name) {
    if (string_starts_with(name, CHECK_PREFIX)) name += strlen(CHECK_PREFIX);
    return string_starts_with(name, INVARIANT_PREFIX) ? name + strlen(INVARIANT_PREFIX) : name;
}

static void remove_named(Revision *r, const char *name) {
    for (HarnessPartKind kind = PART_MEMBER; kind <= PART_PROPERTY; kind++) {
        const HarnessPart *part =
            harness_find(r->harness, kind, kind == PART_PROPERTY ? revision_bare_name(name) : name);
        if (!part || part->is_upheld) continue;
        if (part->is_models)
            harness_remove(r->harness, part);
        else
            harness_omit(r->harness, part, "the model removed it");
        r->has_changed = true;
    }
}

static void put_member(Revision *r, const WrittenMember *member) {
    if (member->objection)
        refuse(r, member->name, member->objection);
    else if (harness_find(r->harness, PART_PRIVILEGED, member->name))
        refuse(r, member->name, "a trusted account's handler can only be removed");
    else
        put(r, (HarnessPart){PART_MEMBER, member->name, member->code, .is_models = true});
}

static void put_property(Revision *r, const Reading *reading, const json_t *item) {
    const char *name = revision_bare_name(answer_text(r->arena, json_object_get(item, "name"))),
               *quote = answer_text(r->arena, json_object_get(item, "quote"));
    WrittenMember body = members_read_body(r->arena, answer_text(r->arena, json_object_get(item, "body")));
    Citation citation = reading_cite(r->arena, reading, quote);
    const HarnessPart *old = harness_find(r->harness, PART_PROPERTY, name);
    if (!*name || strlen(name) > NAME_LIMIT || !spelling_is_identifier(arena_printf(r->arena, CHECK_PREFIX "%s", name)))
        refuse(r, name, "its name is no identifier");
    else if (!citation.place)
        refuse(r, name, "its quote is not in a comment or a doc, word for word");
    else if (body.objection)
        refuse(r, name, body.objection);
    else if (!old || !old->is_upheld)
        put(r, (HarnessPart){PART_PROPERTY, name, body.code,
                             .claim = arena_printf(r->arena, "Model-written, from %s: %s", citation.place,
                                                   string_clip(r->arena, quote, CLAIM_LIMIT)),
                             .quoted = citation.span});
}

bool revision_apply(Harness *harness, const Reading *reading, const json_t *answer, Text *objections) {
    Revision r = {harness, &harness->arena, objections, false};
    const json_t *item;
    size_t index;
    json_array_foreach(json_object_get(answer, "remove"), index, item) remove_named(&r, answer_text(r.arena, item));
    WrittenMembers members = members_read(r.arena, json_string_value(json_object_get(answer, "code")) ?: "");
    FOR_EACH (member, &members) put_member(&r, member);
    json_array_foreach(json_object_get(answer, "properties"), index, item) put_property(&r, reading, item);
    return r.has_changed;
}
