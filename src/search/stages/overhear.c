#include "search/stages/overhear.h"

#include "sandbox/probe.h"
#include "sandbox/transcript.h"
#include "subject/history.h"

static void learn(Generator *gen, const Call *call) {
    precedents_add(&gen->precedents, call);
    dictionary_read_call(&gen->dictionary, call);
}

static void overhear_deployments(Executor *ex) {
    Sandbox *sandbox = ex->triage.replayer->sandbox;
    runner_restart(&ex->triage.replayer->runner, (Sequence){0});
    Transcript transcript = transcript_new(NULL);
    Probe probe = probe_begin_unseen(sandbox, &transcript.observer);
    FOR_EACH (call, &ex->runner.calls) sandbox_run(sandbox, call);
    probe_end(&probe);
    FOR_EACH (seen, &transcript.calls) {
        Call call;
        if (seen->depth && transcript_call(&call, ex->sandbox, seen)) learn(ex->gen, &call);
    }
    transcript_free(&transcript);
}

void overhear(Executor *ex) {
    const History *history = ex->subject->history;
    if (history)
        FOR_EACH (call, &history->calls) learn(ex->gen, call);
    else if (ex->subject->rules.has_attacker && ex->sandbox->catalog.instances.count > 1)
        overhear_deployments(ex);
}
