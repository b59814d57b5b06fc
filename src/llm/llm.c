#include "llm/llm.h"

#include "base/log.h"
#include "base/thread.h"
#include "llm/methods.h"

static const double RESTING_SECONDS = 3;

// The methods take turns, so that a slow model gives each its part of the run.
static void take_turns(LlmSession *session) {
    static bool (*const steps[])(LlmSession *) = {
        [METHOD_SEEDS] = seeds_step, [METHOD_SCORES] = scores_step, [METHOD_AGENTS] = agents_step};
    const Model *model = session->options.model;
    for (unsigned busy = session->options.methods; busy && !llm_is_over(session);) {
        uint64_t cached = model_usage_total(&model->usage).cached;
        for (Method method = METHOD_SEEDS; method < METHOD_COUNT && !llm_is_over(session); method++) {
            arena_reset(&session->scratch);
            llm_look(session);
            if (busy >> method & 1 && !steps[method](session)) busy &= ~(1u << method);
        }
        if ((model->is_spent || model->is_gone) && cached == model_usage_total(&model->usage).cached) return;
        // The search may yet get stuck in new places.
        if (!busy && session->options.has_search && thread_wait(RESTING_SECONDS, session->options.stop))
            busy = session->options.methods & 1u << METHOD_AGENTS;
    }
}

void llm_run(const Subject *subject, const LlmOptions *options) {
    Error error = {0};
    Replayer *replayer = replayer_new_stoppable(subject, options->kinds, options->stop, &error);
    if (replayer) {
        LlmSession session;
        llm_session_init(&session, replayer, options);
        if (session.groups.count && session.menu.senders.count) take_turns(&session);
        llm_session_free(&session);
    } else if (!*options->stop) {
        log_warning("the model is not asked: %s", error_message(&error));
    }
    replayer_free(replayer);
    error_free(&error);
}
