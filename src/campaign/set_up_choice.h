// Which of a project's own deployments an audit starts from, where the user names none.
#pragma once

#include "project/project.h"

// Of these tests and scripts, the one whose set-up deploys the most of the wanted contracts, or null if none deploys
// any. It says on the log which it is, and which others there are.
const Contract *set_up_choose(Arena *arena, const Project *project, Contracts offered, Contracts wanted);
