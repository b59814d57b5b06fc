#include "llm/llm_session.h"

#include "llm/context.h"
#include "llm/window.h"

PROMPT(system);

enum {
    GROUP_LIMIT = 8,
    LEAST_CONTEXT = 600,
    WINDOW_MARGIN = 64, // tokens, for the server's own template
};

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
    const char *context = context_of(arena, model, &session->archive, session->dry_runner.deployments, question->focus,
                                     MIN(window_context(model), whole - taken));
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

size_t llm_call_limit(const LlmSession *session, size_t sequences) {
    return window_calls(session->options.model, &session->menu.sandbox->subject->rules, sequences);
}

Script llm_read_script(LlmSession *session, const json_t *sequence) {
    Script script = script_read(&session->scratch, sequence, llm_call_limit(session, 1));
    if (script.left_out && script.count == session->menu.sandbox->subject->rules.depth)
        model_note_slip(session->options.model, SLIP_CUT, "calls past the depth of a sequence (--depth)");
    else if (script.left_out)
        window_note_cut(session->options.model, "the last calls of a sequence");
    return script;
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
    if (dry_run.complaint) model_note_slip(model, SLIP_TYPE, dry_run.complaint);
    FOR_EACH (check, &dry_run)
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
    size_t room = window_context(session->options.model) / 2, size = 0;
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
    session->dry_runner = (DryRunner){replayer,       options->model,         options->kinds, options->deployments,
                                      &session->menu, .known = session->found};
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
