#include "campaign/cluster/replica.h"

#include "base/file.h"
#include "base/log.h"

enum { REPLICA_MEGABYTES = 512 };

typedef enum Warning { WARN_DAMAGED = 1, WARN_NEWER = 2, WARN_LARGE = 4, WARN_FULL = 8 } Warning;

void replica_init(Replica *replica, Subjects subjects) {
    *replica = (Replica){.subjects = subjects, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void replica_free(Replica *replica) {
    vector_free(&replica->list);
    map_free(&replica->hashes);
    arena_free(&replica->arena);
}

static bool is_first(Replica *replica, Warning warning) {
    pthread_mutex_lock(&replica->lock);
    bool is_new = !(replica->warnings & warning);
    replica->warnings |= warning;
    pthread_mutex_unlock(&replica->lock);
    return is_new;
}

static void add(Replica *replica, Held held) {
    uint64_t hash = hash_bytes(held.bytes.data, held.bytes.size);
    pthread_mutex_lock(&replica->lock);
    bool has_room = held.is_own || replica->arena.size >> 20 < REPLICA_MEGABYTES;
    if (has_room && map_add(&replica->hashes, hash)) {
        held.bytes = bytes_copy(&replica->arena, held.bytes);
        vector_push(&replica->list, held);
    }
    pthread_mutex_unlock(&replica->lock);
    if (!has_room && is_first(replica, WARN_FULL))
        log_warning("the cluster holds over %d MB, and the rest is ignored: start one of a new name",
                    REPLICA_MEGABYTES);
}

void replica_add_own(Replica *replica, const ClusterMessage *message) {
    Arena arena = {0};
    Bytes bytes = message_print(&arena, message, replica->subjects);
    if (bytes.size <= MESSAGE_SIZE_LIMIT)
        add(replica, (Held){bytes, message->type, message->subject, .is_own = true});
    else if (is_first(replica, WARN_LARGE))
        log_warning("sequences and findings of over %d bytes stay in --out, and are not shared", MESSAGE_SIZE_LIMIT);
    arena_free(&arena);
}

void replica_add_foreign(Replica *replica, Bytes bytes) {
    Arena arena = {0};
    Error why = {0};
    ClusterMessage message;
    Reading reading = message_parse(&arena, &message, bytes, replica->subjects, &why);
    if (reading == READ_WHOLE && message.type != MESSAGE_HEAD)
        add(replica, (Held){bytes, message.type, message.subject, .is_own = false});
    if (reading != READ_WHOLE && is_first(replica, reading == READ_NEWER ? WARN_NEWER : WARN_DAMAGED))
        log_warning("ignoring a message from the cluster, and any more like it: %.200s", error_message(&why));
    error_free(&why);
    arena_free(&arena);
}

bool replica_next(Replica *replica, size_t *cursor, Held *held) {
    pthread_mutex_lock(&replica->lock);
    bool has_more = *cursor < replica->list.count;
    if (has_more) *held = replica->list.items[(*cursor)++];
    pthread_mutex_unlock(&replica->lock);
    return has_more;
}

ClusterMessage replica_open(const Replica *replica, Arena *arena, const Held *held) {
    ClusterMessage message;
    Error error = {0};
    Reading reading UNUSED = message_parse(arena, &message, held->bytes, replica->subjects, &error);
    assert(reading == READ_WHOLE);
    return message;
}

bool replica_save(Replica *replica, const char *path, uint64_t code, Error *error) {
    Arena arena = {0};
    Text text = {0};
    Held line = {.bytes = message_print(&arena, &(ClusterMessage){.head.code = code}, replica->subjects)};
    size_t cursor = 0;
    do {
        text_append(&text, line.bytes.data, line.bytes.size);
        text_add(&text, "\n");
    } while (replica_next(replica, &cursor, &line));
    bool saved = file_write(path, text_bytes(&text), error);
    text_free(&text);
    arena_free(&arena);
    return saved;
}

bool replica_load(Replica *replica, const char *path, uint64_t code, Error *error) {
    Arena arena = {0};
    Bytes rest = {0};
    ClusterMessage first;
    bool loaded = file_read(&arena, &rest, path, error) &&
                  (rest.size || FAIL(error, "cannot use %s: it is empty", path)) &&
                  (message_parse(&arena, &first, bytes_take_line(&rest), replica->subjects, error) == READ_WHOLE ||
                   FAIL_WITHIN(error, "cannot use %s", path));
    while (loaded && first.head.code == code && rest.size) replica_add_foreign(replica, bytes_take_line(&rest));
    arena_free(&arena);
    return loaded;
}
