#include "report/checklist.h"

void checklist_free(Checklist *checklist) {
    FOR_EACH (subject, &checklist->subjects) subject_free(*subject);
    FOR_EACH (subject, &checklist->former_subjects) subject_free(*subject);
    FOR_EACH (project, &checklist->harnesses) project_free(*project);
    vector_free(&checklist->harnesses);
    vector_free(&checklist->subjects);
    vector_free(&checklist->former_subjects);
    vector_free(&checklist->attempts);
    vector_free(&checklist->omissions);
    arena_free(&checklist->arena);
}

void checklist_omit(Checklist *checklist, const char *what, const char *why, bool is_chosen) {
    FOR_EACH (known, &checklist->omissions)
        if (string_equal(known->what, what) && known->is_chosen <= is_chosen) return;
    vector_push(&checklist->omissions,
                (Omission){arena_string(&checklist->arena, what), arena_string(&checklist->arena, why), is_chosen});
}

const char *checklist_name_of(Arena *arena, const Function *function) {
    return arena_printf(arena, "%s.%s", function->contract->unique_name, function->abi->signature);
}

Strings checklist_errors(const Checklist *checklist, Arena *arena) {
    const char **errors = ARENA_ARRAY(arena, const char *, checklist_count_errors(checklist));
    size_t count = 0;
    if (checklist_is_cut_short(checklist)) errors[count++] = CUT_SHORT;
    FOR_EACH (attempt, &checklist->attempts)
        if (attempt->failure) errors[count++] = attempt->failure;
    FOR_EACH (omission, &checklist->omissions)
        if (!omission->is_chosen)
            errors[count++] = arena_printf(arena, "%s was not tested: %s", omission->what, omission->why);
    return (Strings){errors, count};
}

bool checklist_is_cut_short(const Checklist *checklist) {
    FOR_EACH (attempt, &checklist->attempts)
        if (attempt->is_cut_short) return true;
    return false;
}

size_t checklist_count_errors(const Checklist *checklist) {
    size_t count = checklist_is_cut_short(checklist);
    FOR_EACH (attempt, &checklist->attempts) count += attempt->failure != NULL;
    FOR_EACH (omission, &checklist->omissions) count += !omission->is_chosen;
    return count;
}
