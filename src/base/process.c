#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/platform.h"
#include "base/process_group.h"
#include "base/vector.h"

enum { READ_END, WRITE_END };
enum { SILENT_SECONDS = 30, POLL_MILLISECONDS = 50 };

// The child reads its input from a file, so that we never block on it and never get SIGPIPE.
static int input_file(Bytes input) {
    int file = platform_nameless_file();
    for (size_t done = 0; file >= 0 && done < input.size;) {
        ssize_t written = pwrite(file, input.data + done, input.size - done, (off_t)done);
        if (written < 0) {
            close(file);
            return -1;
        }
        done += (size_t)written;
    }
    return file;
}

bool process_is_overridden(const char *setting, const char *const *overrides) {
    for (; overrides && *overrides; overrides++)
        if (strncmp(setting, *overrides, strcspn(*overrides, "=") + 1) == 0) return true;
    return false;
}

// Relative entries of PATH start at the folder.
static const char *find_from(Arena *arena, const char *folder, const char *name) {
    for (const char *rest = getenv("PATH"); rest && *rest;) {
        size_t length = strcspn(rest, ":");
        const char *entry = path_join(arena, folder, length ? arena_substring(arena, rest, length) : ".");
        const char *path = path_join(arena, entry, name);
        if (access(path, X_OK) == 0 && !file_is_folder(path)) return path;
        rest += length + (rest[length] == ':');
    }
    return NULL;
}

// The program's absolute path, or null with errno set. posix_spawnp() is not left to find it: under QEMU that reports
// no failure, and on macOS it reports a false one for a relative path in another folder.
static const char *locate(Arena *arena, const Command *command) {
    const char *name = command->arguments[0], *folder = path_absolute(arena, command->folder ? command->folder : ".");
    const char *path = strchr(name, '/') ? path_join(arena, folder, name) : find_from(arena, folder, name);
    errno = ENOENT;
    return path && access(path, X_OK) == 0 ? path : NULL;
}

// Returns 0 or an error number.
static int spawn(pid_t *child, pid_t group, const char *path, const Command *command, const int streams[3]) {
    VECTOR(const char *) environment = {0};
    for (char **setting = environ; *setting; setting++)
        if (!process_is_overridden(*setting, command->environment)) vector_push(&environment, *setting);
    for (const char *const *setting = command->environment; setting && *setting; setting++)
        vector_push(&environment, *setting);
    vector_push(&environment, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (command->folder) posix_spawn_file_actions_addchdir_np(&actions, command->folder);
    // Its group does not have the terminal. With these blocked, a prompt there fails and does not stop it for good.
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTTIN);
    sigaddset(&blocked, SIGTTOU);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setflags(&attributes,
                             (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP | platform_spawn_flags()));
    int fault = posix_spawn(child, path, &actions, &attributes, (char *const *)command->arguments,
                            (char *const *)environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    vector_free(&environment);
    return fault;
}

// Passes on the whole lines from `start`, and returns where the unfinished one starts.
static size_t announce_lines(const Command *command, Text *output, size_t start) {
    for (char *end; start < output->length && (end = memchr(output->data + start, '\n', output->length - start));) {
        *end = '\0';
        command->on_line(output->data + start);
        *end = '\n';
        start = (size_t)(end + 1 - output->data);
    }
    return start;
}

// Reads both pipes to their ends. Returns 0 or an error number.
static int collect(ProcessResult *result, const Command *command, int output, int errors) {
    struct pollfd pipes[] = {{.fd = output, .events = POLLIN}, {.fd = errors, .events = POLLIN}};
    Text *texts[] = {&result->output, &result->errors};
    size_t announced = 0;
    double began = clock_seconds(), heard = began;
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        int ready = poll(pipes, COUNT_OF(pipes), POLL_MILLISECONDS);
        if (ready < 0 && errno != EINTR) return errno;
        if (command->stop && *command->stop) return ECANCELED;
        if (ready <= 0 && clock_seconds() < heard + SILENT_SECONDS) continue;
        heard = clock_seconds();
        if (ready <= 0 && command->activity) log_progress("Still %s, after %.0f s", command->activity, heard - began);
        if (ready <= 0) continue;
        for (size_t i = 0; i < COUNT_OF(pipes); i++) {
            if (!pipes[i].revents) continue;
            char buffer[1 << 16];
            ssize_t size = read(pipes[i].fd, buffer, sizeof buffer);
            if (size < 0 && errno != EINTR) return errno;
            if (size == 0) pipes[i].fd = -1;
            if (size > 0) text_append(texts[i], buffer, (size_t)size);
            if (texts[i]->length > FILE_SIZE_LIMIT) return EFBIG;
        }
        if (command->on_line) announced = announce_lines(command, &result->output, announced);
    }
    return 0;
}

static int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void close_opened(int file) {
    if (file >= 0) close(file);
}

bool process_run(ProcessResult *result, const Command *command, Error *error) {
    const char *program = command->arguments[0];
    if (command->folder && !file_is_folder(command->folder))
        return FAIL(error, "cannot run %s in %s: no such folder", program, command->folder);
    pid_t group = process_group_open();
    if (group < 0) return FAIL(error, "cannot run %s: %s", program, strerror(errno));
    int input = input_file(command->input), output[2] = {-1, -1}, errors[2] = {-1, -1};
    pid_t child = 0;
    Arena arena = {0};
    const char *path = input < 0 ? NULL : locate(&arena, command);
    int fault = !path || platform_pipe(output) || platform_pipe(errors)
                    ? errno
                    : spawn(&child, group, path, command, (int[]){input, output[WRITE_END], errors[WRITE_END]});
    arena_free(&arena);
    close_opened(input);
    close_opened(output[WRITE_END]);
    close_opened(errors[WRITE_END]);
    if (!fault && child > 0) {
        fault = collect(result, command, output[READ_END], errors[READ_END]);
        if (fault) {
            kill(-group, SIGKILL);
            kill(child, SIGKILL); // it may have left the group
        }
        result->status = wait_for(child);
    }
    process_group_close(group);
    close_opened(output[READ_END]);
    close_opened(errors[READ_END]);
    if (fault == ENOENT && !strchr(program, '/')) return FAIL(error, "cannot run %s: it is not in PATH", program);
    return !fault || FAIL(error, "cannot run %s: %s", program, strerror(fault));
}

const char *process_output(Arena *arena, const Command *command, Error *error) {
    ProcessResult result = {0};
    const char *output = NULL;
    bool ran = process_run(&result, command, error);
    if (ran && result.status) {
        const Text *said = result.errors.length ? &result.errors : &result.output;
        size_t length = said->length;
        while (length && said->data[length - 1] == '\n') length--;
        error_format(error, "%s failed with status %d%s%.*s", path_name(command->arguments[0]), result.status,
                     length ? ":\n" : "", (int)length, text_string(said));
    } else if (ran) {
        output = text_finish(&result.output, arena);
    }
    process_result_free(&result);
    return output;
}

void process_result_free(ProcessResult *result) {
    text_free(&result->output);
    text_free(&result->errors);
}

const char *process_find(Arena *arena, const char *name) {
    return find_from(arena, "", name);
}

char *process_take_secret(Arena *arena, const char *name) {
    char *value = getenv(name), *copy = arena_string(arena, value ? value : "");
    unsetenv(name);
    // The environment that the program started with stays readable to other processes.
    if (value) memset(value, 0, strlen(value));
    return copy;
}
