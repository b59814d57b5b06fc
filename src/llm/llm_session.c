#include "base/log.h"
#include "base/thread.h"
#include "llm/context.h"
#include "llm/session_state.h"

PROMPT(system);
PROMPT(calls);

enum {
    GROUP_LIMIT = 8,
    CONTEXT_LIMIT = 48000, // bytes; more costs more, and distracts
    LEAST_CONTEXT = 600,
    WINDOW_MARGIN = 64, // tokens, for the server's own template
};

static const double RESTING_SECONDS = 3;

// It leaves the same space to every task that is not too long, so that their prompts start alike.
static size_t usual_room(const Model *model) {
    return MIN(model->window * BYTES_PER_TOKEN * 3 / 5, CONTEXT_LIMIT);
}

static json_t *ask_within_window(Counsel *counsel, const Question *question) {
    Model *model = counsel->options.model;
    Arena *arena = &counsel->scratch;
    const char *system = prompt_fill(arena, embedded_system_txt, FIELDS({0}));
    size_t answer = MIN(question->token_limit, model->window / 3);
    size_t whole = (model->window - answer - WINDOW_MARGIN) * BYTES_PER_TOKEN,
           taken = strlen(system) + strlen(question->task);
    if (taken + LEAST_CONTEXT > whole) {
        model_note_slip(model, SLIP_WINDOW, "");
        return NULL;
    }
    const char *context = context_of(arena, &counsel->archive, counsel->theatre.deployments, question->focus,
                                     MIN(usual_room(model), whole - taken));
    const char *prompt = secrets_masked(arena, counsel->theatre.lab->sandbox->subject->project->secrets,
                                        arena_printf(arena, "%s\n\n%s", context, question->task));
    Query query = {question->method, question->role, {system, prompt, question->schema, question->temperature, answer}};
    return model_ask(model, &query, counsel->options.stop);
}

json_t *counsel_ask(Counsel *counsel, Question question) {
    const Model *model = counsel->options.model;
    json_t *answer = NULL;
    for (size_t window = 0; !answer && window != model->window && !counsel_is_over(counsel);) {
        window = model->window;
        answer = ask_within_window(counsel, &question);
    }
    json_decref(question.schema);
    return answer;
}

const char *counsel_call_format(Counsel *counsel) {
    const Menu *menu = &counsel->menu;
    const char *wait = arena_printf(&counsel->scratch, "%u", menu->sandbox->subject->rules.max_time_delay);
    return prompt_fill(&counsel->scratch, embedded_calls_txt,
                       FIELDS({"sender", menu->senders.items->name}, {"wait", wait}));
}

void counsel_look(Counsel *counsel) {
    const CounselOptions *options = &counsel->options;
    options->look(options->context, &counsel->coverage, counsel->found);
    size_t cursor = counsel->sequences.count;
    for (Sequence sequence; options->next_sequence(options->context, &cursor, &sequence);)
        vector_push(&counsel->sequences, sequence);
}

Rehearsal counsel_rehearse(Counsel *counsel, Method method, Script *script) {
    Model *model = counsel->options.model;
    Rehearsal rehearsal = rehearse(&counsel->theatre, &counsel->scratch, script);
    model->usage.methods[method].proposals++;
    model->usage.methods[method].valid += rehearsal.is_valid;
    for (const Check *check = rehearsal.checks; check < rehearsal.checks + rehearsal.count; check++)
        if (!check->can_run) model_note_slip(model, check->choice ? SLIP_TYPE : SLIP_FUNCTION, check->complaint);
    return rehearsal;
}

void counsel_propose(Counsel *counsel, Method method, Sequence sequence, bool is_seed) {
    Advice advice = {.method = method};
    vector_push(&advice.proposals, (Proposal){sequence_copy(&advice.arena, sequence), is_seed});
    counsel->options.model->usage.methods[method].executed++;
    counsel->options.on_advice(counsel->options.context, advice);
}

static void form_groups(Counsel *counsel) {
    size_t room = usual_room(counsel->options.model) / 2, size = 0;
    FOR_EACH (choice, &counsel->menu.functions) {
        size += excerpt_size_of(choice);
        if (!counsel->groups.count || vector_last(&counsel->groups)->count == GROUP_LIMIT || size > room) {
            vector_push(&counsel->groups, (Choices){choice, 0});
            size = excerpt_size_of(choice);
        }
        vector_last(&counsel->groups)->count++;
    }
}

static void set_up(Counsel *counsel, Lab *lab) {
    const Subject *subject = lab->sandbox->subject;
    const CounselOptions *options = &counsel->options;
    FOR_EACH (call, &options->deployments) runner_push(&lab->runner, call);
    counsel->coverage = coverage_new(subject->project);
    counsel->found = ARENA_ARRAY(&counsel->arena, Kinds, subject->functions.count);
    counsel->survey = survey_new(subject);
    survey_update(&counsel->survey, lab->sandbox, &counsel->coverage);
    counsel->menu = menu_new(lab->sandbox, &counsel->survey);
    counsel->archive = archive_new(&counsel->menu);
    counsel->theatre = (Theatre){lab, options->kinds, options->deployments, &counsel->menu, .known = counsel->found};
    form_groups(counsel);
}

static void tear_down(Counsel *counsel) {
    coverage_free(&counsel->theatre.coverage);
    archive_free(&counsel->archive);
    menu_free(&counsel->menu);
    survey_free(&counsel->survey);
    coverage_free(&counsel->coverage);
    vector_free(&counsel->groups);
    vector_free(&counsel->sequences);
    map_free(&counsel->goals_tried);
    arena_free(&counsel->scratch);
    arena_free(&counsel->arena);
}

// The methods take turns, so that a slow model gives each its part of the run.
static void take_turns(Counsel *counsel) {
    static bool (*const steps[])(Counsel *) = {
        [METHOD_SEEDS] = seeds_step, [METHOD_SCORES] = scores_step, [METHOD_AGENTS] = agents_step};
    const Model *model = counsel->options.model;
    for (unsigned busy = counsel->options.methods; busy && !counsel_is_over(counsel);) {
        uint64_t cached = model_usage_total(&model->usage).cached;
        for (Method method = METHOD_SEEDS; method < METHOD_COUNT && !counsel_is_over(counsel); method++) {
            arena_reset(&counsel->scratch);
            counsel_look(counsel);
            if (busy >> method & 1 && !steps[method](counsel)) busy &= ~(1u << method);
        }
        if ((model->is_spent || model->is_gone) && cached == model_usage_total(&model->usage).cached) return;
        // The search may yet get stuck in new places.
        if (!busy && counsel->options.has_search && thread_wait(RESTING_SECONDS, counsel->options.stop))
            busy = counsel->options.methods & 1u << METHOD_AGENTS;
    }
}

void counsel_run(const Subject *subject, const CounselOptions *options) {
    Error error = {0};
    Lab *lab = lab_new_stoppable(subject, options->kinds, options->stop, &error);
    if (lab) {
        Counsel counsel = {.options = *options};
        set_up(&counsel, lab);
        if (counsel.groups.count && counsel.menu.senders.count) take_turns(&counsel);
        tear_down(&counsel);
    } else if (!*options->stop) {
        log_warning("the model is not asked: %s", error_message(&error));
    }
    lab_free(lab);
    error_free(&error);
}
