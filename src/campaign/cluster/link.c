#include "campaign/cluster/link.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

enum { PATIENCE_SECONDS = 5, POLL_MILLISECONDS = 10, REPLY_LIMIT = 4 << 20, DIAL_STACK_SIZE = 1 << 20 };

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

static bool connect_link(Link *link, Error *error) {
    Dial *dial = NEW(Dial);
    *dial = (Dial){.host = memory_checked(strdup(link->address->host)), .port = link->address->port, .users = 2};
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

static bool await(const Link *link, short event, double deadline, Error *error) {
    struct pollfd wanted = {.fd = link->context->fd, .events = event};
    while (!*link->stop && clock_seconds() < deadline)
        if (poll(&wanted, 1, POLL_MILLISECONDS) > 0) return true;
    return FAIL(error, "the server did not answer in time");
}

static bool check_transfer(ssize_t size, Error *error) {
    if (size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR))) return true;
    return FAIL(error, "the connection was lost: %s", size ? strerror(errno) : "the server closed it");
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
    while (rest.size && await(link, POLLOUT, deadline, error)) {
        ssize_t sent = send(link->context->fd, rest.data, rest.size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (!check_transfer(sent, error)) break;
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
    for (size_t total = 0; !reply && await(link, POLLIN, deadline, error);) {
        char buffer[1 << 14];
        ssize_t got = recv(link->context->fd, buffer, sizeof buffer, MSG_DONTWAIT);
        if (!check_transfer(got, error)) break;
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

// Redis quotes what it was sent in some complaints, so the text ends at the first quotation mark.
static void explain_refusal(const Link *link, const char *complaint, Error *error) {
    const char *password = link->address->password;
    Bytes said = {(const uint8_t *)complaint, MIN(strcspn(complaint, "'`\""), 200)};
    if (string_starts_with(complaint, "NOAUTH")) {
        error_format(error, "the server wants a password: give it in the URL or in $ASSAY_CLUSTER_PASSWORD");
    } else if (string_starts_with(complaint, "WRONGPASS")) {
        error_format(error, "the server refused the user name or password");
    } else if (*password && memmem(said.data, said.size, password, strlen(password))) {
        error_format(error, "the server refused a command");
    } else {
        error_format(error, "the server refused a command: ");
        text_add_escaped(&error->text, said, "");
    }
}

redisReply *link_ask(Link *link, const Bytes *words, size_t count, Error *error) {
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    redisReply *reply = send_command(link, words, count, deadline, error) ? receive_reply(link, deadline, error) : NULL;
    if (!reply || reply->type != REDIS_REPLY_ERROR) return reply;
    explain_refusal(link, reply->str, error);
    freeReplyObject(reply);
    return NULL;
}

static bool log_in(Link *link, Error *error) {
    const ClusterAddress *address = link->address;
    if (!*address->password) return true;
    Bytes words[] = {bytes_of_string("AUTH"), bytes_of_string(*address->user ? address->user : "default"),
                     bytes_of_string(address->password)};
    redisReply *reply = link_ask(link, words, COUNT_OF(words), error);
    if (!reply) return false;
    freeReplyObject(reply);
    return true;
}

bool link_open(Link *link, Error *error) {
    if (connect_link(link, error) && log_in(link, error)) return true;
    link_close(link);
    return false;
}

void link_close(Link *link) {
    redisFree(link->context);
    link->context = NULL;
}
