#include "llm/harness/trial.h"

#include "blocked/blocked.h"
#include "llm/prompt.h"

// What the search keeps has new coverage, and the first values that gave it. Any other sequence may have the amounts
// that make a theft show, so some of those are unrolled too.
enum { CALLS_PER_SAMPLE = 250 };

enum { BLOCKED_EFFORT = 2, BLOCKED_ROWS = 6, STUCK_ROWS = 24, LINE_LIMIT = 160 };

bool trial_start(HarnessTrial *trial, const Harness *harness, const atomic_bool *stop, Error *error) {
    trial->search = brief_search_new(trial->build.suite, kinds_only(BUG_PROPERTY), stop, error);
    trial->unroller = trial->search ? unroller_new(harness, &trial->build, stop, error) : NULL;
    return trial->unroller;
}

void trial_end(HarnessTrial *trial) {
    unroller_free(trial->unroller);
    brief_search_free(trial->search);
    map_free(&trial->acted);
    *trial = (HarnessTrial){.build = trial->build};
}

static HarnessPart *part_of(const HarnessTrial *trial, const Function *handler) {
    return harness_find(trial->unroller->harness, PART_MEMBER, handler->abi->name);
}

static void hand_on(HarnessTrial *trial, Sequence sequence, unsigned rotation, OnUnrolled *on_unrolled, void *context) {
    Arena arena = {0};
    Unrolled unrolled = unroll(trial->unroller, &arena, sequence, (UnrollOptions){rotation, true, NULL});
    for (size_t i = 0; i < sequence.count; i++)
        if (unrolled.has_acted[i]) map_add(&trial->acted, sequence.items[i].function->id);
    HarnessPart *offender = unrolled.offender ? part_of(trial, unrolled.offender->function) : NULL;
    if (offender) offender->offence = unrolled.offence;
    on_unrolled(context, unrolled.calls, !unrolled.offender);
    arena_free(&arena);
}

static uint64_t spent(const HarnessTrial *trial) {
    return brief_search_spent(trial->search) + trial->unroller->runner.sandbox->vm->governor.toil / TOIL_PER_CALL;
}

// The oracles watch the attacker, so it takes each actor's part in turn.
bool trial_run(HarnessTrial *trial, uint64_t calls, OnUnrolled *on_unrolled, void *context) {
    Search *search = trial->search->search;
    Arena arena = {0};
    bool goes_on = true;
    for (uint64_t end = spent(trial) + calls; goes_on && spent(trial) < end;) {
        goes_on = brief_search_run(trial->search, CALLS_PER_SAMPLE);
        hand_on(trial, search_latest(search), trial->samples++ % HARNESS_ACTORS, on_unrolled, context);
        for (Shared kept; goes_on && exchange_next(&trial->search->exchange, &arena, &trial->unrolled, &kept);
             arena_reset(&arena))
            for (unsigned rotation = 0; rotation < HARNESS_ACTORS; rotation++)
                hand_on(trial, kept.sequence, rotation, on_unrolled, context);
    }
    arena_free(&arena);
    return goes_on;
}

static void add_obstacle(Text *text, Arena *arena, const Obstacle *obstacle) {
    Span span = obstacle->caller.source && !obstacle->condition ? obstacle->caller : obstacle->span;
    Bytes line = span.source ? source_line_text(span.source, source_line_at(span.source, span.offset)) : (Bytes){0};
    text_printf(text, "in %s at `%s`", obstacle->function,
                string_clip(arena, obstacle->condition ?: prompt_squeeze(arena, line), LINE_LIMIT));
    if (obstacle->operands) text_printf(text, ", with %s", obstacle->operands);
}

static bool is_read(const Reading *reading, Span span) {
    FOR_EACH (source, &reading->sources)
        if (span.source && string_equal((*source)->absolute_path, span.source->absolute_path)) return true;
    return false;
}

static bool is_concern_of(const Harness *harness, const Reading *reading, const char *handler) {
    const HarnessPart *part = harness_find(harness, PART_MEMBER, handler);
    FOR_EACH (contract, &reading->contracts)
        if (part && (!part->contract || part->contract == *contract)) return true;
    return false;
}

static void explain_handler(HarnessTrial *trial, Arena *arena, const Function *handler, const Tally *tally,
                            Text *text) {
    const HarnessPart *part = part_of(trial, handler);
    const Reason *reason = tally_chief_reason(tally);
    if (part->offence) {
        text_printf(text, "%s %s.\n", handler->abi->name, part->offence);
    } else if (!map_find(&trial->acted, handler->id)) {
        text_printf(text, "%s never %s", handler->abi->name,
                    tally_successes(tally) ? "made a call that succeeded" : "succeeded");
        if (reason) text_printf(text, ": %s ", reason->text);
        if (reason && reason->obstacle) add_obstacle(text, arena, reason->obstacle);
        text_add(text, "\n");
    }
}

void trial_explain(HarnessTrial *trial, const Reading *reading, Text *stuck, Text *blocked) {
    Search *search = trial->search->search;
    const SearchResults *results = search_results(search);
    Functions functions = trial->build.suite->functions;
    Arena arena = {0};
    Ended ended = {&search, 1, &results->coverage, ARENA_ARRAY(&arena, Tally, functions.count)};
    FOR_EACH (function, &functions) tally_add(&ended.tallies[function->id], &results->tallies[function->id], &arena);
    Blocked places = {0};
    blocked_add(&places, &ended, BLOCKED_EFFORT);
    blocked_rank(&places, &results->coverage);
    FOR_EACH (target, &search_sandbox(search)->catalog.targets)
        if (string_line_at(text_string(stuck), stuck->length) <= STUCK_ROWS &&
            is_concern_of(trial->unroller->harness, reading, target->function->abi->name))
            explain_handler(trial, &arena, target->function, &ended.tallies[target->function->id], stuck);
    size_t count = 0;
    FOR_EACH (code, &places.list) {
        const Obstacle *obstacle = &code->obstacle;
        if (code->blockage == BLOCKED_UNCALLED || !code->lines.count ||
            !(is_read(reading, obstacle->span) || is_read(reading, obstacle->caller)) || count++ >= BLOCKED_ROWS)
            continue;
        text_printf(blocked, "%zu line%s not reached, ", code->lines.count, code->lines.count == 1 ? " was" : "s were");
        add_obstacle(blocked, &arena, obstacle);
        text_add(blocked, "\n");
    }
    blocked_free(&places);
    arena_free(&arena);
}
