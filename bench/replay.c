// Times the search's own path on a fixed set of sequences, for replay.py. It also builds against release 0.1.0.
//
//     replay PROJECT CONFIG SOLC CONTRACT SET                     runs the set once, and again for each line of input
//     replay PROJECT CONFIG SOLC CONTRACT SET SEED CALLS COUNT    samples a campaign's sequences into the set
//
// A set has a line for each call, and an empty one after each sequence. Each result is a line of JSON.
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/file.h"
#include "base/log.h"
#include "campaign/choice.h"
#include "search/search.h"

#ifdef RELEASE_0_1
#define PROPERTIES(sandbox) ((sandbox)->properties)

static const Subject *load_subject(CampaignOptions *options, Error *error) {
    Project *project = project_load(&options->request, error);
    const Contract *contract = project ? project_find(project, options->contract, error) : NULL;
    return contract ? subject_new(project, contract, SCOPE_CONTRACT, error) : NULL;
}
#else
#include "config/configured.h"
#include "sandbox/rule_check.h"
#include "search/executor.h"

#define PROPERTIES(sandbox) ((sandbox)->catalog.properties)

static const Subject *load_subject(CampaignOptions *options, Error *error) {
    options->request.contract = options->contract;
    Project *project = configured_project_load(&options->request, error);
    Checklist checklist = {.project = project};
    return project && choose_subjects(&checklist, project, options, error) ? checklist.subjects.items[0] : NULL;
}

typedef struct Sample {
    Sequence sequence;
    Arena arena;
} Sample;

// Cuts a search's calls into sequences. One ends when the search undoes a call that it had kept. It starts with the
// calls that led to its first state, and has all that were tried from there, even those that failed.
typedef struct Recorder {
    Observer observer;
    Runner *runner;

    VECTOR(Call) calls;
    size_t prefix; // of those, the ones that the search did not have to run
    Arena arena;
    size_t depth; // how many calls the runner keeps, unless the search goes back
    Call last;    // of those

    Sample *samples;
    size_t sample_count, sample_limit;
    double weight; // of all sequences so far
    Random random;
    uint64_t call_count, depth_sum;
} Recorder;

// A sequence's chance grows with the calls that the search ran in it, so that prefixes do not take over the set.
static void end_sequence(Recorder *recorder) {
    Sequence sequence = {recorder->calls.items, recorder->calls.count};
    if (!sequence.count) return;
    double weight = (double)(sequence.count - recorder->prefix);
    recorder->weight += weight;
    size_t place = recorder->sample_count;
    if (place < recorder->sample_limit)
        recorder->sample_count++;
    else if (random_unit(&recorder->random) * recorder->weight < weight * (double)place)
        place = random_below(&recorder->random, place);
    if (place < recorder->sample_limit) {
        Sample *sample = &recorder->samples[place];
        arena_free(&sample->arena);
        sample->sequence = sequence_copy(&sample->arena, sequence);
    }
    recorder->calls.count = 0;
    arena_reset(&recorder->arena);
}

static void enter(Observer *observer UNUSED, const Frame *frame UNUSED) {
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    Recorder *recorder = (Recorder *)observer;
    const Call *call = recorder->runner->sandbox->latest->call;
    if (frame->depth || !call) return;
    Sequence before = sequence_before_last(runner_sequence(recorder->runner));
    if (before.count != recorder->depth || (before.count && !call_is_copy(vector_last(&before), &recorder->last))) {
        end_sequence(recorder);
        FOR_EACH (earlier, &before) vector_push(&recorder->calls, call_copy(&recorder->arena, earlier));
        recorder->prefix = before.count;
    }
    vector_push(&recorder->calls, call_copy(&recorder->arena, call));
    bool has_written = state_snapshot(&frame->vm->state) > frame->vm->record.first_change;
    recorder->depth = before.count + (call_waits(call) || (result->status == STATUS_SUCCESS && has_written));
    if (recorder->depth) recorder->last = recorder->runner->calls.items[recorder->depth - 1];
    recorder->call_count++;
    recorder->depth_sum += before.count;
}

// When a call changes nothing, release 0.1.0 takes its delay back, and later versions do not. So such a call hands its
// delay to the next. Returns the sum of the depths at which the calls run.
static uint64_t write_sequence(Text *text, Runner *runner, Sequence sequence, Arena *arena) {
    uint64_t depth_sum = 0;
    Call idle = {0};
    runner_restart(runner, (Sequence){0});
    FOR_EACH (call, &sequence) {
        call->replies = (Replies){0};
        call_inherit_delays(call, &idle);
        call_fit_delays(call, &runner->sandbox->subject->rules);
        if (rule_broken_by(runner, call)) break;
        size_t depth = runner->calls.count;
        idle = (Call){0};
        Outcome outcome = runner_push(runner, call);
        if (call_waits(call) && (outcome.status != STATUS_SUCCESS || !outcome.changed_state)) {
            runner_truncate(runner, depth);
            call_move_surroundings(&idle, call);
            outcome = runner_push(runner, call);
        }
        if (!outcome.changed_state) runner_truncate(runner, depth);
        depth_sum += depth;
        text_printf(text, "%s %s %s %s %" PRIu32 " %" PRIu32 " %s\n", call->function->abi->signature,
                    word_hex(call->target, 1).text, word_hex(call->sender, 1).text, word_hex(call->value, 1).text,
                    call->time_delay, call->block_delay, bytes_to_hex(arena, call->data));
    }
    text_add(text, "\n");
    return depth_sum;
}

static bool record(Search *search, const char *path, size_t count, Error *error) {
    Executor *executor = (Executor *)search; // its first member
    Arena arena = {0};
    Recorder recorder = {.observer = {enter, NULL, leave},
                         .runner = &executor->runner,
                         .samples = ARENA_ARRAY(&arena, Sample, count),
                         .sample_limit = count,
                         .random = random_seeded(executor->options.seed)};
    // On the fast tier, an observer is shown only calls. Measuring coverage takes its place for the rest of a step.
    Vm *vm = search_sandbox(search)->vm;
    do vm->observer = &recorder.observer;
    while (search_step(search));
    vm->observer = NULL;
    if (!recorder.sample_count) return FAIL(error, "the campaign showed no sequence");

    Text text = {0};
    Map seen = {0};
    uint64_t calls = 0, depth_sum = 0;
    for (size_t i = 0; i < recorder.sample_count; i++) {
        Sequence sequence = recorder.samples[i].sequence;
        if (!map_add(&seen, sequence_hash(sequence))) continue;
        depth_sum += write_sequence(&text, recorder.runner, sequence, &arena);
        calls += sequence.count;
    }
    const SearchResults *results = search_results(search);
    printf("{\"campaign_success\": %f, \"campaign_depth\": %f, \"depth\": %f}\n",
           1 - (double)results->reverts / (double)results->calls,
           (double)recorder.depth_sum / (double)recorder.call_count, (double)depth_sum / (double)calls);
    return file_write(path, text_bytes(&text), error);
}
#endif

typedef VECTOR(Sequence) Sequences;

static bool read_call(Call *call, char *line, const Subject *subject, Arena *arena) {
    Word seconds, blocks, *numbers[] = {&call->target, &call->sender, &call->value, &seconds, &blocks};
    call->function = subject_find_function(subject, subject->contract, strsep(&line, " "));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!line || !word_parse(numbers[i], strsep(&line, " "))) return false;
    call->time_delay = (uint32_t)word_clamp(seconds);
    call->block_delay = (uint32_t)word_clamp(blocks);
    return call->function && line && bytes_from_hex(arena, &call->data, line);
}

static bool read_set(Sequences *set, const char *path, const Subject *subject, Arena *arena, Error *error) {
    Bytes contents;
    if (!file_read(arena, &contents, path, error)) return false;
    VECTOR(Call) calls = {0};
    size_t number = 0;
    for (char *rest = (char *)contents.data; rest && !error->text.length;) {
        char *line = strsep(&rest, "\n");
        number++;
        if (*line) {
            vector_push(&calls, (Call){0});
            if (!read_call(vector_last(&calls), line, subject, arena))
                error_format(error, "%s:%zu: this is no call of %s", path, number, subject->name);
        } else if (calls.count) {
            vector_push(set, (Sequence){arena_copy(arena, calls.items, calls.count * sizeof(Call)), calls.count});
            calls.count = 0;
        }
    }
    vector_free(&calls);
    return !error->text.length;
}

// The seconds are the processor's. Each function has its calls and its successes, in all passes so far.
static void run_pass(Search *search, const Sequences *set) {
    clock_t began = clock();
    FOR_EACH (sequence, set) search_offer(search, *sequence, METHOD_NONE);
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;

    const SearchResults *results = search_results(search);
    const Sandbox *sandbox = search_sandbox(search);
    printf("{\"seconds\": %f, \"sequences\": %zu, \"corpus\": %zu, ", seconds, set->count, results->corpus_size);
    printf("\"code\": %zu, \"properties\": %zu, \"functions\": {", sandbox->subject->contract->creation.size,
           PROPERTIES(sandbox).count);
    const char *comma = "";
    FOR_EACH (function, &sandbox->subject->functions) {
        const Tally *tally = &results->tallies[function->id];
        if (!tally->calls) continue;
        printf("%s\"%s\": [%" PRIu64 ", %" PRIu64 "]", comma, function->abi->signature, tally->calls,
               tally->calls - tally->reverts);
        comma = ", ";
    }
    printf("}}\n");
    fflush(stdout);
}

static bool replay(Search *search, const char *path, Error *error) {
    Sequences set = {0};
    Arena arena = {0};
    bool is_read = read_set(&set, path, search_sandbox(search)->subject, &arena, error);
    for (int character = '\n'; is_read && character != EOF; character = getchar())
        if (character == '\n') run_pass(search, &set);
    vector_free(&set);
    return is_read;
}

static void print_finding(void *context UNUSED, Finding *finding) {
    printf("{\"finding\": \"%s\"}\n", finding->function->abi->signature);
    finding_free(finding);
}

int main(int argc, char **argv) {
    bool records = argc == 9;
    if (argc != 6 && !records) return 2;
    Error error = {0};
    atomic_bool stop = false;
    CampaignOptions campaign = {.request = {.target = argv[1], .config = argv[2], .solc = argv[3]},
                                .contract = argv[4]};
    const Subject *subject = load_subject(&campaign, &error);
    SearchOptions options = {.seed = records ? strtoull(argv[6], NULL, 10) : 1,
                             .call_limit = records ? strtoull(argv[7], NULL, 10) : UINT64_MAX,
                             .stop = &stop,
                             .disabled = OFF_BY_DEFAULT,
                             .on_finding = print_finding};
    if (subject) options.kinds = choose_kinds(subject, &campaign);
    Search *search = subject ? search_new(subject, &options, &error) : NULL;
    if (search && search_start(search, &error)) {
#ifndef RELEASE_0_1
        if (records && record(search, argv[5], strtoull(argv[8], NULL, 10), &error)) return 0;
#endif
        if (!records && replay(search, argv[5], &error)) return 0;
    }
    log_error("%s", error_message(&error));
    return 2;
}
