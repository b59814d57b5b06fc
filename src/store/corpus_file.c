#include "store/corpus_file.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "sandbox/setup/genesis.h"
#include "store/abbreviation.h"
#include "store/call_json.h"
#include "store/migrate.h"
#include "store/refit.h"
#include "store/stored.h"

enum { CORPUS_FORMAT = 2, LEAST_NAMED = 3 }; // fewer deployments stand in each sequence

typedef struct Loading {
    CorpusFile *file;
    const Subject *subject;
    Exchange *exchange;
    const char *out;
    json_t *openings;             // each list of deployments so far, by its name
    Subject former;               // with the actors of format 1
    Runner runner, former_runner; // each gets its sandbox for the first line that needs it
    Error *error;
    bool is_loaded;
} Loading;

static void add_line(Text *text, Bytes line) {
    text_append(text, line.data, line.size);
    text_add(text, "\n");
}

static bool is_ready(Runner *runner, const Subject *subject, Error *error) {
    if (!runner->sandbox) runner->sandbox = sandbox_new(subject, error);
    return runner->sandbox;
}

// Gives the name of the line's deployments, or null if it is no such line.
static const char *take_opening(Loading *loading, json_t *line) {
    const char *name = json_string_at(line, "name");
    json_t *deployments = json_object_get(line, "deployments");
    if (!name || !json_is_array(deployments)) return NULL;
    json_object_set(loading->openings, name, deployments);
    return name;
}

// A new reference. It is no list if the line is damaged, or if the one that it refers to was.
static json_t *calls_of(const Loading *loading, json_t *line) {
    const char *name = json_string_at(line, "after");
    if (!name) return json_incref(line);
    json_t *calls = json_copy(json_object_get(loading->openings, name));
    json_t *rest = json_object_get(line, "calls");
    if (calls_expand(rest) && json_array_extend(calls, rest) == 0) return calls;
    json_decref(calls);
    return NULL;
}

static Fit load_sequence(Loading *loading, json_t *line) {
    Arena arena = {0};
    Error reason = {0};
    Sequence sequence;

    json_t *calls = calls_of(loading, line);
    migrate_json(calls);
    Fit fit = sequence_from_json(&arena, &sequence, loading->subject, calls, &reason);
    bool is_old = fit < FIT_UNRESOLVED && migrate_is_needed(loading->subject, sequence);
    const Subject *subject = is_old ? &loading->former : loading->subject;
    Runner *runner = is_old ? &loading->former_runner : &loading->runner;
    if ((fit == FIT_OUTDATED || fit == FIT_UNDEPLOYABLE) && subject->deployed.count &&
        is_ready(runner, subject, &reason) && refit_line(&arena, runner, &sequence))
        fit = FIT_WHOLE;
    if (is_old && fit == FIT_WHOLE &&
        !(is_ready(runner, subject, &reason) && is_ready(&loading->runner, loading->subject, &reason) &&
          refit_actors(&arena, runner, &loading->runner, &sequence)))
        fit = FIT_OUTDATED;
    if (fit == FIT_WHOLE) exchange_add(loading->exchange, (Shared){.sequence = sequence, .origin = loading->file});
    json_decref(calls);
    error_free(&reason);
    arena_free(&arena);
    return fit;
}

static bool set_aside(CorpusFile *file, const Text *damaged, size_t count, Error *error) {
    uint64_t hash = hash_bytes(damaged->data, damaged->length);
    const char *path = arena_printf(&file->arena, "%s.damaged-%08x", file->path, (unsigned)hash);
    log_warning("%zu damaged line%s of %s set aside in %s", count, plural(count), file->path, path);
    return file_write(path, text_bytes(damaged), error) && file_write(file->path, text_bytes(&file->lines), error);
}

// True if the line is a header. One of a format that is too new is an error.
static bool read_header(const char *path, Bytes line, bool *is_readable, Error *error) {
    json_t *header = json_loadb((const char *)line.data, line.size, 0, NULL);
    bool is_header = json_object_get(header, "format");
    *is_readable = !is_header || json_check_format(header, CORPUS_FORMAT, path, error);
    json_decref(header);
    return is_header;
}

// Only the file's own lines are kept in it. Another's are left where they are.
static bool load_lines(Loading *loading, const char *path, size_t *counts) {
    CorpusFile *file = loading->file;
    Arena arena = {0};
    Bytes rest = {0};
    bool is_readable = !file_exists(path) || file_read(&arena, &rest, path, loading->error);
    Bytes all = rest;
    if (rest.size && !read_header(path, bytes_take_line(&rest), &is_readable, loading->error)) rest = all;
    Text damaged = {0};
    while (is_readable && rest.size) {
        Bytes line = bytes_take_line(&rest);
        if (line.size <= 1) continue;
        json_t *parsed = json_loadb((const char *)line.data, line.size, 0, NULL);
        const char *opening = take_opening(loading, parsed);
        Fit fit = opening ? FIT_WHOLE : load_sequence(loading, parsed);
        counts[fit] += !opening;
        if (path == file->path) add_line(fit == FIT_DAMAGED ? &damaged : &file->lines, line);
        if (path == file->path && opening) map_add(&file->openings, hash_string(opening));
        json_decref(parsed);
    }
    bool is_loaded = is_readable && (!damaged.length || set_aside(file, &damaged, counts[FIT_DAMAGED], loading->error));
    text_free(&damaged);
    arena_free(&arena);
    return is_loaded;
}

static const char *path_for(Arena *arena, const char *out, const char *name) {
    return arena_printf(arena, "%s/corpus/%s.jsonl", out, stored_name(arena, name));
}

// A whole project's first audit starts from what its contracts have gathered by themselves.
static void *load_all(void *context) {
    Loading *loading = context;
    CorpusFile *file = loading->file;
    size_t counts[FIT_DAMAGED + 1] = {0};
    loading->openings = json_object();
    bool inherits = loading->subject->scope == SCOPE_PROJECT && !file_exists(file->path);
    loading->is_loaded = load_lines(loading, file->path, counts);
    file->cursor = loading->exchange->count;
    FOR_EACH (contract, &loading->subject->audited)
        if (inherits && loading->is_loaded)
            loading->is_loaded = load_lines(loading, path_for(&file->arena, loading->out, (*contract)->name), counts);
    if (counts[FIT_WHOLE])
        log_progress("Resuming from %zu stored sequence%s.", counts[FIT_WHOLE], plural(counts[FIT_WHOLE]));
    size_t unfit = counts[FIT_OUTDATED] + counts[FIT_UNDEPLOYABLE] + counts[FIT_UNRESOLVED];
    if (unfit) log_progress("%zu stored sequences do not fit today's code.", unfit);
    json_decref(loading->openings);
    runner_free(&loading->runner);
    sandbox_free(loading->runner.sandbox);
    runner_free(&loading->former_runner);
    sandbox_free(loading->former_runner.sandbox);
    return NULL;
}

bool corpus_file_load(CorpusFile *file, const char *out, const Subject *subject, Exchange *exchange, Error *error) {
    file->subject = subject;
    file->path = path_for(&file->arena, out, subject->name);
    text_printf(&file->lines, "{\"format\": %d}\n", CORPUS_FORMAT);
    Loading loading = {file, subject, exchange, out, .former = *subject, .error = error};
    subject_set_actors(&loading.former, FORMAT_1_ACTORS);
    return thread_run(VM_THREAD_STACK_SIZE, load_all, &loading, error) && loading.is_loaded;
}

static int add_dumped(const char *buffer, size_t size, void *text) {
    text_append(text, buffer, size);
    return 0;
}

// Takes over the value.
static void add_json(CorpusFile *file, json_t *line) {
    json_dump_callback(line, add_dumped, &file->lines, JSON_COMPACT);
    text_add(&file->lines, "\n");
    json_decref(line);
}

// The name is a hash of the text, since a function's number may mean another in the next run.
static const char *name_opening(CorpusFile *file, Sequence deployments) {
    MapValue *known = map_at(&file->names, sequence_hash(deployments));
    if (known->pointer) return known->pointer;
    json_t *calls = sequence_to_json(file->subject, deployments);
    char *text = json_dumps(calls, JSON_COMPACT);
    char *name = known->pointer = arena_printf(&file->arena, "%016" PRIx64, hash_string(text));
    if (map_add(&file->openings, hash_string(name)))
        add_json(file, json_pack("{ss sO}", "name", name, "deployments", calls));
    free(text);
    json_decref(calls);
    return name;
}

static void add_sequence(CorpusFile *file, Sequence sequence) {
    size_t count = file->subject->deployed.count < LEAST_NAMED ? 0 : file->subject->deployed.count;
    const char *name = count ? name_opening(file, (Sequence){sequence.items, count}) : NULL;
    json_t *calls = sequence_to_json(file->subject, (Sequence){sequence.items + count, sequence.count - count});
    if (name) calls_abbreviate(calls);
    add_json(file, name ? json_pack("{ss so}", "after", name, "calls", calls) : calls);
}

bool corpus_file_save(CorpusFile *file, Exchange *exchange, Error *error) {
    size_t length = file->lines.length;
    Arena arena = {0};
    for (Shared shared; exchange_next(exchange, &arena, &file->cursor, &shared); arena_free(&arena))
        add_sequence(file, shared.sequence);
    if (file->lines.length == length) return true;
    if (!(file->is_written ? file_extend : file_write)(file->path, text_bytes(&file->lines), error)) return false;
    file->is_written = true;
    text_free(&file->lines);
    return true;
}

void corpus_file_free(CorpusFile *file) {
    text_free(&file->lines);
    map_free(&file->openings);
    map_free(&file->names);
    arena_free(&file->arena);
}
