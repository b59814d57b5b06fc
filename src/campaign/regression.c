#include "campaign/regression.h"

#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "campaign/choice.h"
#include "store/call_json.h"
#include "store/origin.h"
#include "store/refit.h"
#include "subject/history.h"

typedef struct Regression {
    Checklist *checklist;
    Findings *findings;
    const CampaignOptions *options;
    VECTOR(Replayer *) replayers; // each made for its subject's first finding
    Error *error;
    bool is_sound;
} Regression;

static bool deploys_alike(const Subject *a, const Subject *b) {
    bool alike = a->rules.has_attacker && a->scope == b->scope &&
                 memcmp(&a->rules.actors, &b->rules.actors, sizeof(Actors)) == 0 &&
                 a->deployed.count == b->deployed.count;
    for (size_t i = 0; alike && i < a->deployed.count; i++)
        alike = a->deployed.items[i]->id == b->deployed.items[i]->id;
    return alike;
}

// Today's if it deploys the same, or else one that is only there to replay in.
static const Subject *audit_for(Regression *r, FindingFile *file, Error *why) {
    const Contract *entry = stored_contract(r->checklist->project, file->entry_contract, file->signature);
    if (file->scope != SCOPE_CHAIN && entry && !choice_audits(r->checklist, entry, r->options)) return NULL;
    Subject *own = origin_audit(file, r->checklist->project, why);
    if (!own) return NULL;
    const SubjectList *lists[] = {&r->checklist->subjects, &r->checklist->former_subjects};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        FOR_EACH (subject, lists[i]) {
            if (!deploys_alike(*subject, own)) continue;
            subject_free(own);
            return *subject;
        }
    }
    vector_push(&r->checklist->former_subjects, own);
    return own;
}

static const Subject *set_up_for(const Regression *r, const FindingFile *file, Error *why) {
    const Contract *stored = stored_contract(r->checklist->project, file->subject, NULL);
    FOR_EACH (subject, &r->checklist->subjects)
        if (subject_is_set_up_by(*subject, stored) &&
            word_equal((*subject)->rules.actors.attacker, file->actors.attacker))
            return *subject;
    if (!options_name_subject(r->options))
        error_format(why, "this run does not start from the set-up of %s with its attacker",
                     json_string_at(file->document, "subject"));
    return NULL;
}

static const Subject *suite_for(const Regression *r, FindingFile *file, Error *why) {
    const Subject *best = NULL;
    unsigned best_fit = 0;
    FOR_EACH (subject, &r->checklist->subjects) {
        unsigned fit = origin_fit(file, r->checklist->project, &(*subject)->rules);
        if (fit <= best_fit) continue;
        best = *subject;
        best_fit = fit;
    }
    if (!best && !options_name_subject(r->options))
        error_format(why, "this run has no suite %s", json_string_at(file->document, "subject"));
    return best;
}

static const Subject *subject_for(Regression *r, FindingFile *file, Error *why) {
    if (file->scope == SCOPE_SET_UP) return set_up_for(r, file, why);
    return origin_is_audit(file) ? audit_for(r, file, why) : suite_for(r, file, why);
}

static Replayer *replayer_for(Regression *r, const Subject *subject, Kinds kinds, Error *why) {
    FOR_EACH (replayer, &r->replayers)
        if ((*replayer)->sandbox->subject == subject) return *replayer;
    Replayer *replayer = replayer_new(subject, kinds, why);
    if (replayer) vector_push(&r->replayers, replayer);
    return replayer;
}

// That a finding does not show under another tool or mode says nothing of whether it was fixed.
static bool has_own_rules(const FindingFile *file, const Subject *subject) {
    return (!file->tool || string_equal(file->tool, subject->rules.tool ?: "")) &&
           string_equal(file->request.mode ?: "", subject->project->request.mode ?: "");
}

// Fills `why` if the finding is one of this run's and could not be tried.
static void replay(Regression *r, FindingFile *file, const char *name, Error *why) {
    const Subject *subject = subject_for(r, file, why);
    Kinds kinds = subject ? choose_kinds(subject, r->options) : (Kinds){0};
    if (subject && !kinds.has[file->kind]) error_format(why, "this run does not look for its kind");
    Replayer *replayer = kinds.has[file->kind] ? replayer_for(r, subject, kinds, why) : NULL;
    if (!replayer) return;
    Sequence sequence;
    const Function *entry;
    Refit fit = refit(file, &replayer->runner, &sequence, &entry, why);
    if (fit == REFIT_FAILS) return;
    error_free(why);
    Finding *finding = NULL;
    if (fit == REFIT_RUNS) {
        vector_push(&r->findings->saved.sequences,
                    (SavedSequence){subject, sequence_copy(&r->findings->arena, sequence)});
        finding = refit_reproduce(file, replayer, sequence, entry, why);
    }
    bool counts = file->severity > SEVERITY_INFO;
    r->findings->saved.gone += counts && !finding && !why->text.length && has_own_rules(file, subject);
    if (!(finding = finding_unless_silenced(finding))) return;
    r->findings->saved.showing += counts;
    ReportedFinding *reported = findings_add(r->findings, finding);
    if (!reported) return;
    if (!reported->replay) reported->replay = path_join(&r->findings->arena, "findings", name);
    r->is_sound &= finding_file_save(r->findings, reported, r->error);
}

static void *replay_all(void *context) {
    Regression *r = context;
    Arena arena = {0};
    const char *folder = path_join(&arena, r->options->out, "findings");
    Strings names = file_list(&arena, folder);
    FOR_EACH (name, &names) {
        if (!r->is_sound || !string_ends_with(*name, ".json")) continue;
        FindingFile file = {0};
        Error error = {0};
        bool is_read = finding_file_read(&file, path_join(&arena, folder, *name), &error);
        if (file.is_newer) // going on could write over it
            r->is_sound = FAIL(r->error, "%s", error_message(&error));
        else if (!is_read)
            log_warning("a saved finding is left as it is, and not replayed: %s", error_message(&error));
        else if (file.request.within)
            error_format(&error, "its property is a model's, and `assay replay` checks it");
        else if (origin_is_in_project(&file, r->checklist->project))
            replay(r, &file, *name, &error);
        if (is_read && error.text.length && file.severity > SEVERITY_INFO)
            checklist_omit(r->checklist, arena_printf(&arena, "the saved finding %s", *name), error_message(&error),
                           true);
        error_free(&error);
        finding_file_free(&file);
    }
    FOR_EACH (replayer, &r->replayers) replayer_free(*replayer);
    vector_free(&r->replayers);
    arena_free(&arena);
    return NULL;
}

bool regression_run(Checklist *checklist, Findings *findings, const CampaignOptions *options, Error *error) {
    Regression regression = {
        .checklist = checklist, .findings = findings, .options = options, .error = error, .is_sound = true};
    return thread_run(VM_THREAD_STACK_SIZE, replay_all, &regression, error) && regression.is_sound;
}

void regression_seed(const Findings *findings, const Subject *subject, Exchange *exchange) {
    FOR_EACH (saved, &findings->saved.sequences)
        if (saved->subject == subject) exchange_add(exchange, (Shared){.sequence = saved->sequence});
    for (size_t i = 0; subject->history && i < subject->history->seeds.count; i++)
        exchange_add(exchange, (Shared){.sequence = subject->history->seeds.items[i]});
}
