// Turns what the user points at into a project.
#pragma once

#include "project/project.h"

// Compiles or reads the target, reporting slow steps on the log. A compiler's errors are passed on as it gave them.
MUST_USE Project *project_load(const ProjectRequest *request, Error *error);
