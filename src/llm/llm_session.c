#include "llm/llm_session.h"

#include "llm/context.h"

PROMPT(system);
PROMPT(calls);

enum {
    GROUP_LIMIT = 8,
    CONTEXT_LIMIT = 48000, // bytes; more costs more, and distracts
    LEAST_CONTEXT = 600,
    WINDOW_MARGIN = 64, // tokens, for the server's own template
};

// It leaves the same space to every task that is not too long, so that their prompts start alike.
static size_t usual_room(const Model *model) {
    return MIN(model->window * BYTES_PER_TOKEN * 3 / 5, CONTEXT_LIMIT);
}

static json_t *ask_within_window(LlmSession *session, const Question *question) {
    Model *model = session->options.model;
    Arena *arena = &session->scratch;
    const char *system = prompt_fill(arena, embedded_system_txt, FIELDS({0}));
    size_t answer = MIN(question->token_limit, model->window / 3);
    size_t whole = (model->window - answer - WINDOW_MARGIN) * BYTES_PER_TOKEN,
           taken = strlen(system) + strlen(question->task);
    if (taken + LEAST_CONTEXT > whole) {
        model_note_slip(model, SLIP_WINDOW, "");
        return NULL;
    }
    const char *context = context_of(arena, &session->archive, session->dry_runner.deployments, question->focus,
                                     MIN(usual_room(model), whole - taken));
    const char *prompt = secrets_masked(arena, session->dry_runner.replayer->sandbox->subject->project->secrets,
                                        arena_printf(arena, "%s\n\n%s", context, question->task));
    Query query = {question->method, question->role, {system, prompt, question->schema, question->temperature, answer}};
    return model_ask(model, &query, session->options.stop);
}

json_t *llm_ask(LlmSession *session, Question question) {
    const Model *model = session->options.model;
    json_t *answer = NULL;
    for (size_t window = 0; !answer && window != model->window && !llm_is_over(session);) {
        window = model->window;
        answer = ask_within_window(session, &question);
    }
    json_decref(question.schema);
    return answer;
}

const char *llm_call_format(LlmSession *session) {
    const Menu *menu = &session->menu;
    const char *wait = arena_printf(&session->scratch, "%u", menu->sandbox->subject->rules.max_time_delay);
    return prompt_fill(&session->scratch, embedded_calls_txt,
                       FIELDS({"sender", menu->senders.items->name}, {"wait", wait}));
}

void llm_look(LlmSession *session) {
    const LlmOptions *options = &session->options;
    options->look(options->context, &session->coverage, session->found);
    size_t cursor = session->sequences.count;
    for (Sequence sequence; options->next_sequence(options->context, &session->arena, &cursor, &sequence);)
        vector_push(&session->sequences, sequence);
}

DryRun llm_dry_run(LlmSession *session, Method method, Script *script) {
    Model *model = session->options.model;
    DryRun dry_run = dry_run_script(&session->dry_runner, &session->scratch, script);
    model->usage.methods[method].proposals++;
    model->usage.methods[method].valid += dry_run.is_valid;
    for (const Check *check = dry_run.checks; check < dry_run.checks + dry_run.count; check++)
        if (!check->can_run) model_note_slip(model, check->choice ? SLIP_TYPE : SLIP_FUNCTION, check->complaint);
    return dry_run;
}

void llm_propose(LlmSession *session, Method method, Sequence sequence, bool is_seed) {
    Advice advice = {.method = method};
    vector_push(&advice.proposals, (Proposal){sequence_copy(&advice.arena, sequence), is_seed});
    session->options.model->usage.methods[method].executed++;
    session->options.on_advice(session->options.context, advice);
}

static void form_groups(LlmSession *session) {
    size_t room = usual_room(session->options.model) / 2, size = 0;
    FOR_EACH (choice, &session->menu.functions) {
        size += excerpt_size_of(choice);
        if (!session->groups.count || vector_last(&session->groups)->count == GROUP_LIMIT || size > room) {
            vector_push(&session->groups, (Choices){choice, 0});
            size = excerpt_size_of(choice);
        }
        vector_last(&session->groups)->count++;
    }
}

void llm_session_init(LlmSession *session, Replayer *replayer, const LlmOptions *options) {
    const Subject *subject = replayer->sandbox->subject;
    *session = (LlmSession){.options = *options};
    FOR_EACH (call, &options->deployments) runner_push(&replayer->runner, call);
    session->coverage = coverage_new(subject->project);
    session->found = ARENA_ARRAY(&session->arena, Kinds, subject->functions.count);
    session->survey = survey_new(subject);
    survey_update(&session->survey, replayer->sandbox, &session->coverage);
    session->menu = menu_new(replayer->sandbox, &session->survey);
    session->archive = archive_new(&session->menu);
    session->dry_runner =
        (DryRunner){replayer, options->kinds, options->deployments, &session->menu, .known = session->found};
    form_groups(session);
}

void llm_session_free(LlmSession *session) {
    coverage_free(&session->dry_runner.coverage);
    archive_free(&session->archive);
    menu_free(&session->menu);
    survey_free(&session->survey);
    coverage_free(&session->coverage);
    vector_free(&session->groups);
    vector_free(&session->sequences);
    map_free(&session->goals_tried);
    arena_free(&session->scratch);
    arena_free(&session->arena);
}
