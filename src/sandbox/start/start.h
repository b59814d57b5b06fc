// An audit that starts from a project's own deployment: what a test's setUp() or a script's run() leaves.
#pragma once

#include "subject/subject.h"

// Runs the set-up, and gives the contracts of the user's own that it deploys, in the arena.
MUST_USE bool start_list_contracts(Arena *arena, Contracts *own, const Project *project, const Contract *set_up,
                                   Error *error);

// The project gains the contracts that the set-up knows only by their code. The attacker is as accounts.h takes it. The
// arena must outlast the subject.
MUST_USE Subject *start_subject(Arena *arena, Project *project, const Contract *set_up, const char *attacker,
                                Error *error);
