#include "report/mutants.h"

#include <ctype.h>

#include "report/json_parts.h"
#include "report/terminal/parts.h"

enum { STEP_ROWS = 8 };

static size_t count_with(const Faults *faults, Fate fate) {
    size_t count = 0;
    FOR_EACH (fault, faults) count += fault->fate == fate;
    return count;
}

double mutants_score(const Faults *faults) {
    return 100.0 * (double)count_with(faults, FATE_CAUGHT) /
           (double)MAX(faults->count - count_with(faults, FATE_EQUIVALENT), 1);
}

// The lines that the edit is in, with this in its place, as safe text on one line.
static const char *lines_with(Arena *arena, Span span, Bytes middle) {
    const uint8_t *text = span.source->text.data;
    Bytes first = source_line_text(span.source, source_line_at(span.source, span.offset));
    Bytes last = source_line_text(span.source, source_line_at(span.source, span.offset + span.length - 1));
    Bytes before = {first.data, (size_t)(text + span.offset - first.data)};
    Bytes after = bytes_after(last, (size_t)(text + span.offset + span.length - last.data));
    Bytes whole = bytes_join(arena, bytes_join(arena, before, middle), after);
    Text line = {0};
    for (size_t at = 0, end; at < whole.size; at = end + 1) {
        for (end = at; end < whole.size && !isspace(whole.data[end]);) end++;
        if (end > at && line.length) text_add(&line, " ");
        text_add_escaped(&line, (Bytes){whole.data + at, end - at}, "");
    }
    return text_finish(&line, arena);
}

static const char *line_before(Arena *arena, const Fault *fault) {
    return lines_with(arena, fault->edit.span, span_text(fault->edit.span));
}

static const char *line_after(Arena *arena, const Fault *fault) {
    return lines_with(arena, fault->edit.span, bytes_of_string(fault->edit.replacement));
}

static json_t *fault_to_json(Arena *arena, const Fault *fault) {
    Span span = fault->edit.span;
    json_t *object = json_pack("{ss ss ss?}", "kind", fault_kind_name(fault->kind), "verdict", fate_name(fault->fate),
                               "caught_by", fault->catcher);
    json_object_update_new(object, location_to_json(span_location(span)));
    json_object_update_new(
        object, json_pack("{ss ss sI sI so? so}", "before", line_before(arena, fault), "after",
                          line_after(arena, fault), "offset", (json_int_t)span.offset, "length",
                          (json_int_t)span.length, "replacement", json_string(fault->edit.replacement), "steps",
                          strings_to_json(fault->fate == FATE_UNNOTICED ? fault->steps : (Strings){0})));
    return object;
}

static void print_json(Arena *arena, const Faults *faults, double seconds, Strings errors) {
    json_t *document = json_pack("{si sf sf so}", "format", 1, "score", mutants_score(faults), "seconds", seconds,
                                 "errors", strings_to_json(errors));
    for (Fate fate = 0; fate < FATE_COUNT; fate++)
        json_object_set_new(document, fate_name(fate), json_integer((json_int_t)count_with(faults, fate)));
    json_t *list = json_array();
    FOR_EACH (fault, faults) json_array_append_new(list, fault_to_json(arena, fault));
    json_object_set_new(document, "faults", list);
    format_print_json(document);
}

static void add_survivor(Text *text, Arena *arena, const Fault *fault, const Style *style) {
    const char *after = line_after(arena, fault);
    text_printf(text, "\n  %s", style->bold);
    add_location(text, span_location(fault->edit.span));
    text_printf(text, "%s  %s\n  %s- %s%s\n", style->plain, fault_kind_name(fault->kind), style->bad,
                line_before(arena, fault), style->plain);
    if (*after) text_printf(text, "  %s+ %s%s\n", style->good, after, style->plain);
    if (fault->fate != FATE_UNNOTICED || !fault->steps.count) return;
    if (fault->steps.count > STEP_ROWS) {
        text_printf(text, "    It makes a difference after %zu calls, which --format json lists.\n",
                    fault->steps.count);
        return;
    }
    text_add(text, "    It makes a difference in:\n");
    add_steps(text, fault->steps);
}

static void add_survivors(Text *text, Arena *arena, const Faults *faults, Fate fate, bool differs,
                          const char *heading) {
    const Style *style = style_of_output();
    size_t count = 0;
    FOR_EACH (fault, faults) {
        if (fault->fate != fate || (fault->steps.count > 0) != differs) continue;
        if (!count++) text_printf(text, "\n%s== %s ==%s\n", style->bold, heading, style->plain);
        add_survivor(text, arena, fault, style);
    }
}

static void add_files(Text *text, const Faults *faults) {
    text_add(text, "\n  score  caught  unnoticed  unreached\n");
    for (size_t first = 0, end = 0; first < faults->count; first = end) {
        const Source *source = faults->items[first].edit.span.source;
        while (end < faults->count && faults->items[end].edit.span.source == source) end++;
        Faults own = {faults->items + first, end - first, 0};
        text_printf(text, "  %5s  %6zu  %9zu  %9zu  ", percent_text(mutants_score(&own), 100).text,
                    count_with(&own, FATE_CAUGHT), count_with(&own, FATE_UNNOTICED), count_with(&own, FATE_UNREACHED));
        text_add_printable(text, source->path);
        text_add(text, "\n");
    }
}

static void print_text(Arena *arena, const Faults *faults, double seconds) {
    const Style *style = style_of_output();
    size_t equivalent = count_with(faults, FATE_EQUIVALENT);
    Text text = {0};
    add_survivors(&text, arena, faults, FATE_UNREACHED, false, "Never reached: add a handler, or see `assay blocked`");
    add_survivors(&text, arena, faults, FATE_UNNOTICED, false,
                  "Reached, but no sequence of the corpus ends differently");
    add_survivors(&text, arena, faults, FATE_UNNOTICED, true, "The outcome changes, and no property notices: add one");
    add_files(&text, faults);
    text_printf(&text, "\n%sScore: %s.%s %zu of %zu faults were caught, in %.1f s.", style->bold,
                percent_text(mutants_score(faults), 100).text, style->plain, count_with(faults, FATE_CAUGHT),
                faults->count - equivalent, seconds);
    if (equivalent) text_printf(&text, " %zu more cannot change what the code does.", equivalent);
    text_add(&text, "\n");
    format_print_text(&text);
}

void mutants_print(const Faults *faults, double seconds, Strings errors, Format format) {
    Arena arena = {0};
    if (format == FORMAT_JSON)
        print_json(&arena, faults, seconds, errors);
    else
        print_text(&arena, faults, seconds);
    arena_free(&arena);
}
