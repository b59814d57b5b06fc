// A small fault to plant: a change to the source, and the patches that do the same to the code.
#pragma once

#include "base/vector.h"
#include "subject/patch.h"

// X(CONSTANT, name in reports)
#define FAULT_KINDS(X)          \
    X(COMPARISON, "comparison") \
    X(OPERATOR, "operator")     \
    X(ROUNDING, "rounding")     \
    X(CHECK, "dropped check")   \
    X(WRITE, "dropped write")   \
    X(CALL, "dropped call")     \
    X(MODIFIER, "dropped modifier")

typedef enum FaultKind {
#define X(constant, name) FAULT_##constant,
    FAULT_KINDS(X)
#undef X
} FaultKind;

typedef struct SourceEdit {
    Span span;
    const char *replacement; // null where there is no such fault
} SourceEdit;

typedef enum Fate {
    FATE_UNREACHED, // no sequence runs its code
    FATE_UNNOTICED,
    FATE_CAUGHT,
    FATE_EQUIVALENT, // it cannot change what the code does
    FATE_COUNT,
} Fate;

typedef struct Fault {
    FaultKind kind;
    SourceEdit edit;
    VECTOR(Patch) patches;

    Fate fate;
    const char *catcher; // the property or function that fails, as safe text
    Strings steps;       // that show it to make a difference, though nothing fails; none if no sequence does
    Arena arena;
} Fault;

typedef VECTOR(Fault) Faults;

const char *fault_kind_name(FaultKind kind);
const char *fate_name(Fate fate);
void faults_free(Faults *faults);
