#include "report/json_report.h"

#include "report/json_blocked.h"
#include "report/properties.h"

enum { REPORT_FORMAT = 1 };

static json_t *site_to_json(Site site) {
    json_t *object = json_pack("{sI}", "pc", (json_int_t)site.pc);
    json_object_update_new(object, location_to_json(site_location(site)));
    return object;
}

static json_t *step_to_json(TrailStep step) {
    json_t *object =
        json_pack("{ss ss?}", "step", step.text, "contract", step.site.contract ? step.site.contract->name : NULL);
    json_object_update_new(object, site_to_json(step.site));
    return object;
}

static json_t *trail_to_json(Trail trail) {
    json_t *list = json_array();
    FOR_EACH (step, &trail) json_array_append_new(list, step_to_json(*step));
    return list;
}

static json_t *balances_to_json(BalanceChanges balances) {
    json_t *list = json_array();
    FOR_EACH (row, &balances)
        json_array_append_new(list, json_pack("{ss ss}", "account", row->account, "change", row->change));
    return list;
}

static json_t *changes_to_json(Changes changes) {
    json_t *list = json_array();
    FOR_EACH (change, &changes)
        json_array_append_new(
            list, json_pack("{ss ss ss}", "variable", change->name, "before", change->before, "after", change->after));
    return list;
}

json_t *finding_to_json(const ReportedFinding *reported) {
    const Finding *finding = reported->finding;
    Arena arena = {0};
    const AbiFunction *function = finding->function->abi;
    json_t *object = json_pack("{ss ss ss ss ss}", "kind", kind_name(finding->kind), "severity",
                               severity_name(finding->severity), "contract", finding_contract(finding)->name,
                               "function", function->name, "signature", function->signature);
    json_object_set_new(object, "rule", json_string(finding->rule));
    json_object_update_new(object, site_to_json(finding->site));
    json_object_set_new(object, "fingerprint", json_string(reported->fingerprint.text));
    json_object_set_new(object, "message", json_string(finding->message));
    json_object_set_new(object, "assumes", strings_to_json(assumption_texts(&arena, finding->assumptions)));
    json_object_set_new(object, "steps", strings_to_json(finding->steps));
    json_object_set_new(object, "path", trail_to_json(finding->trail));
    json_object_set_new(object, "changes", changes_to_json(finding->changes));
    json_object_set_new(object, "balances", balances_to_json(finding->balances));
    json_object_set_new(object, "cause", finding->cause.text ? step_to_json(finding->cause) : json_null());
    json_object_set_new(object, "seconds", json_real(finding->seconds));
    Lead lead = finding->lead;
    json_object_set_new(object, "model",
                        lead.method
                            ? json_pack("{ss sb}", "method", method_name(lead.method), "mutated", lead.is_mutated)
                            : json_null());
    arena_free(&arena);
    return object;
}

static json_t *errors_to_json(const Checklist *checklist) {
    Arena arena = {0};
    json_t *list = strings_to_json(checklist_errors(checklist, &arena));
    arena_free(&arena);
    return list;
}

static json_t *subjects_to_json(const Checklist *checklist) {
    json_t *list = json_array();
    FOR_EACH (attempt, &checklist->attempts) {
        const Subject *subject = attempt->subject;
        json_array_append_new(list, json_pack("{ss ss? ss? ss?}", "name", subject->name, "tool", subject->rules.tool,
                                              "config", subject->rules.file, "reason", subject->reason));
    }
    return list;
}

static json_t *left_out_to_json(const Checklist *checklist) {
    json_t *list = json_array();
    FOR_EACH (omission, &checklist->omissions)
        if (omission->is_chosen)
            json_array_append_new(list, json_pack("{ss ss}", "what", omission->what, "why", omission->why));
    return list;
}

static json_t *properties_to_json(const Report *report) {
    Arena arena = {0};
    json_t *list = json_array();
    FOR_EACH (attempt, &report->checklist.attempts) {
        PropertyRows rows = properties_of(&arena, report, attempt);
        FOR_EACH (row, &rows) {
            const Function *function = row->function;
            json_array_append_new(list, json_pack("{ss ss ss ss ss ss? ss?}", "subject", attempt->subject->name,
                                                  "contract", function->contract->name, "function", function->abi->name,
                                                  "signature", function->abi->signature, "state",
                                                  property_state_name(row->state), "why", row->why, "fingerprint",
                                                  row->finding ? row->finding->fingerprint.text : NULL));
        }
    }
    arena_free(&arena);
    return list;
}

static json_t *files_to_json(const LineCoverage *coverage) {
    json_t *list = json_array();
    FOR_EACH (file, &coverage->files) {
        SourceCounts counts = file->counts;
        json_array_append_new(list, json_pack("{ss s[II] s[II]}", "file", file->source->path, "lines",
                                              (json_int_t)counts.lines_covered, (json_int_t)counts.lines, "branches",
                                              (json_int_t)counts.branches_covered, (json_int_t)counts.branches));
    }
    return list;
}

static json_t *coverage_to_json(const Report *report) {
    Arena arena = {0};
    json_t *list = json_array();
    Coverages coverages = report_coverages(report, &arena);
    FOR_EACH (item, &coverages) {
        CoverageCounts counts = coverage_count(*item);
        json_array_append_new(list,
                              json_pack("{ss s[II] s[II]}", "contract", (*item)->contract->name, "instructions",
                                        (json_int_t)counts.instructions_covered, (json_int_t)counts.instructions,
                                        "branches", (json_int_t)counts.branches_covered, (json_int_t)counts.branches));
    }
    arena_free(&arena);
    return list;
}

static json_t *effort_to_json(const Effort *effort) {
    json_t *stages = json_array();
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const Yield *yield = &effort->stages[stage];
        json_array_append_new(
            stages, json_pack("{ss sI sf sI sI sI}", "stage", stage_name(stage), "calls", (json_int_t)yield->calls,
                              "seconds", yield->seconds, "branches", (json_int_t)yield->branches, "instructions",
                              (json_int_t)yield->instructions, "findings", (json_int_t)yield->findings));
    }
    return json_pack("{so sf}", "stages", stages, "trace_seconds", effort->trace_seconds);
}

static json_t *optima_to_json(const Statistics *statistics) {
    json_t *list = json_array();
    FOR_EACH (optimum, &statistics->optima)
        json_array_append_new(list, json_pack("{ss ss ss so}", "contract", optimum->function->contract->name,
                                              "function", optimum->function->abi->name, "value", optimum->shown,
                                              "steps", strings_to_json(optimum->steps)));
    return list;
}

static json_t *spending_to_json(Spending spent) {
    return json_pack("{sI sI sI sI sI sf sI sI sI}", "requests", (json_int_t)spent.requests, "cached",
                     (json_int_t)spent.cached, "failures", (json_int_t)spent.failures, "prompt_tokens",
                     (json_int_t)spent.prompt_tokens, "answer_tokens", (json_int_t)spent.answer_tokens, "seconds",
                     spent.seconds, "proposals", (json_int_t)spent.proposals, "valid", (json_int_t)spent.valid,
                     "executed", (json_int_t)spent.executed);
}

static json_t *model_to_json(const ModelUsage *model, const Findings *findings) {
    if (!model) return json_null();
    json_t *methods = json_object(), *object = json_pack("{ss}", "name", model->name);
    for (Method method = METHOD_HARNESS; method < METHOD_COUNT; method++) {
        json_t *row = spending_to_json(model->methods[method]);
        json_object_set_new(row, "findings", json_integer((json_int_t)findings_count_led_by(findings, method)));
        json_object_set_new(methods, method_name(method), row);
    }
    json_object_update_new(object, spending_to_json(model_usage_total(model)));
    json_object_set_new(object, "methods", methods);
    return object;
}

json_t *chain_to_json(const Chain *chain) {
    const ChainHeader *header = chain_header(chain);
    return json_pack("{sI sI ss}", "chain_id", (json_int_t)header->block.chain_id, "block", (json_int_t)header->number,
                     "hash", word_hex(header->hash, 2 * WORD_SIZE).text);
}

static json_t *fork_to_json(const Report *report) {
    if (!report->statistics.chain) return json_null();
    json_t *object = chain_to_json(report->statistics.chain), *contracts = json_array();
    FOR_EACH (resident, &report->checklist.project->residents)
        json_array_append_new(contracts,
                              json_pack("{ss ss}", "address", word_hex(resident->address, 2 * ADDRESS_SIZE).text,
                                        "contract", resident->contract->name));
    json_object_update_new(
        object, json_pack("{sI sI so}", "requests", (json_int_t)chains_request_count(report->checklist.project->chains),
                          "dropped_calls", (json_int_t)report->statistics.dropped_calls, "contracts", contracts));
    return object;
}

json_t *report_to_json(const Report *report) {
    const Checklist *checklist = &report->checklist;
    const Statistics *statistics = &report->statistics;
    json_t *findings = json_array();
    FOR_EACH (reported, &report->findings.list) {
        json_t *object = finding_to_json(reported);
        json_object_set_new(object, "replay", json_string(reported->replay));
        json_object_set_new(object, "accepted", json_boolean(reported->is_accepted));
        json_object_set_new(object, "test", reported->test ? json_string(reported->test) : json_null());
        json_array_append_new(findings, object);
    }
    json_t *document =
        json_pack("{si sI sf sI sI so so so so so so so so so so s{sI sI}}", "format", REPORT_FORMAT, "seed",
                  (json_int_t)statistics->seed, "seconds", statistics->seconds, "calls", (json_int_t)statistics->calls,
                  "reverts", (json_int_t)statistics->reverts, "functions", functions_to_json(statistics), "coverage",
                  coverage_to_json(report), "findings", findings, "optima", optima_to_json(statistics), "search",
                  effort_to_json(&statistics->effort), "model", model_to_json(statistics->model, &report->findings),
                  "fork", fork_to_json(report), "subjects", subjects_to_json(checklist), "left_out",
                  left_out_to_json(checklist), "errors", errors_to_json(checklist), "saved", "showing",
                  (json_int_t)report->findings.saved.showing, "gone", (json_int_t)report->findings.saved.gone);
    json_object_update_new(document,
                           json_pack("{sb so so so}", "cut_short", checklist_is_cut_short(checklist), "properties",
                                     properties_to_json(report), "files", files_to_json(&statistics->lines), "blocked",
                                     blocked_to_json(&statistics->blocked)));
    return document;
}

void json_report_print(Text *text, const Report *report) {
    json_print_new(text, report_to_json(report));
}
