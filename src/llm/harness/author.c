#include "llm/harness/author.h"

#include "base/log.h"
#include "harness/survivors.h"
#include "harness/write/write.h"
#include "llm/answer.h"
#include "llm/deployments.h"
#include "llm/harness/briefing.h"
#include "llm/harness/revision.h"
#include "llm/harness/trial.h"
#include "llm/harness/witness.h"
#include "llm/prompt.h"
#include "llm/window.h"
#include "sandbox/setup/genesis.h"

PROMPT(system);
PROMPT(harness_write);
PROMPT(harness_revise);
PROMPT(harness_judge);

enum {
    ROUND_LIMIT = 4,     // answers about one reading, apart from judgements
    HEARING_LIMIT = 2,   // of a property: as it came, and once mended
    ROOM_LIMIT = 200000, // bytes of code and docs; more costs more, and distracts
    LEAST_ANSWER = 6000,
    MOST_ANSWER = 16000,
    LATER_CALLS = 100000,
    MESSAGE_LIMIT = 1500,
};

static const double TEMPERATURE = 0.3;

struct Author {
    AuthorOptions options;
    Harness *harness;
    HarnessParts working; // its parts when it last compiled and could be set up
    HarnessTrial trial;   // of those
    bool is_tried;        // the harness has not changed since
    bool has_findings;    // that refer to the trial's build
    BriefSearch *oracles;
    size_t forwarded; // of that search's sequences
    const Reading *reading;
    Text objections; // to the latest answer
    Arena arena;
};

static BuildOptions build_options(const Author *a) {
    return (BuildOptions){a->options.out, false, a->options.stop};
}

static Spending *spending_of(const Author *a) {
    return &a->options.model->usage.methods[METHOD_HARNESS];
}

static bool has_models(const Harness *harness, bool property) {
    FOR_EACH (part, &harness->parts)
        if (part->is_models && (!property || part->kind == PART_PROPERTY)) return true;
    return false;
}

static void drop_trial(Author *a) {
    trial_end(&a->trial);
    if (a->has_findings)
        a->options.on_build(a->options.context, a->trial.build);
    else
        harness_build_free(&a->trial.build);
    a->trial = (HarnessTrial){0};
    a->has_findings = a->is_tried = false;
}

static void show_to_oracles(void *context, Sequence sequence, bool is_plain) {
    Author *a = context;
    if (!has_models(a->harness, false)) return; // assay's own handlers do nothing that its audit does not
    spending_of(a)->proposals++;
    spending_of(a)->valid += is_plain;
    if (!a->oracles) return;
    spending_of(a)->executed++;
    search_advise(a->oracles->search, &(Advice){METHOD_HARNESS, .proposals = {&(Proposal){sequence, false}, 1, 1}});
    FOR_EACH (finding, &a->oracles->findings) a->options.on_finding(a->options.context, *finding);
    a->oracles->findings.count = 0;
}

// The audit's own workers get whatever was new to the oracles' search.
static bool fuzz(Author *a, uint64_t calls) {
    bool goes_on = trial_run(&a->trial, calls, show_to_oracles, a);
    Advice advice = {.method = METHOD_HARNESS};
    for (Shared kept; a->oracles && exchange_next(&a->oracles->exchange, &advice.arena, &a->forwarded, &kept);)
        if (kept.method) vector_push(&advice.proposals, (Proposal){sequence_copy(&advice.arena, kept.sequence), false});
    if (advice.proposals.count)
        a->options.on_advice(a->options.context, advice);
    else
        advice_free(&advice);
    return goes_on;
}

// With `prunes`, the parts that do not compile are left out.
static bool try_harness(Author *a, bool prunes, Error *error) {
    drop_trial(a);
    HarnessBuild *build = &a->trial.build;
    if (!(prunes ? harness_build_rest : harness_build)(build, a->harness, build_options(a), error) ||
        !trial_start(&a->trial, a->harness, a->options.stop, error))
        return false;
    a->working.count = 0;
    FOR_EACH (part, &a->harness->parts) vector_push(&a->working, *part);
    a->is_tried = true;
    fuzz(a, a->options.calls ?: harness_usual_calls(search_sandbox(a->trial.search->search)->catalog.targets.count));
    return true;
}

static void try_answer(Author *a) {
    Error error = {0};
    size_t before = a->objections.length;
    if (try_harness(a, false, &error)) return;
    FOR_EACH (part, &a->harness->parts)
        if (part->fault) text_printf(&a->objections, "%s does not compile: %s\n", part->name, part->fault);
    const char *message = strstr(error_message(&error), "Error") ?: error_message(&error);
    if (a->objections.length == before)
        text_printf(&a->objections, "The harness does not work: %s\n",
                    prompt_squeeze(&a->arena, bytes_of_string(string_clip(&a->arena, message, MESSAGE_LIMIT))));
    error_free(&error);
}

// Takes over the fields.
static json_t *ask(Author *a, const char *role, const char *task, json_t *fields) {
    Model *model = a->options.model;
    Arena arena = {0};
    revision_add_fields(fields);
    json_t *schema = schema_of_object(fields), *answer = NULL;
    const char *system = prompt_fill(&arena, embedded_system_txt, FIELDS({0}));
    const char *prompt =
        secrets_masked(&arena, a->options.audit->project->secrets,
                       arena_printf(&arena, "%s\n\n%s", briefing_text(&arena, a->harness, a->reading), task));
    size_t used = (strlen(system) + strlen(prompt)) / BYTES_PER_TOKEN, spare = model->window - MIN(used, model->window);
    size_t wanted = MIN(MAX(used / 2, LEAST_ANSWER), MOST_ANSWER);
    if (spare < model->window / 8)
        model_note_slip(model, SLIP_WINDOW, "");
    else if (!*a->options.stop)
        answer =
            model_ask(model, &(Query){METHOD_HARNESS, role, {system, prompt, schema, TEMPERATURE, MIN(wanted, spare)}},
                      a->options.stop);
    json_decref(schema);
    arena_free(&arena);
    return answer;
}

static void leave_out(Author *a, const HarnessPart *property, const char *why) {
    text_printf(&a->objections, "The property %s was removed: %s.\n", property->name, why);
    harness_omit(a->harness, property, why);
    a->is_tried = false;
}

typedef VECTOR(Finding *) Failures;

// Null if the failure can be put to the model. Otherwise why its property must go.
static const char *open_hearing(Author *a, Finding *finding, HarnessPart *property) {
    if (property->hearings++ == HEARING_LIMIT) return "it still fails after it was mended";
    return witness_unroll(finding, search_sandbox(a->trial.search->search), a->trial.unroller, property);
}

// Those of the model's properties that it has yet to judge.
static Failures take_failures(Author *a) {
    Failures failures = {0};
    BriefSearch *search = a->trial.search;
    FOR_EACH (finding, &search->findings) {
        HarnessPart *property = harness_property_of(a->harness, (*finding)->function);
        bool is_new = property && property->is_models && !property->is_upheld;
        FOR_EACH (known, &failures) is_new &= (*known)->function != (*finding)->function;
        const char *objection = is_new ? open_hearing(a, *finding, property) : NULL;
        if (objection) leave_out(a, property, objection);
        if (is_new && !objection)
            vector_push(&failures, *finding);
        else
            finding_free(*finding);
    }
    search->findings.count = 0;
    return failures;
}

static json_t *ask_for_verdicts(Author *a, const Failures *failures) {
    static const char *const verdicts[] = {"bug", "wrong property"};
    Text cases = {0};
    FOR_EACH (finding, failures)
        text_printf(&cases, "The property %s fails after:\n%s\n",
                    harness_property_of(a->harness, (*finding)->function)->name,
                    prompt_fence(&a->arena, witness_text(&a->arena, *finding)));
    json_t *verdict = json_pack("{so so so}", "property", schema_of_string(), "reason", schema_of_string(), "verdict",
                                schema_of_choice((Strings){verdicts, COUNT_OF(verdicts)}));
    return ask(
        a, "judge",
        prompt_fill(&a->arena, embedded_harness_judge_txt, FIELDS({"cases", text_finish(&cases, &a->arena)})),
        json_pack("{so}", "verdicts", schema_of_list(schema_of_object(verdict), failures->count, failures->count)));
}

static const json_t *verdict_on(const json_t *answer, const char *property) {
    const json_t *verdict;
    size_t index;
    json_array_foreach(json_object_get(answer, "verdicts"), index, verdict) {
        if (string_equal(revision_bare_name(json_string_at(verdict, "property") ?: ""), property)) return verdict;
    }
    return NULL;
}

// A property that is not upheld, and that the same answer does not mend, is left out.
static void hear(Author *a, Failures *failures) {
    json_t *answer = ask_for_verdicts(a, failures);
    bool has_doubts = false;
    FOR_EACH (finding, failures) {
        HarnessPart *property = harness_property_of(a->harness, (*finding)->function);
        const json_t *verdict = verdict_on(answer, property->name);
        property->is_upheld = string_equal(json_string_at(verdict, "verdict") ?: "", "bug");
        has_doubts |= !property->is_upheld;
        if (!property->is_upheld) continue;
        witness_uphold(*finding, property, answer_text(&a->arena, json_object_get(verdict, "reason")));
        a->has_findings = true;
        a->options.on_finding(a->options.context, *finding);
        *finding = NULL;
    }
    bool is_mended = has_doubts && revision_apply(a->harness, a->reading, answer, &a->objections);
    a->is_tried &= !is_mended;
    FOR_EACH (finding, failures) {
        const HarnessPart *property = *finding ? harness_property_of(a->harness, (*finding)->function) : NULL;
        if (property && !answer)
            log_warning("the model's property %s fails, but the model did not judge it, so it is not reported",
                        property->name);
        if (property && !is_mended)
            leave_out(a, property,
                      answer ? "it fails, and the model judged it wrong" : "it fails, and the model did not judge it");
        finding_free(*finding);
    }
    json_decref(answer);
}

// Until the harness is as it was last tried, or does not compile.
static void settle(Author *a) {
    while (a->is_tried) {
        Failures failures = take_failures(a);
        if (failures.count) hear(a, &failures);
        vector_free(&failures);
        if (a->is_tried || *a->options.stop) return;
        try_answer(a);
    }
}

// assay's own handlers are written again for the new start. It is asked only before the model has written any.
static void redeploy(Author *a, const json_t *list) {
    const Subject *audit = a->options.audit;
    Error error = {0};
    Runner runner = {.sandbox =
                         json_array_size(list) ? sandbox_new_covering(audit, NULL, a->options.stop, &error) : NULL};
    Sequence present = {a->harness->opening.items, audit->deployed.count}, chosen;
    bool is_new = runner.sandbox && deployments_read(&a->arena, &runner, &chosen, present, list, &error) &&
                  sequence_hash(chosen) != sequence_hash(present);
    Harness *harness =
        is_new ? harness_write(audit, (WriteOptions){a->options.calls, chosen, a->options.stop}, &error) : NULL;
    if (error.text.length) text_printf(&a->objections, "The deployments were refused: %s\n", error_message(&error));
    if (harness) {
        drop_trial(a);
        harness_free(a->harness);
        a->harness = harness;
        a->working.count = 0;
        FOR_EACH (part, &harness->parts) vector_push(&a->working, *part);
    }
    runner_free(&runner);
    sandbox_free(runner.sandbox);
    error_free(&error);
}

// What the model is told of its harness.
typedef struct Review {
    Text stuck, rest;
    uint64_t stuck_before; // the hash of what was stuck in the last round
    bool has_mutated;
} Review;

// False if there is nothing new that is worth a request.
static bool gather_review(Author *a, Review *review, bool is_first) {
    text_clear(&review->stuck);
    text_clear(&review->rest);
    if (!a->is_tried) return true;
    trial_explain(&a->trial, a->reading, &review->stuck, &review->rest);
    trial_end(&a->trial);
    uint64_t names = 0;
    for (const char *line = text_string(&review->stuck); *line; line = strchr(line, '\n') + 1)
        names += hash_bytes(line, strcspn(line, " "));
    bool is_news = is_first || a->objections.length || (names && names != review->stuck_before);
    review->stuck_before = is_first ? 0 : names;
    if (is_first || review->has_mutated || !has_models(a->harness, true)) return is_news;
    review->has_mutated = true;
    Strings survivors = survivors_list(&a->arena, a->harness, a->reading->sources, build_options(a));
    FOR_EACH (line, &survivors) text_printf(&review->rest, "No property notices this planted fault: %s\n", *line);
    return is_news || survivors.count;
}

static json_t *ask_for_changes(Author *a, const Review *review, bool is_first) {
    Arena *arena = &a->arena;
    const char *results = arena_printf(arena, "%s%s%s", text_string(&a->objections), text_string(&review->stuck),
                                       text_string(&review->rest));
    json_t *fields = json_object(),
           *deployments = has_models(a->harness, false) ? NULL : deployments_schema(a->options.audit);
    if (deployments) json_object_set_new(fields, "deployments", deployments);
    text_clear(&a->objections);
    const char *task =
        prompt_fill(arena, is_first ? embedded_harness_write_txt : embedded_harness_revise_txt,
                    FIELDS({"results", *results ? prompt_fence(arena, prompt_squeeze(arena, bytes_of_string(results)))
                                                : "Every handler succeeds, and no code is blocked."},
                           {"deployments", deployments ? deployments_format(arena, a->options.audit) : ""}));
    return ask(a, is_first ? "author" : "reviser", task, fields);
}

// Nothing confines a suite once it is saved.
static void drop_offenders(Author *a) {
    for (size_t i = a->harness->parts.count; i--;) {
        const HarnessPart *part = &a->harness->parts.items[i];
        if (!part->is_models || !part->offence) continue;
        harness_omit(a->harness, part, arena_printf(&a->arena, "it %s", part->offence));
        a->is_tried = false;
    }
}

// What offends or does not compile is left out, or failing that, all since the last version that worked.
static void make_it_work(Author *a) {
    drop_offenders(a);
    for (int attempt = 0; !a->is_tried && !*a->options.stop && attempt <= ROUND_LIMIT; attempt++) {
        Error error = {0};
        if (try_harness(a, true, &error)) {
            settle(a);
        } else {
            a->harness->parts.count = 0;
            FOR_EACH (part, &a->working) vector_push(&a->harness->parts, *part);
        }
        drop_offenders(a);
        error_free(&error);
    }
    text_clear(&a->objections);
}

static void work_on_reading(Author *a) {
    Review review = {0};
    for (int round = 0; round < ROUND_LIMIT && !*a->options.stop && gather_review(a, &review, !round); round++) {
        json_t *answer = ask_for_changes(a, &review, !round);
        if (!has_models(a->harness, false)) redeploy(a, json_object_get(answer, "deployments"));
        bool has_changed = revision_apply(a->harness, a->reading, answer, &a->objections);
        json_decref(answer);
        if (!has_changed && !a->objections.length) break;
        try_answer(a);
        settle(a);
    }
    text_free(&review.stuck);
    text_free(&review.rest);
    make_it_work(a);
}

static bool resume(Author *a) {
    Error error = {0};
    bool is_running = a->is_tried && (a->trial.search || trial_start(&a->trial, a->harness, a->options.stop, &error));
    error_free(&error);
    return is_running;
}

void author_write(Author *a) {
    Model *model = a->options.model;
    // A window that turns out smaller than it seemed calls for smaller readings.
    for (size_t window = 0; window != model->window && !has_models(a->harness, false);) {
        window = model->window;
        Readings readings = readings_plan(&a->arena, a->harness, MIN(window * BYTES_PER_TOKEN * 2 / 5, ROOM_LIMIT));
        FOR_EACH (reading, &readings) {
            if (reading->left_out.count) window_note_cut(model, "some files of the code or the docs");
            a->reading = reading;
            if (!reading->sources.count || *a->options.stop) continue;
            if (!a->trial.search && resume(a)) fuzz(a, a->options.calls ?: LATER_CALLS);
            work_on_reading(a);
        }
    }
}

bool author_fuzz_on(Author *a) {
    if (!has_models(a->harness, false) || !resume(a) || !fuzz(a, LATER_CALLS)) return false;
    settle(a);
    make_it_work(a);
    return true;
}

Author *author_new(const AuthorOptions *options, Error *error) {
    Author *a = NEW(Author);
    a->options = *options;
    a->harness = harness_write(options->audit, (WriteOptions){options->calls, .stop = options->stop}, error);
    if (a->harness && kinds_any(options->kinds))
        a->oracles = brief_search_new(options->audit, options->kinds, options->stop, error);
    if (!error->text.length && try_harness(a, true, error)) return a;
    author_free(a, false);
    return NULL;
}

void author_free(Author *a, bool keeps_file) {
    if (!a) return;
    if (keeps_file && a->is_tried && has_models(a->harness, false)) {
        a->trial.build.is_kept = true;
        log_progress("The model's harness is in %s.", a->trial.build.path);
    }
    drop_trial(a);
    brief_search_free(a->oracles);
    harness_free(a->harness);
    vector_free(&a->working);
    text_free(&a->objections);
    arena_free(&a->arena);
    free(a);
}

Harness *author_harness(Author *a) {
    return a->harness;
}
