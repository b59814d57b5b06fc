// A process group whose members do not outlive this program, however it ends: even by SIGKILL.
#pragma once

#include <sys/types.h>

// Gives the id of a new group for children to join, or -1 with errno set.
pid_t process_group_open(void);

// Whatever is still in the group is left to run.
void process_group_close(pid_t group);
