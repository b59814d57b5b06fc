#include "llm/llm.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "harness/write/write.h"
#include "llm/harness/author.h"
#include "llm/methods.h"

static const double RESTING_SECONDS = 3;

// Time in which nothing is asked goes to the model's harness, if there is one. False once the run is over.
static bool rest(Author *author, const atomic_bool *stop) {
    double end = clock_seconds() + RESTING_SECONDS;
    while (author && clock_seconds() < end && author_fuzz_on(author)) continue;
    return thread_wait(MAX(end - clock_seconds(), 0), stop);
}

// The papers' methods take turns, so that a slow model gives each its part of the run.
static void take_turns(LlmSession *session, Author *author) {
    static bool (*const steps[])(LlmSession *) = {
        [METHOD_SEEDS] = seeds_step, [METHOD_SCORES] = scores_step, [METHOD_AGENTS] = agents_step};
    const Model *model = session->options.model;
    for (unsigned busy = session->options.methods & ~(1u << METHOD_HARNESS); busy && !llm_is_over(session);) {
        uint64_t cached = model_usage_total(&model->usage).cached;
        for (Method method = METHOD_SEEDS; method < METHOD_COUNT && !llm_is_over(session); method++) {
            arena_reset(&session->scratch);
            llm_look(session);
            if (busy >> method & 1 && !steps[method](session)) busy &= ~(1u << method);
        }
        if ((model->is_spent || model->is_gone) && cached == model_usage_total(&model->usage).cached) return;
        // The search may yet get stuck in new places.
        if (!busy && session->options.has_search && rest(author, session->options.stop))
            busy = session->options.methods & 1u << METHOD_AGENTS;
    }
}

static void advise(const Subject *subject, const LlmOptions *options, Author *author) {
    Error error = {0};
    Replayer *replayer = replayer_new_stoppable(subject, options->kinds, options->stop, &error);
    if (replayer) {
        LlmSession session;
        llm_session_init(&session, replayer, options);
        if (session.groups.count && session.menu.senders.count) take_turns(&session, author);
        llm_session_free(&session);
    } else if (!*options->stop) {
        log_warning("the model is not asked: %s", error_message(&error));
    }
    replayer_free(replayer);
    error_free(&error);
}

// Null if there is none to write. A suite has its own.
static Author *write_harness(const Subject *subject, const LlmOptions *options) {
    if (!(options->methods >> METHOD_HARNESS & 1) || !subject->rules.has_attacker) return NULL;
    if (harness_objection(subject)) {
        log_progress("The model writes no harness for %s: %s.", subject->name, harness_objection(subject));
        return NULL;
    }
    Error error = {0};
    Author *author =
        author_new(&(AuthorOptions){options->model, subject, options->out, 0, options->kinds, options->stop,
                                    options->on_advice, options->on_finding, options->on_build, options->context},
                   &error);
    if (author) author_write(author);
    if (*options->stop)
        log_progress("The run ended before the model's harness was done. Its answers are kept, so a longer run goes on "
                     "from there.");
    else if (!author)
        log_warning("the model writes no harness for %s: %s", subject->name, error_message(&error));
    error_free(&error);
    return author;
}

void llm_run(const Subject *subject, const LlmOptions *options) {
    Author *author = write_harness(subject, options);
    *options->is_writing = false;
    advise(subject, options, author);
    while (author && options->has_search && author_fuzz_on(author)) continue;
    author_free(author, true);
}
