#include "campaign/cluster/link.h"

#include <errno.h>
#include <openssl/err.h>
#include <poll.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "campaign/cluster/tls.h"

enum { PATIENCE_SECONDS = 5, POLL_MILLISECONDS = 10, REPLY_LIMIT = 4 << 20, DIAL_STACK_SIZE = 1 << 20 };

static const double MIGRATION_PAUSE = 0.1; // in seconds

// Looking up a name cannot be interrupted, so a thread connects that may be abandoned. The last to leave frees this.
typedef struct Dial {
    char *host;
    int port;
    redisContext *context;
    atomic_bool is_done;
    atomic_int users;
} Dial;

static void leave_dial(Dial *dial) {
    if (--dial->users) return;
    redisFree(dial->context);
    free(dial->host);
    free(dial);
}

static void *run_dial(void *context) {
    Dial *dial = context;
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    dial->context = memory_checked(redisConnectWithTimeout(dial->host, dial->port, patience));
    dial->is_done = true;
    leave_dial(dial);
    return NULL;
}

static const char *host_of(const Link *link) {
    return *link->node.host ? link->node.host : link->address->host;
}

static bool connect_link(Link *link, Error *error) {
    Dial *dial = NEW(Dial);
    *dial = (Dial){
        .host = memory_checked(strdup(host_of(link))), .port = link->node.port ?: link->address->port, .users = 2};
    pthread_t thread;
    if (!thread_start(&thread, DIAL_STACK_SIZE, run_dial, dial, error)) {
        dial->users--;
        leave_dial(dial);
        return false;
    }
    pthread_detach(thread);
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    while (!*link->stop && clock_seconds() < deadline && thread_wait(POLL_MILLISECONDS / 1e3, &dial->is_done)) continue;
    if (dial->is_done) {
        link->context = dial->context;
        dial->context = NULL;
    }
    leave_dial(dial);
    if (link->context && !link->context->err) return true;
    return FAIL(error, "cannot connect: %s", link->context ? link->context->errstr : strerror(ETIMEDOUT));
}

// OpenSSL tells why a transfer failed only if nothing is left from before.
static BIO *fresh_stream(const Link *link) {
    ERR_clear_error();
    errno = 0;
    return link->stream;
}

// After a transfer that moved nothing: waits until it may be tried again.
static bool await(const Link *link, double deadline, Error *error) {
    int fault = errno;
    if (!BIO_should_retry(link->stream)) {
        if (tls_explain(link->stream, error)) return false;
        return FAIL(error, "the connection was lost: %s", fault ? strerror(fault) : "the server closed it");
    }
    struct pollfd wanted = {.fd = link->context->fd, .events = BIO_should_read(link->stream) ? POLLIN : POLLOUT};
    while (!*link->stop && clock_seconds() < deadline)
        if (poll(&wanted, 1, POLL_MILLISECONDS) > 0) return true;
    return FAIL(error, "the server did not answer in time");
}

// A hosted cluster often points to its nodes by their IP addresses, while their certificates have only the name in the
// URL. The node's own name is good too, since it came from a server that had passed this check.
static bool shake_hands(Link *link, Error *error) {
    const char *host = host_of(link), *named = link->address->host;
    link->stream = tls_over(link->stream, host_is_ip_address(host) ? named : host);
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    while (BIO_do_handshake(fresh_stream(link)) <= 0)
        if (!await(link, deadline, error)) return FAIL_WITHIN(error, "in the TLS handshake");
    return tls_is_for(link->stream, host) || tls_is_for(link->stream, named) ||
           FAIL(error, "the server's certificate is not for %s", named);
}

static bool open_stream(Link *link, Error *error) {
    BIO_socket_nbio(link->context->fd, 1);
    link->stream = memory_checked(BIO_new_socket(link->context->fd, BIO_NOCLOSE));
    return !link->address->is_tls || shake_hands(link, error);
}

static bool send_command(const Link *link, const Bytes *words, size_t count, double deadline, Error *error) {
    Arena arena = {0};
    const char **starts = ARENA_ARRAY(&arena, const char *, count);
    size_t *sizes = ARENA_ARRAY(&arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        starts[i] = (const char *)words[i].data;
        sizes[i] = words[i].size;
    }
    char *command = NULL;
    size_t size = (size_t)redisFormatCommandArgv(&command, (int)count, starts, sizes);
    Bytes rest = {memory_checked(command), size};
    while (rest.size) {
        int sent = BIO_write(fresh_stream(link), rest.data, (int)rest.size);
        if (sent <= 0 && !await(link, deadline, error)) break;
        rest = bytes_after(rest, (size_t)MAX(sent, 0));
    }
    redisFreeCommand(command);
    arena_free(&arena);
    return !rest.size;
}

// The socket is read here, since hiredis would wait without looking at the stop flag, and take a reply of any size.
static redisReply *receive_reply(const Link *link, double deadline, Error *error) {
    redisReader *reader = link->context->reader;
    void *reply = NULL;
    for (size_t total = 0; !reply;) {
        char buffer[1 << 14];
        int got = BIO_read(fresh_stream(link), buffer, sizeof buffer);
        if (got <= 0 && !await(link, deadline, error)) break;
        size_t size = (size_t)MAX(got, 0);
        total += size;
        if (total <= REPLY_LIMIT && redisReaderFeed(reader, buffer, size) == REDIS_OK &&
            redisReaderGetReply(reader, &reply) == REDIS_OK)
            continue;
        error_format(error, "the server does not answer as Redis does");
        break;
    }
    return reply;
}

static bool holds_password(const Link *link, Bytes text) {
    const char *password = link->address->password;
    return *password && memmem(text.data, text.size, password, strlen(password));
}

// "MOVED 3999 10.0.0.7:6379", or the same with ASK. Without a host, it means this connection's.
static bool read_redirection(Link *link, const char *complaint) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.:-_";
    Redirection next = {.is_importing = string_starts_with(complaint, "ASK ")};
    if (!next.is_importing && !string_starts_with(complaint, "MOVED ")) return false;
    const char *place = strrchr(complaint, ' ') + 1, *colon = strrchr(place, ':');
    if (!colon || place[strspn(place, letters)]) return false;
    Bytes host =
        colon == place ? bytes_of_string(host_of(link)) : (Bytes){(const uint8_t *)place, (size_t)(colon - place)};
    char *end;
    long port = strtol(colon + 1, &end, 10);
    if (host.size >= sizeof next.host || *end || port < 1 || port > UINT16_MAX) return false;
    memcpy(next.host, host.data, host.size);
    next.port = (int)port;
    link->next = next;
    return true;
}

// Redis quotes what it was sent in some complaints, so the text ends at the first quotation mark.
static void explain_refusal(const Link *link, const char *complaint, Error *error) {
    Bytes said = {(const uint8_t *)complaint, MIN(strcspn(complaint, "'`\""), 200)};
    if (string_starts_with(complaint, "NOAUTH")) {
        error_format(error, "the server wants a password: give it in the URL or in $ASSAY_CLUSTER_PASSWORD");
    } else if (string_starts_with(complaint, "WRONGPASS")) {
        error_format(error, "the server refused the user name or password");
    } else if (holds_password(link, said)) {
        error_format(error, "the server refused a command");
    } else {
        error_format(error, "the server refused a command: ");
        text_add_escaped(&error->text, said, "");
    }
}

static redisReply *exchange(const Link *link, const Bytes *words, size_t count, double deadline, Error *error) {
    return send_command(link, words, count, deadline, error) ? receive_reply(link, deadline, error) : NULL;
}

// Null in place of a reply that is an error.
static redisReply *unless_refused(Link *link, redisReply *reply, Error *error) {
    if (!reply || reply->type != REDIS_REPLY_ERROR) return reply;
    if (read_redirection(link, reply->str))
        error_format(error, "the server's nodes keep pointing to each other");
    else
        explain_refusal(link, reply->str, error);
    freeReplyObject(reply);
    return NULL;
}

// For a command whose reply says nothing.
static bool tell(Link *link, const Bytes *words, size_t count, Error *error) {
    redisReply *reply = exchange(link, words, count, clock_seconds() + PATIENCE_SECONDS, error);
    reply = unless_refused(link, reply, error);
    if (!reply) return false;
    freeReplyObject(reply);
    return true;
}

// It is safe to stay with an importing node, which refuses a command of several keys unless it has them all. A node
// says TRYAGAIN while it has only some.
redisReply *link_ask(Link *link, const Bytes *words, size_t count, Error *error) {
    const Bytes asking = bytes_of_string("ASKING");
    for (double last_try = clock_seconds() + PATIENCE_SECONDS;;) {
        if (link->node.is_importing && !tell(link, &asking, 1, error)) return NULL;
        redisReply *reply = exchange(link, words, count, clock_seconds() + PATIENCE_SECONDS, error);
        bool is_split = reply && reply->type == REDIS_REPLY_ERROR && string_starts_with(reply->str, "TRYAGAIN");
        if (!is_split || clock_seconds() > last_try || !thread_wait(MIGRATION_PAUSE, link->stop))
            return unless_refused(link, reply, error);
        freeReplyObject(reply);
    }
}

static bool log_in(Link *link, Error *error) {
    const ClusterAddress *address = link->address;
    Bytes words[] = {bytes_of_string("AUTH"), bytes_of_string(*address->user ? address->user : "default"),
                     bytes_of_string(address->password)};
    return !*address->password || tell(link, words, COUNT_OF(words), error);
}

bool link_open(Link *link, Error *error) {
    link->node = link->next;
    link->next = (Redirection){0};
    if (connect_link(link, error) && open_stream(link, error) && log_in(link, error)) return true;
    link_close(link);
    if (*link->node.host && !holds_password(link, bytes_of_string(link->node.host)))
        error_prefix(error, "at its node %s:%d", link->node.host, link->node.port);
    return false;
}

void link_close(Link *link) {
    BIO_free_all(link->stream);
    redisFree(link->context);
    link->stream = NULL;
    link->context = NULL;
}
