// A project built so that faults can be planted in it.
#pragma once

#include "project/project.h"

// Its code is literal (project/codegen.h), and made through IR only if it does not compile otherwise.
MUST_USE Project *literal_project_load(const ProjectRequest *request, Error *error);
