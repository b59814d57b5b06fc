#include "llm/harness/witness.h"

#include "harness/plain_steps.h"

enum { CHANGE_ROWS = 20, REASON_LIMIT = 600 };

// Each sandbox numbers a contract's instances as it meets them, and the finding's changes have the suite's names.
static void share_names(Sandbox *audit, const Sandbox *suite) {
    FOR_EACH (own, &audit->catalog.instances)
        FOR_EACH (other, &suite->catalog.instances)
            if (own->contract && other->contract && word_equal(own->address, other->address) &&
                string_equal(own->contract->name, other->contract->name))
                own->name = other->name;
}

const char *witness_unroll(Finding *finding, const Sandbox *suite, Unroller *unroller, const HarnessPart *property) {
    Arena *arena = &finding->arena;
    Unrolled unrolled = unroll(unroller, arena, finding->sequence, (UnrollOptions){.property = property->name});
    if (unrolled.offender)
        return arena_printf(arena, "it fails only after %s %s", unrolled.offender->function->abi->name,
                            unrolled.offence);
    if (!unrolled.breaks_property) return "it fails, but not when its calls are replayed by themselves";
    const char *fault = unrolled_fault(unroller, arena, &unrolled);
    if (fault) return arena_printf(arena, "it fails, but %s", fault);
    share_names(unroller->runner.sandbox, suite);
    plain_steps_set(finding, unroller->runner.sandbox, unrolled.calls, unrolled.final_wait);
    return NULL;
}

const char *witness_text(Arena *arena, const Finding *finding) {
    Text text = {0};
    FOR_EACH (step, &finding->steps) text_printf(&text, "%s\n", *step);
    text_add(&text, "Those came from:");
    FOR_EACH (call, &finding->sequence) text_printf(&text, " %s", call->function->abi->name);
    if (finding->changes.count) text_add(&text, "\nThey changed:");
    size_t shown = 0;
    for (int is_records = 1; is_records >= 0; is_records--) // the harness's own variables tell the most
        FOR_EACH (change, &finding->changes)
            if (!!strstr(change->name, "Handlers.") == is_records && shown++ < CHANGE_ROWS)
                text_printf(&text, "\n%s: %s -> %s", change->name, change->before, change->after);
    if (shown > CHANGE_ROWS) text_add(&text, "\nand more");
    // Any other message tells that the check itself went wrong.
    if (!strstr(finding->message, "Model-written")) text_printf(&text, "\n%s", finding->message);
    return text_finish(&text, arena);
}

void witness_uphold(Finding *finding, const HarnessPart *property, const char *reason) {
    Arena *arena = &finding->arena;
    Text text = {0};
    text_add(&text, "A property fails. ");
    text_add_printable(&text, property->claim);
    text_add(&text, string_ends_with(property->claim, ".") ? " " : ". ");
    text_add(&text, "The model judges this a bug: ");
    text_add_printable(&text, string_clip(arena, reason, REASON_LIMIT));
    finding->message = text_finish(&text, arena);
    finding->severity = SEVERITY_MEDIUM; // only a person can tell if the property is right
    finding->lead = (Lead){METHOD_HARNESS, false};
    if (property->quoted.source) finding->site.call = arena_copy(arena, &property->quoted, sizeof(Span));
}
