#include "llm/goal.h"

enum { LEAST_PROMISE = 40, UNREACHED = 200, UNBROKEN = 60, UNABUSED = 50 };

typedef struct Chooser {
    LlmSession *session;
    Goal best;
    const Choice *property; // of the best, if that is one
    const char *danger;     // likewise
    uint64_t key;
    float worth;
} Chooser;

static uint8_t marks_at(const Coverage *coverage, const Contract *contract, uint32_t pc) {
    const ContractCoverage *covered = &coverage->items[contract->index];
    return pc < covered->extent ? covered->marks[pc] : 0;
}

bool goal_is_reached(const Goal *goal, const Coverage *coverage) {
    return goal->marks &&
           (marks_at(coverage, goal->entry->target.function->contract, goal->pc) & goal->marks) == goal->marks;
}

static Span span_of(const Goal *goal) {
    return source_map_at(goal->entry->target.function->contract->runtime_map, goal->pc);
}

// A line is tried once, however many instructions it has.
static void consider(Chooser *c, Goal goal, float worth, const char *danger, const Choice *property) {
    if (worth <= c->worth) return;
    const Function *function = (property ? property : goal.entry)->target.function;
    Span span = property ? (Span){0} : span_of(&goal);
    uint64_t place =
        span.source ? hash_mix(hash_string(span.source->name), source_line_at(span.source, span.offset)) : goal.pc;
    uint64_t key = hash_mix(hash_mix(function->id, place), !goal.marks);
    if (!map_find(&c->session->goals_tried, key)) *c = (Chooser){c->session, goal, property, danger, key, worth};
}

static void consider_dangers(Chooser *c, const Choice *choice) {
    const LlmSession *session = c->session;
    const Function *function = choice->target.function;
    float risk = profile_vulnerability(choice->profile) / 10;
    FOR_EACH (danger, &choice->profile->facts->dangers) {
        bool is_grave = danger->kind == DANGER_PAYMENT || danger->kind == DANGER_DELEGATECALL ||
                        danger->kind == DANGER_SELFDESTRUCT;
        uint8_t marks = marks_at(&session->coverage, function->contract, danger->pc);
        Goal goal = {choice, .pc = danger->pc, .marks = COVERED_RAN};
        if (!marks && (is_grave || danger->kind == DANGER_ASSERTION))
            consider(c, goal, UNREACHED + risk, danger_name(danger->kind), NULL);
        goal.marks = 0;
        if (marks && is_grave && !kinds_any(session->found[function->id]) &&
            session->menu.sandbox->subject->rules.has_attacker)
            consider(c, goal, UNABUSED + risk, danger_name(danger->kind), NULL);
    }
}

static bool holds(const Routine *routine, Span span) {
    return routine && routine->span.source == span.source && span.offset >= routine->span.offset &&
           span.offset < routine->span.offset + routine->span.length;
}

// The riskiest function whose code, or whose callees', has this span.
static const Choice *entry_to(const Menu *menu, const Contract *contract, Span span) {
    FOR_EACH (choice, &menu->functions) {
        const FunctionFacts *facts = choice->profile->facts;
        if (!facts || choice->target.function->contract != contract) continue;
        if (holds(facts->definition, span)) return choice;
        FOR_EACH (routine, &facts->reached)
            if (holds(*routine, span)) return choice;
    }
    return NULL;
}

// Without source, a model could not be told which branch is meant.
static void consider_branches(Chooser *c, const ContractCoverage *covered) {
    for (uint32_t pc = 0; pc < covered->extent; pc++) {
        uint8_t missing = ~covered->marks[pc] & (COVERED_FELL | COVERED_JUMPED);
        if (missing != COVERED_FELL && missing != COVERED_JUMPED) continue;
        Span span = source_map_at(covered->contract->runtime_map, pc);
        if (!span.source || span.source->is_dependency) continue;
        float promise = survey_promise(&c->session->survey, &(Branch){.family = covered->code.family, .pc = pc});
        const Choice *entry = promise >= LEAST_PROMISE ? entry_to(&c->session->menu, covered->contract, span) : NULL;
        if (entry) consider(c, (Goal){entry, .pc = pc, .marks = missing}, promise, NULL, NULL);
    }
}

static const char *describe(const Chooser *c) {
    Arena *arena = &c->session->scratch;
    const char *name = c->best.entry->name, *quote = explain_line(arena, c->session->options.model, span_of(&c->best));
    const char *place = quote ? arena_printf(arena, ":\n%s", prompt_fence(arena, quote)) : ".";
    if (c->property) return arena_printf(arena, "Make the property %s fail.", name);
    if (!c->danger)
        return arena_printf(arena, "In a call to %s, get past this condition the way that no call has yet gone%s", name,
                            place);
    if (c->best.marks)
        return arena_printf(arena, "In a call to %s, reach this %s, which no call has reached%s", name, c->danger,
                            place);
    return arena_printf(arena, "Let the attacker gain, or do harm, through the %s in %s%s", c->danger, name, place);
}

bool goal_choose(LlmSession *session, Goal *goal) {
    Chooser c = {.session = session};
    FOR_EACH (choice, &session->menu.functions)
        if (choice->profile->facts) consider_dangers(&c, choice);
    FOR_EACH (covered, &session->coverage)
        if (covered->contract) consider_branches(&c, covered);
    FOR_EACH (property, &session->menu.properties)
        if (!kinds_any(session->found[property->target.function->id]))
            consider(&c, (Goal){.entry = property}, UNBROKEN, NULL, property);
    if (!c.best.entry) return false;
    map_add(&session->goals_tried, c.key);
    *goal = c.best;
    goal->text = describe(&c);
    return true;
}
