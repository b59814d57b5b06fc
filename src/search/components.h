// The parts of the search that can be switched off, and the stages that its work is counted under.
#pragma once

#include "solver/problem.h"

// X(CONSTANT, name for --disable and --enable). docs/internals/search.md and docs/internals/model.md say what each is.
#define COMPONENTS(X)           \
    X(DICTIONARY, "dictionary") \
    X(DISTANCE, "distance")     \
    X(OPERANDS, "operands")     \
    X(STATES, "states")         \
    X(SWARM, "swarm")           \
    X(TRIMMING, "trimming")     \
    X(RARITY, "rarity")         \
    X(ELITE, "elite")           \
    X(CROSSOVER, "crossover")   \
    X(SCHEDULING, "scheduling") \
    X(PHASES, "phases")         \
    X(PLANNER, "planner")       \
    X(ENERGY, "energy")         \
    X(SOLVER, "solver")         \
    X(TRADES, "trades")         \
    X(SCENARIOS, "scenarios")   \
    X(HARNESS, "harness")       \
    X(SEEDS, "seeds")           \
    X(SCORES, "scores")         \
    X(AGENTS, "agents")

typedef enum Component {
#define X(constant, name) USE_##constant,
    COMPONENTS(X)
#undef X
        COMPONENT_COUNT
} Component;

// A bit for each.
typedef unsigned Components;

// It shows no gain in the ablation.
static const Components OFF_BY_DEFAULT = 1u << USE_ELITE;

static inline bool component_is_on(Components disabled, Component component) {
    return !(disabled >> component & 1);
}

const char *component_name(Component component);

#define STAGES(X)                       \
    X(IMPORT, "stored and shared")      \
    X(MODEL, "the model's proposals")   \
    X(RUNS, "whole runs")               \
    X(WALKS, "random walks")            \
    X(LAST_CALL, "mutating last calls") \
    X(SEQUENCE, "mutating sequences")   \
    X(TRIMMING, "trimming")             \
    X(OPERANDS, "operands")             \
    X(PHASES, "phases")                 \
    X(PLANNER, "planner")               \
    X(SOLVER, "solver")                 \
    X(TRADES, "trades")                 \
    X(SCENARIOS, "scenarios")           \
    X(REPLAYER, "proving and shrinking")

typedef enum Stage {
#define X(constant, name) STAGE_##constant,
    STAGES(X)
#undef X
        STAGE_COUNT
} Stage;

const char *stage_name(Stage stage);

// What a stage or a mutator cost, and what it found.
typedef struct Yield {
    uint64_t calls;
    double seconds; // for the report only; 0 for a mutator
    uint64_t branches, instructions, sequences, findings;
} Yield;

enum { MUTATOR_LIMIT = 32 };

typedef struct Effort {
    Yield stages[STAGE_COUNT], mutators[MUTATOR_LIMIT];
    uint64_t answers[ANSWER_COUNT]; // of the solver
    double trace_seconds;           // in the oracles' replays on the trace tier
} Effort;

void yield_add(Yield *yield, const Yield *more);
void effort_add(Effort *effort, const Effort *more);

// Over all stages.
double effort_seconds(const Effort *effort);

const char *answer_name(Answer answer);

// Null past the last.
const char *mutator_name(size_t index);
