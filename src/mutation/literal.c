#include "mutation/literal.h"

#include "base/log.h"
#include "config/configured.h"

Project *literal_project_load(const ProjectRequest *request, Error *error) {
    ProjectRequest literal = *request;
    literal.codegen = CODEGEN_LITERAL;
    Project *project = configured_project_load(&literal, error);
    if (project || !(strstr(error_message(error), "too deep") || strstr(error_message(error), "via-ir") ||
                     strstr(error_message(error), "UnimplementedFeature")))
        return project;
    log_progress("It does not compile without IR, so it is built through IR.");
    error_free(error);
    literal.codegen = CODEGEN_LITERAL_IR;
    project = configured_project_load(&literal, error);
    if (!project) error_prefix(error, "faults need code that is not optimised, and this does not compile so");
    return project;
}
