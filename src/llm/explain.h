// What came of each call of a dry run: in words for a model, and as the fields that it could have got wrong.
#pragma once

#include "llm/model.h"
#include "proof/replayer.h"

// The fields of a call that SmartFuzz's checkers look after, as bits.
typedef enum Part { PART_FUNCTION = 1, PART_ARGUMENTS = 2, PART_SENDER = 4, PART_VALUE = 8 } Part;

typedef struct Explanation {
    const char *text;  // what it returned, or why and where it failed, and what was compared there
    unsigned suspects; // the parts, of this call or of earlier ones, that its failure depends on
} Explanation;

// Runs the calls on from the replayer's present state, explains each, and undoes them.
void explain_calls(Arena *arena, Model *model, Replayer *replayer, Sequence calls, Explanation *explanations);

// "line 12: require(open);", or null without source.
const char *explain_line(Arena *arena, Model *model, Span span);
