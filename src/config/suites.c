#include "config/suites.h"

#include "config/foundry.h"
#include "config/harnesses.h"

static bool is_harness(const Suites *suites, const Contract *contract) {
    FOR_EACH (suite, &suites->list)
        if (suite->contract == contract) return true;
    return false;
}

bool suites_find(Arena *arena, Suites *suites, const Project *project, const Contract *named, Error *error) {
    if (!harnesses_find(arena, suites, project, named, error)) return false;
    const char *flag = project->request.mode ? "--mode" : project->request.config ? "--config" : NULL;
    Contracts contracts = named ? (Contracts){&named, 1} : project->own;
    FOR_EACH (item, &contracts) {
        const Contract *contract = *item;
        if (!foundry_would_run(project, contract) || (!named && contract_is_written_test(contract))) continue;
        // A harness inherits forge-std's Test for its helpers, and may call its own checks invariants.
        if (is_harness(suites, contract) && (flag || !foundry_is_meant(contract))) continue;
        if (flag)
            vector_push(&suites->omissions,
                        (Omission){contract->unique_name,
                                   arena_printf(arena, "a Foundry suite, and %s is for other tools", flag), true});
        else if (!foundry_add_suites(arena, suites, project, contract, named, error))
            return false;
    }
    return true;
}

void suites_free(Suites *suites) {
    vector_free(&suites->list);
    vector_free(&suites->omissions);
}
