#include "report/harness.h"

#include "harness/build.h"
#include "report/json_parts.h"
#include "report/terminal.h"

static const Finding *failure_of(const HarnessReport *report, const HarnessPart *property) {
    FOR_EACH (finding, &report->failures)
        if (harness_property_of(report->harness, (*finding)->function) == property) return *finding;
    return NULL;
}

static void print_json(const HarnessReport *report) {
    json_t *handlers = json_array(), *properties = json_array(), *omissions = json_array();
    FOR_EACH (handler, &report->handlers)
        json_array_append_new(handlers, json_pack("{ss sb ss?}", "name", handler->name, "succeeds", !handler->obstacle,
                                                  "reason", handler->obstacle ? handler->obstacle->text : NULL));
    FOR_EACH (part, &report->harness->parts) {
        if (part->kind != PART_PROPERTY) continue;
        const Finding *failure = failure_of(report, part);
        json_array_append_new(properties, json_pack("{ss+ ss sb sb so?}", "name", INVARIANT_PREFIX, part->name, "claim",
                                                    part->claim, "model_written", part->is_models, "holds", !failure,
                                                    "steps", failure ? strings_to_json(failure->steps) : NULL));
    }
    FOR_EACH (omission, &report->harness->omissions)
        json_array_append_new(omissions, json_pack("{ss ss}", "what", omission->what, "why", omission->why));
    Spending spent = report->model ? model_usage_total(report->model) : (Spending){0};
    json_int_t tokens = (json_int_t)spent.prompt_tokens + (json_int_t)spent.answer_tokens;
    format_print_json(json_pack("{si ss ss+ sI so so so sI}", "format", 1, "file", report->path, "suite",
                                report->harness->name, "Invariants", "calls", (json_int_t)report->calls, "handlers",
                                handlers, "properties", properties, "left_out", omissions, "tokens", tokens));
}

static void add_handlers(Text *text, const HarnessReport *report) {
    size_t successes = handler_results_count_successes(report->handlers);
    text_printf(text, "\n%zu of its %zu handlers succeeded in %s calls%s\n", successes, report->handlers.count,
                count_text(report->calls).text, successes < report->handlers.count ? ". These never did:" : ".");
    FOR_EACH (handler, &report->handlers)
        if (handler->obstacle) text_printf(text, "  %s: %s\n", handler->name, handler->obstacle->text);
    if (report->harness->omissions.count) text_add(text, "\nLeft out:\n");
    FOR_EACH (omission, &report->harness->omissions) {
        text_add(text, "  ");
        text_add_printable(text, omission->what);
        text_printf(text, ": %s\n", omission->why);
    }
}

static void add_properties(Text *text, const HarnessReport *report) {
    size_t count = 0;
    FOR_EACH (part, &report->harness->parts) {
        if (part->kind != PART_PROPERTY) continue;
        text_printf(text, "%s  %s  " INVARIANT_PREFIX "%s\n         ", count++ ? "" : "\nProperties:\n",
                    failure_of(report, part) ? "FAILS" : "holds", part->name);
        text_add_printable(text, part->claim);
        text_add(text, "\n");
    }
    if (!count)
        text_add(text,
                 "\nIt has no property yet, so it cannot fail. State a rule in " INVARIANT_PREFIX "toBeWritten().\n");
}

void harness_report_print(const HarnessReport *report, Format format) {
    if (format == FORMAT_JSON) {
        print_json(report);
        return;
    }
    FOR_EACH (finding, &report->failures) terminal_print_finding(*finding);
    Text text = {0};
    text_add(&text, "\nWrote ");
    text_add_printable(&text, report->path);
    text_add(&text, "\n");
    add_handlers(&text, report);
    add_properties(&text, report);
    Spending spent = report->model ? model_usage_total(report->model) : (Spending){0};
    if (report->model)
        text_printf(&text, "\nThe model was sent %s request%s, and read and wrote %s tokens.\n",
                    count_text(spent.requests).text, plural(spent.requests),
                    count_text(spent.prompt_tokens + spent.answer_tokens).text);
    text_add(
        &text,
        "\nRead it, and then run it with `assay fuzz` or `forge test`. `assay blocked` says what stops a handler.\n");
    format_print_text(&text);
}
