#include "mutation/fault.h"

const char *fault_kind_name(FaultKind kind) {
#define X(constant, name) name,
    return (const char *const[]){FAULT_KINDS(X)}[kind];
#undef X
}

const char *fate_name(Fate fate) {
    return (const char *const[]){"unreached", "unnoticed", "caught", "equivalent"}[fate];
}

void faults_free(Faults *faults) {
    FOR_EACH (fault, faults) {
        vector_free(&fault->patches);
        arena_free(&fault->arena);
    }
    vector_free(faults);
}
