// The code that has never run, and that would come next from some places in the code.
#pragma once

#include "blocked/ended.h"
#include "blocked/obstacle.h"

// A public function that nothing has called.
typedef struct Entrance {
    const ContractCoverage *covered;
    const AbiFunction *abi;
    uint32_t pc;
} Entrance;

// What has run, in the form that the walks need.
typedef struct Reached {
    Map spans;
    VECTOR(Entrance) entrances;
    Map entrances_by_selector;
} Reached;

Reached reached_new(const Coverage *coverage);
void reached_free(Reached *reached);
bool reached_has(const Reached *reached, Span span);

typedef struct CodePlace {
    const ContractCoverage *covered;
    uint32_t pc;
} CodePlace;

typedef VECTOR(CodePlace) CodePlaces;

// Sets the lines and instructions that are behind the places, which it uses up. It goes through internal calls, and
// into other contracts' functions that have never been called.
void behind_measure(Arena *arena, BlockedCode *code, const Reached *reached, CodePlaces *places);

// Adds where the code goes on once the call that it makes at this place has succeeded.
void behind_add_sequel(CodePlaces *places, CodePlace call);

// For sorting: what hides more comes first.
int behind_compare(const BlockedCode *a, const BlockedCode *b);
