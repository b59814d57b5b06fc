#include "search/papers/planner.h"

#include "search/mutate/generate.h"

enum { ATTEMPTS = 24, WRITERS_PER_CALL = 3, PLAN_DEPTH = 4, BUILT_LIMIT = 16, UNREACHED_WEIGHT = 16 };

static bool feeds(const Search *search, const Function *writer, const Footprint *read, const Footprint *seen_read) {
    return footprints_meet(&search->survey.profiles[writer->id].writes, read) ||
           footprints_meet(&search->call_stats[writer->id].writes, seen_read);
}

static const Target *writer_of(Search *search, const Footprint *read, const Footprint *seen_read) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const Target *target = &RANDOM_ITEM(&search->random, &search->sandbox->targets);
        if (feeds(search, target->function, read, seen_read)) return target;
    }
    return NULL;
}

const Target *planner_writer_for(Search *search, const Function *reader) {
    return writer_of(search, &search->survey.profiles[reader->id].reads, &search->call_stats[reader->id].reads);
}

// The calls come last first.
typedef struct PlanBuilder {
    Search *search;
    Call calls[BUILT_LIMIT];
    size_t count;
} PlanBuilder;

// A call that has worked before is the best guess at one that will work now.
static void add_call(PlanBuilder *b, const Target *target) {
    Search *search = b->search;
    const Call *known = search->call_stats[target->function->id].success;
    const Call *after = b->count ? &b->calls[b->count - 1] : NULL;
    b->calls[b->count] = known && !one_in(search, 3) ? *known : generate_call(search, target, after);
    if (after && one_in(search, 4)) generate_sender(search, &b->calls[b->count], after);
    b->count++;
}

static void add_writers(PlanBuilder *b, const Function *reader, Footprint read, int depth) {
    for (size_t wanted = 1 + below(b->search, WRITERS_PER_CALL); wanted-- && depth && b->count < BUILT_LIMIT;) {
        const Target *writer = writer_of(b->search, &read, &b->search->call_stats[reader->id].reads);
        if (!writer) return;
        add_call(b, writer);
        const Profile *profile = &b->search->survey.profiles[writer->function->id];
        if (!one_in(b->search, 3)) add_writers(b, writer->function, profile->reads, depth - 1);
    }
}

static bool is_reached(const Search *search, const Function *function, const Danger *danger) {
    const ContractCoverage *covered = &search->results.coverage.items[function->contract->index];
    return danger->pc >= covered->extent || covered->marks[danger->pc];
}

// Towards any place, and mostly one that has not been reached.
static void plan_for_danger(PlanBuilder *b) {
    Search *search = b->search;
    const Target *chosen = NULL;
    const Danger *goal = NULL;
    uint64_t total = 0;
    FOR_EACH (target, &search->sandbox->targets) {
        const FunctionFacts *facts = search->survey.profiles[target->function->id].facts;
        if (!facts) continue;
        FOR_EACH (danger, &facts->dangers) {
            uint64_t weight = is_reached(search, target->function, danger) ? 1 : UNREACHED_WEIGHT;
            if (below(search, total += weight) >= weight) continue;
            chosen = target;
            goal = danger;
        }
    }
    if (!chosen) return;
    const Function *function = chosen->function;
    add_call(b, chosen);
    Footprint guards = survey_footprint(function->contract, goal->guards);
    add_writers(b, function, goal->guards.count ? guards : search->survey.profiles[function->id].reads, PLAN_DEPTH);
}

static Sequence finish(const PlanBuilder *b) {
    Search *search = b->search;
    if (!b->count) return (Sequence){0};
    size_t fixed = deployment_count(search), count = MIN(b->count, search->subject->rules.depth);
    Sequence sequence = {arena_take(&search->scratch, (fixed + count) * sizeof(Call)), fixed + count};
    for (size_t i = 0; i < fixed; i++) sequence.items[i] = search->runner.calls.items[i];
    for (size_t i = 0; i < count; i++) sequence.items[fixed + i] = b->calls[count - 1 - i];
    return sequence;
}

Sequence planner_follow(Search *search, const Plan *plan) {
    PlanBuilder b;
    b.search = search;
    b.count = 0;
    for (size_t i = plan->count; i--;) {
        const Target *chosen = NULL;
        size_t seen = 0;
        FOR_EACH (target, &search->sandbox->targets)
            if (target->function == plan->functions[i] && one_in(search, ++seen)) chosen = target;
        if (chosen) add_call(&b, chosen);
    }
    return finish(&b);
}

Sequence planner_build(Search *search) {
    const Plan *plan =
        search->energy.plans.count && one_in(search, 3) ? &RANDOM_ITEM(&search->random, &search->energy.plans) : NULL;
    search->lead = (Lead){plan ? plan->method : METHOD_NONE, true};
    if (plan) return planner_follow(search, plan);
    PlanBuilder b;
    b.search = search;
    b.count = 0;
    plan_for_danger(&b);
    return finish(&b);
}
