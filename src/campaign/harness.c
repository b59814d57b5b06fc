#include "campaign/harness.h"

#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "campaign/choice.h"
#include "config/configured.h"
#include "harness/build.h"
#include "harness/plain_steps.h"
#include "harness/print.h"
#include "harness/write/write.h"
#include "llm/harness/author.h"
#include "project/load/enclosing.h"
#include "report/harness.h"

typedef VECTOR(Finding *) FindingList;

typedef struct Job {
    const HarnessOptions *options;
    Model *model; // may be null
    const Subject *audit;
    const char *path;
    FindingList judged;          // failures of the model's properties, as plain calls
    VECTOR(HarnessBuild) builds; // that those refer to
    ExitStatus status;
    Error error;
    Arena arena;
} Job;

static size_t count_functions(const Subject *audit) {
    size_t count = 0;
    FOR_EACH (contract, &audit->audited) count += (*contract)->abi.functions.count;
    return count;
}

// The one from the project's own set-up, or else the largest.
static const Subject *choose_audit(const Checklist *checklist, Error *error) {
    const Subject *best = *checklist->subjects.items;
    FOR_EACH (subject, &checklist->subjects)
        if (best->scope != SCOPE_SET_UP && count_functions(*subject) > count_functions(best)) best = *subject;
    if (harness_objection(best)) {
        error_format(error, "no harness can be written for %s: %s", best->name, harness_objection(best));
        return NULL;
    }
    if (checklist->subjects.count > 1)
        log_progress("The suite is for %s. For other contracts, give --contract or --setup.", best->name);
    return best;
}

static const char *usual_path(Arena *arena, const Subject *audit) {
    const Project *project = audit->project;
    const char *root = project->is_folder ? project->root : enclosing_project(arena, project->path);
    const char *folder = root ? path_join(arena, root, json_string_at(project->forge_config, "test") ?: "test")
                              : path_folder(arena, project->path);
    return path_from_here(arena, arena_printf(arena, "%s/%sInvariants.t.sol", folder, harness_name_for(arena, audit)));
}

static bool save(Job *job, Harness *harness) {
    const char *folder = path_folder(&job->arena, path_absolute(&job->arena, job->path));
    return file_create(job->path, bytes_of_string(harness_print(&job->arena, harness, folder)), &job->error);
}

// Those that the model has upheld, even if its later changes hide them, and then the search's own as plain calls. The
// search cannot go on afterwards.
static void gather_failures(Job *job, const BriefSearch *search, FindingList *failures) {
    FOR_EACH (judged, &job->judged) vector_push(failures, *judged);
    Runner runner = {.sandbox = search_sandbox(search->search)};
    FOR_EACH (finding, &search->findings) {
        bool is_judged = false;
        FOR_EACH (judged, &job->judged) is_judged |= function_is_namesake((*judged)->function, (*finding)->function);
        if (is_judged) continue;
        plain_steps_find(*finding, &runner);
        vector_push(failures, *finding);
    }
    runner_free(&runner);
}

static void try_and_save(Job *job, Harness *harness) {
    const CampaignOptions *options = &job->options->campaign;
    HarnessBuild build = {0};
    BriefSearch *search = harness_build_rest(&build, harness, (BuildOptions){options->out, false, NULL}, &job->error)
                              ? brief_search_new(build.suite, kinds_only(BUG_PROPERTY), NULL, &job->error)
                              : NULL;
    if (!search) error_prefix(&job->error, "the suite that assay wrote does not work, and is not saved");
    if (search)
        brief_search_run(search,
                         options->calls ?: harness_usual_calls(search_sandbox(search->search)->catalog.targets.count));
    if (search && save(job, harness)) {
        // The draft has the same lines, and is about to go.
        ((Source *)build.suite->contract->source)->path = job->path;
        FindingList failures = {0};
        gather_failures(job, search, &failures);
        HarnessReport report = {harness,
                                job->path,
                                handler_results_of(&job->arena, search),
                                search_results(search->search)->calls,
                                {failures.items, failures.count},
                                job->model ? &job->model->usage : NULL};
        harness_report_print(&report, options->format);
        job->status = report.failures.count ? EXIT_FINDING : EXIT_CLEAN;
        vector_free(&failures);
    }
    brief_search_free(search);
    harness_build_free(&build);
}

static void keep_finding(void *context, Finding *finding) {
    vector_push(&((Job *)context)->judged, finding);
}

static void keep_build(void *context, HarnessBuild build) {
    vector_push(&((Job *)context)->builds, build);
}

static void write_with_model(Job *job) {
    static const atomic_bool never;
    const CampaignOptions *options = &job->options->campaign;
    model_share(job->model, 1);
    Author *author = author_new(&(AuthorOptions){job->model, job->audit, options->out, options->calls, .stop = &never,
                                                 .on_finding = keep_finding, .on_build = keep_build, .context = job},
                                &job->error);
    if (author) author_write(author);
    if (author) try_and_save(job, author_harness(author));
    author_free(author, false);
    FOR_EACH (finding, &job->judged) finding_free(*finding);
    FOR_EACH (build, &job->builds) harness_build_free(build);
    vector_free(&job->judged);
    vector_free(&job->builds);
}

static void write_alone(Job *job) {
    Harness *harness = harness_write(job->audit, (WriteOptions){.calls = job->options->campaign.calls}, &job->error);
    if (harness) try_and_save(job, harness);
    harness_free(harness);
}

static void *write_harness(void *context) {
    Job *job = context;
    log_progress("Fuzzing %s briefly, to learn how its functions are called.", job->audit->name);
    (job->model ? write_with_model : write_alone)(job);
    return NULL;
}

static bool prepare(Job *job, Checklist *checklist, Project *project) {
    if (!choose_subjects(checklist, project, &job->options->campaign, &job->error)) return false;
    if (!(job->audit = choose_audit(checklist, &job->error))) return false;
    job->path = job->options->file ?: usual_path(&job->arena, job->audit);
    return !file_exists(job->path) || FAIL(&job->error, "%s exists already: name a new file with --file", job->path);
}

ExitStatus campaign_write_harness(const HarnessOptions *options) {
    Job job = {options, .status = EXIT_ERROR};
    const CampaignOptions *campaign = &options->campaign;
    job.model = campaign->model.url ? model_open(&campaign->model, &job.error) : NULL;
    Project *project = job.error.text.length ? NULL : configured_project_load(&campaign->request, &job.error);
    Checklist checklist = {.project = project};
    if (project && prepare(&job, &checklist, project) &&
        !thread_run(VM_THREAD_STACK_SIZE, write_harness, &job, &job.error))
        job.status = EXIT_ERROR;
    if (job.status == EXIT_ERROR) format_print_error(campaign->format == FORMAT_JSON, &job.error);
    checklist_free(&checklist);
    if (project) project_free(project);
    model_close(job.model);
    error_free(&job.error);
    arena_free(&job.arena);
    return job.status;
}
