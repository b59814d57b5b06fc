// What a run was to test in its project, how it went with each subject, and what was left out. A run is whole only if
// no subject failed and the user chose each omission.
#pragma once

#include "subject/kind.h"
#include "subject/subject.h"

#define CUT_SHORT "the run was cut short by a signal"

// How it went with one subject.
typedef struct Attempt {
    const Subject *subject;
    Kinds kinds;        // that were looked for
    const bool *checks; // by function id: it was checked as a property; null until the search has ended
    double seconds;
    bool is_skipped;     // by its own set-up, or since the run had stopped at a finding
    bool is_stopped;     // at a finding, as the user asked
    bool is_cut_short;   // by a signal
    const char *failure; // what kept it from being tested; null if nothing did
} Attempt;

typedef VECTOR(Subject *) SubjectList;

typedef struct Checklist {
    const Project *project;
    SubjectList subjects;
    SubjectList former_subjects; // with findings but no attempt: a saved finding's audit, or a model's harness
    VECTOR(Project *) harnesses; // the projects of those that a model wrote
    VECTOR(Attempt) attempts;
    Omissions omissions;
    Arena arena;
} Checklist;

// Frees the subjects too.
void checklist_free(Checklist *checklist);

// Notes that something was not tested, unless that is noted already. The strings are copied.
void checklist_omit(Checklist *checklist, const char *what, const char *why, bool is_chosen);

// What an omission calls a function.
const char *checklist_name_of(Arena *arena, const Function *function);

// The sentence for each thing that kept the run from being whole: a signal, a subject's failure, or an omission that
// the user did not choose.
Strings checklist_errors(const Checklist *checklist, Arena *arena);

// How many of those there are.
size_t checklist_count_errors(const Checklist *checklist);

bool checklist_is_cut_short(const Checklist *checklist);
