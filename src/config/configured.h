// Loads a project as its Echidna or Medusa configuration would have it built.
#pragma once

#include "project/project.h"

// The options are those of the request's configuration. Without one, they are those of the first that has any, among
// the files in a folder, or beside a source and not named for another.
MUST_USE Project *configured_project_load(const ProjectRequest *request, Error *error);
