#include "harness/survivors.h"

#include "base/file.h"
#include "mutation/judge.h"
#include "mutation/planting.h"
#include "search/brief.h"

enum { FIRST_CALLS = 60000, FAULT_CALLS = 3000, JUDGED_LIMIT = 64, LISTED_LIMIT = 8, QUOTE_LIMIT = 120 };

// The harness's project has its own copy of each source.
static bool is_among(void *context, const Body *function) {
    FOR_EACH (source, (const Sources *)context)
        if (string_equal((*source)->absolute_path, function->source->absolute_path)) return true;
    return false;
}

static void add_quoted(Text *text, Bytes code) {
    while (code.size && (*code.data == ' ' || *code.data == '\t')) code = bytes_after(code, 1);
    text_add(text, "`");
    text_add_escaped(text, (Bytes){code.data, MIN(code.size, QUOTE_LIMIT)}, "");
    text_add(text, code.size > QUOTE_LIMIT ? " ...`" : "`");
}

static const char *describe(Arena *arena, const Fault *fault, Map *bodies) {
    Span span = fault->edit.span;
    const Body *body = bodies_find(arena, bodies, span);
    Text text = {0};
    text_printf(&text, "%s in %.*s: ", fault_kind_name(fault->kind), body ? (int)body->name.length : 0,
                body ? body->name.start : "");
    add_quoted(&text, span_text(span));
    if (fault->kind < FAULT_CHECK) {
        text_add(&text, " becomes ");
        add_quoted(&text, bytes_of_string(fault->edit.replacement));
        text_add(&text, " in ");
        add_quoted(&text, source_line_text(span.source, source_line_at(span.source, span.offset)));
    }
    return text_finish(&text, arena);
}

// Those that are judged are spread over the code.
static Strings judge_some(Arena *arena, const Reference *reference, Faults *faults, const atomic_bool *stop) {
    Judge judge = {{reference, 1}, .seed = 1, .calls = FAULT_CALLS};
    const char **lines = ARENA_ARRAY(arena, const char *, JUDGED_LIMIT);
    size_t count = 0;
    Map bodies = {0};
    for (size_t i = 0; i < faults->count && !(stop && *stop); i += faults->count / JUDGED_LIMIT + 1) {
        Fault *fault = &faults->items[i];
        judge_fault(&judge, fault, i);
        if (fault->fate != FATE_UNNOTICED || !fault->steps.count) continue;
        lines[count] = describe(arena, fault, &bodies);
        count += !strings_contain((Strings){lines, count}, lines[count]);
    }
    judge_free(&judge);
    map_free(&bodies);
    for (size_t i = 0; count > LISTED_LIMIT && i < LISTED_LIMIT; i++) lines[i] = lines[i * count / LISTED_LIMIT];
    return (Strings){lines, MIN(count, LISTED_LIMIT)};
}

Strings survivors_list(Arena *arena, Harness *harness, Sources sources, BuildOptions options) {
    Error error = {0};
    HarnessBuild build;
    Strings lines = {0};
    options.is_literal = true;
    BriefSearch *search = harness_build(&build, harness, options, &error)
                              ? brief_search_new(build.suite, (Kinds){0}, options.stop, &error)
                              : NULL;
    if (search && brief_search_run(search, FIRST_CALLS)) {
        Faults faults = planting_list(arena, build.project, (UnderTest){is_among, &sources});
        Reference reference = {*build.suite, .kinds = kinds_only(BUG_PROPERTY)};
        reference_take_sequences(&reference, &search->exchange);
        if (reference_measure(&reference, &faults, &search_results(search->search)->coverage, &error))
            lines = judge_some(arena, &reference, &faults, options.stop);
        reference_free(&reference);
        faults_free(&faults);
    }
    FOR_EACH (part, &harness->parts) part->fault = NULL; // it compiles as the project does
    brief_search_free(search);
    harness_build_free(&build);
    error_free(&error);
    return lines;
}
