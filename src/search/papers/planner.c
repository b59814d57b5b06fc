#include "search/papers/planner.h"

#include "search/mutate/examples.h"
#include "search/mutate/generate.h"

enum { ATTEMPTS = 24, WRITERS_PER_CALL = 3, PLAN_DEPTH = 4, BUILT_LIMIT = 16, UNREACHED_WEIGHT = 16 };

static bool feeds(const Generator *gen, const Function *writer, const Footprint *read, const Footprint *seen_read) {
    return footprints_meet(&gen->survey->profiles[writer->id].writes, read) ||
           footprints_meet(&gen->call_stats[writer->id].writes, seen_read);
}

static const Target *writer_of(Generator *gen, const Footprint *read, const Footprint *seen_read) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const Target *target = &RANDOM_ITEM(&gen->random, &gen->catalog->targets);
        if (feeds(gen, target->function, read, seen_read)) return target;
    }
    return NULL;
}

const Target *planner_writer_for(Generator *gen, const Function *reader) {
    return writer_of(gen, &gen->survey->profiles[reader->id].reads, &gen->call_stats[reader->id].reads);
}

// The calls come last first.
typedef struct PlanBuilder {
    Generator *gen;
    Call calls[BUILT_LIMIT];
    size_t count;
} PlanBuilder;

// A call that has worked before is the best guess at one that will work now.
static void add_call(PlanBuilder *b, const Target *target) {
    Generator *gen = b->gen;
    const Call *known = examples_of_success(gen, target->function);
    const Call *after = b->count ? &b->calls[b->count - 1] : NULL;
    b->calls[b->count] = known && !one_in(gen, 3) ? *known : generate_call(gen, target, after);
    if (after && one_in(gen, 4)) generate_sender(gen, &b->calls[b->count], after);
    b->count++;
}

static void add_writers(PlanBuilder *b, const Function *reader, Footprint read, int depth) {
    for (size_t wanted = 1 + below(b->gen, WRITERS_PER_CALL); wanted-- && depth && b->count < BUILT_LIMIT;) {
        const Target *writer = writer_of(b->gen, &read, &b->gen->call_stats[reader->id].reads);
        if (!writer) return;
        add_call(b, writer);
        const Profile *profile = &b->gen->survey->profiles[writer->function->id];
        if (!one_in(b->gen, 3)) add_writers(b, writer->function, profile->reads, depth - 1);
    }
}

static bool is_reached(const Coverage *coverage, const Function *function, const Danger *danger) {
    const ContractCoverage *covered = &coverage->items[function->contract->index];
    return danger->pc >= covered->extent || covered->marks[danger->pc];
}

// Towards any place, and mostly one that has not been reached.
static void plan_for_danger(PlanBuilder *b, const Coverage *coverage) {
    Generator *gen = b->gen;
    const Target *chosen = NULL;
    const Danger *goal = NULL;
    uint64_t total = 0;
    FOR_EACH (target, &gen->catalog->targets) {
        const FunctionFacts *facts = gen->survey->profiles[target->function->id].facts;
        if (!facts) continue;
        FOR_EACH (danger, &facts->dangers) {
            uint64_t weight = is_reached(coverage, target->function, danger) ? 1 : UNREACHED_WEIGHT;
            if (below(gen, total += weight) >= weight) continue;
            chosen = target;
            goal = danger;
        }
    }
    if (!chosen) return;
    const Function *function = chosen->function;
    add_call(b, chosen);
    Footprint guards = survey_footprint(function->contract, goal->guards);
    add_writers(b, function, goal->guards.count ? guards : gen->survey->profiles[function->id].reads, PLAN_DEPTH);
}

static Sequence finish(const PlanBuilder *b) {
    Generator *gen = b->gen;
    if (!b->count) return (Sequence){0};
    size_t fixed = deployment_count(gen), count = MIN(b->count, gen->subject->rules.depth);
    Sequence sequence = {arena_take(&gen->scratch, (fixed + count) * sizeof(Call)), fixed + count};
    for (size_t i = 0; i < fixed; i++) sequence.items[i] = gen->runner->calls.items[i];
    for (size_t i = 0; i < count; i++) sequence.items[fixed + i] = b->calls[count - 1 - i];
    return sequence;
}

Sequence planner_follow(Generator *gen, const Plan *plan) {
    PlanBuilder b;
    b.gen = gen;
    b.count = 0;
    for (size_t i = plan->count; i--;) {
        const Target *chosen = NULL;
        size_t seen = 0;
        FOR_EACH (target, &gen->catalog->targets)
            if (target->function == plan->functions[i] && one_in(gen, ++seen)) chosen = target;
        if (chosen) add_call(&b, chosen);
    }
    return finish(&b);
}

Sequence planner_build(Generator *gen, const Energy *energy, const Coverage *coverage, Method *method) {
    const Plan *plan = energy->plans.count && one_in(gen, 3) ? &RANDOM_ITEM(&gen->random, &energy->plans) : NULL;
    *method = plan ? plan->method : METHOD_NONE;
    if (plan) return planner_follow(gen, plan);
    PlanBuilder b;
    b.gen = gen;
    b.count = 0;
    plan_for_danger(&b, coverage);
    return finish(&b);
}
