#include "campaign/cluster/mirror.h"

#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"

extern const char embedded_trade_lua[];

enum { BATCH_SIZE = 1 << 18, HOP_LIMIT = 8 };
enum { REPLY_HEAD, REPLY_CURSOR, REPLY_MORE, REPLY_MESSAGES }; // places in the script's reply

static const double HOP_PAUSE = 0.05; // in seconds

typedef VECTOR(Bytes) RedisCommand;

uint64_t mirror_new_id(void) {
    uint64_t id;
    if (getentropy(&id, sizeof id) == 0) return id;
    return hash_mix((uint64_t)getpid(), (uint64_t)(clock_seconds() * 1e9));
}

static Bytes bytes_of_reply(const redisReply *reply) {
    return (Bytes){(const uint8_t *)reply->str, reply->len};
}

static void set_text(Text *text, Bytes bytes) {
    text_clear(text);
    text_append(text, bytes.data, bytes.size);
}

static void start_over(Mirror *mirror, Bytes head) {
    set_text(&mirror->head, head);
    text_clear(&mirror->read);
    map_clear(&mirror->on_server);
    mirror->mark = mirror_new_id();
    mirror->has_read_all = false;
    mirror->published = 0;
}

static bool connect_mirror(Mirror *mirror, Error *error) {
    start_over(mirror, bytes_of_string(""));
    Bytes words[] = {bytes_of_string("SCRIPT"), bytes_of_string("LOAD"), bytes_of_string(embedded_trade_lua)};
    redisReply *reply = link_open(&mirror->link, error) ? link_ask(&mirror->link, words, COUNT_OF(words), error) : NULL;
    if (!reply) return false;
    set_text(&mirror->script, reply->type == REDIS_REPLY_STRING ? bytes_of_reply(reply) : bytes_of_string(""));
    freeReplyObject(reply);
    return true;
}

// True if that was all that the server lacks.
static bool add_unpublished(Mirror *mirror, RedisCommand *command) {
    if (mirror->only_reads || !mirror->has_read_all) return mirror->only_reads;
    Held held;
    for (size_t size = 0; size < BATCH_SIZE;) {
        if (!replica_next(mirror->replica, &mirror->published, &held)) return true;
        if (map_find(&mirror->on_server, hash_bytes(held.bytes.data, held.bytes.size))) continue;
        vector_push(command, held.bytes);
        size += held.bytes.size;
    }
    return false;
}

static RedisCommand start_command(const Mirror *mirror, Arena *arena) {
    const char *stream = arena_printf(arena, "assay:%s:messages", mirror->link.address->name);
    Bytes offer = bytes_of_string("");
    if (!mirror->only_reads && !mirror->head.length)
        offer = message_print(arena, &(ClusterMessage){.head = {.code = mirror->code, .nonce = mirror_new_id()}},
                              mirror->replica->subjects);
    const Bytes words[] = {
        bytes_of_string("EVALSHA"),
        bytes_of_string(text_string(&mirror->script)),
        bytes_of_string("2"),
        bytes_of_string(stream),
        bytes_of_string(arena_printf(arena, "assay:{%s}:digests", stream)), // the braces put it in the stream's slot
        bytes_of_string(mirror->head.length ? text_string(&mirror->head) : "(none)"),
        offer,
        bytes_of_string(text_string(&mirror->read)),
        bytes_of_string(arena_printf(arena, "%d", MESSAGE_SIZE_LIMIT)),
        bytes_of_string(arena_printf(arena, "%llx", (unsigned long long)mirror->mark)),
    };
    RedisCommand command = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++) vector_push(&command, words[i]);
    return command;
}

static bool check_head(const Mirror *mirror, Arena *arena, Bytes head, Error *error) {
    ClusterMessage message;
    if (!head.size) return FAIL(error, "the server has no cluster of that name");
    if (message_parse(arena, &message, head, mirror->replica->subjects, error) != READ_WHOLE)
        return FAIL_WITHIN(error, "its first message cannot be read");
    if (message.head.is_from_first_release)
        return FAIL(error,
                    "assay 0.1.0 started it, and its messages number contracts and functions by that release's rules. "
                    "Save its results with 0.1.0's `assay report --out DIR`: this assay opens that folder, and "
                    "publishes it if you fuzz with that --out and another name at the end of the URL");
    return message.head.code == mirror->code ||
           FAIL(error,
                "it tests other code, or under other rules. Use the same sources, compiler and configuration as its "
                "members, the same addresses in the same order, and the same --block, --contract, --kinds and "
                "other flags that choose what is tested%s",
                mirror->only_reads ? "" : "; or start a new cluster, with another name at the end of the URL");
}

static bool is_well_formed(const redisReply *reply) {
    if (reply->type != REDIS_REPLY_ARRAY || (reply->elements != 1 && reply->elements < REPLY_MESSAGES)) return false;
    for (size_t i = 0; i < reply->elements; i++)
        if (reply->element[i]->type != REDIS_REPLY_STRING) return false;
    return true;
}

static TradeResult take_reply(Mirror *mirror, Arena *arena, const redisReply *reply, Error *error) {
    if (!is_well_formed(reply)) {
        error_format(error, "the server does not answer as Redis does");
        return TRADE_FAILED;
    }
    if (reply->elements == 1) {
        Bytes head = bytes_of_reply(reply->element[REPLY_HEAD]);
        bool was_emptied = !head.size && mirror->head.length; // the next round founds it again
        if (!was_emptied && !check_head(mirror, arena, head, error)) return TRADE_REFUSED;
        start_over(mirror, head);
        return TRADE_MORE;
    }
    for (size_t i = REPLY_MESSAGES; i < reply->elements; i++) {
        Bytes bytes = bytes_of_reply(reply->element[i]);
        map_at(&mirror->on_server, hash_bytes(bytes.data, bytes.size));
        replica_add_foreign(mirror->replica, bytes);
    }
    set_text(&mirror->read, bytes_of_reply(reply->element[REPLY_CURSOR]));
    if (reply->element[REPLY_MORE]->len) return TRADE_MORE;
    mirror->has_read_all = true;
    return TRADE_LEVEL;
}

static TradeResult trade(Mirror *mirror, Error *error) {
    Arena arena = {0};
    RedisCommand command = start_command(mirror, &arena);
    bool sends_all = add_unpublished(mirror, &command);
    redisReply *reply = link_ask(&mirror->link, command.items, command.count, error);
    TradeResult result = reply ? take_reply(mirror, &arena, reply, error) : TRADE_FAILED;
    freeReplyObject(reply);
    vector_free(&command);
    arena_free(&arena);
    return result == TRADE_LEVEL && !sends_all ? TRADE_MORE : result;
}

// Nodes may disagree for a moment on who has a slot, so each hop waits longer than the last.
TradeResult mirror_trade(Mirror *mirror, Error *error) {
    for (unsigned hops = 0;; hops++) {
        TradeResult result =
            mirror->link.context || connect_mirror(mirror, error) ? trade(mirror, error) : TRADE_FAILED;
        if (result < TRADE_FAILED) return result;
        link_close(&mirror->link);
        if (!link_is_redirected(&mirror->link) || hops == HOP_LIMIT ||
            !thread_wait(hops * HOP_PAUSE, mirror->link.stop))
            return result;
        error_free(error);
    }
}

void mirror_free(Mirror *mirror) {
    link_close(&mirror->link);
    text_free(&mirror->script);
    text_free(&mirror->head);
    text_free(&mirror->read);
    map_free(&mirror->on_server);
}
