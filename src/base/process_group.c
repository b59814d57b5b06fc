#include "base/process_group.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 50, GRACE_MILLISECONDS = 1000 };
enum { DESCRIPTOR_BOUND = 1024 }; // they are given out from the lowest, and far fewer are ever open

// The group's leader. It is a fork of a program with threads, so it calls only what a signal handler may.
static _Noreturn void lead(pid_t parent) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    // Its copies would keep locks held and pipes open.
    for (int descriptor = 0; descriptor < DESCRIPTOR_BOUND; descriptor++) close(descriptor);
    while (getppid() == parent) poll(NULL, 0, WATCH_MILLISECONDS);
    kill(-getpid(), SIGTERM);
    poll(NULL, 0, GRACE_MILLISECONDS);
    kill(-getpid(), SIGKILL);
    _exit(0);
}

pid_t process_group_open(void) {
    pid_t parent = getpid(), leader = fork();
    if (leader == 0) lead(parent);
    if (leader > 0) setpgid(leader, leader);
    return leader;
}

void process_group_close(pid_t group) {
    kill(group, SIGKILL);
    while (waitpid(group, NULL, 0) < 0 && errno == EINTR) continue;
}
