#include "store/migrate.h"

#include "base/json.h"
#include "sandbox/probe.h"
#include "subject/tree.h"

const Actors FORMAT_1_ACTORS = {.all = {ADDRESS(0, 0, 0x30000), ADDRESS(0, 0, 0x10000), ADDRESS(0, 0, 0x20000),
                                        ADDRESS(0xa77ac4e2, 0xa77ac4e2a77ac4e2, 0xa77ac4e2a77ac401)}};

// The callee of a reply that is known only by its place, which is its turn. No account is there.
static const Address UNKNOWN_CALLEE = ADDRESS(0x57a4d140, 2, 0);

static void migrate_reply(json_t *reply, size_t place) {
    const char *kind = json_string_at(reply, "kind");
    if (!kind) return;
    bool reenters = string_equal(kind, "reenter");
    json_object_update_new(reply, json_pack("{ss sI ss}", "callee", word_hex(UNKNOWN_CALLEE, 2 * ADDRESS_SIZE).text,
                                            "turn", (json_int_t)place, "result", reenters ? "usual" : kind));
    if (reenters) {
        json_t *call = json_object_get(reply, "call");
        json_object_del(call, "replies"); // they were never used
        json_object_set_new(reply, "calls", json_pack("[O?]", call));
    }
    json_object_del(reply, "call");
    json_object_del(reply, "kind");
}

void migrate_json(json_t *calls) {
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_t *replies = json_object_get(json_array_get(calls, i), "replies");
        for (size_t place = 0; place < json_array_size(replies); place++)
            migrate_reply(json_array_get(replies, place), place);
    }
}

static bool has_only_places(const Call *call) {
    return call->replies.count && word_equal(call->replies.items->ask.callee, UNKNOWN_CALLEE);
}

bool migrate_is_needed(const Subject *subject, Sequence sequence) {
    Addresses old = {FORMAT_1_ACTORS.all, ACTOR_COUNT}, today = {subject->rules.actors.all, ACTOR_COUNT};
    FOR_EACH (call, &sequence)
        if (has_only_places(call) || (addresses_contain(old, call->sender) && !addresses_contain(today, call->sender)))
            return subject->rules.has_attacker && subject->scope != SCOPE_SET_UP &&
                   addresses_contain(old, sequence.items->sender);
    return false;
}

// A reply changes only what is asked after it, so each try shows the key of one more.
void migrate_replies(Arena *arena, Sandbox *sandbox, Call *call) {
    if (!has_only_places(call)) return;
    Replies placed = call->replies;
    call->replies = (Replies){0};
    FOR_EACH (old, &placed) {
        if (old->result == REPLY_USUAL && !old->calls.count) continue;
        Probe probe = probe_begin_unseen(sandbox, NULL);
        sandbox_run(sandbox, call);
        const Latest *latest = sandbox->latest;
        if (old->ask.turn < latest->asks.count) {
            const Answered *answered = &latest->asks.items[old->ask.turn];
            Call *asker = tree_edit(arena, call, tree_node_of(latest->call, answered->call));
            Reply *reply = call_edit_reply(arena, asker, answered->ask);
            *reply = (Reply){answered->ask, answered->could_call ? old->calls : (Calls){0}, old->result, old->size,
                             old->word};
            call_prune_replies(arena, asker);
        }
        probe_end(&probe);
    }
}
