#include "campaign/cluster/merge.h"

#include "base/log.h"
#include "base/thread.h"
#include "campaign/choice.h"
#include "campaign/cluster/peer_check.h"
#include "campaign/regression.h"
#include "campaign/tested.h"
#include "report/terminal.h"
#include "store/corpus_file.h"
#include "store/finding_file.h"

typedef struct Merge {
    Report *report;
    Attempt attempt;
    PeerCheck peer_check;
    Exchange exchange;
    bool is_saved, is_tested;
    Error error, why_untested;
    Arena arena;
} Merge;

typedef VECTOR(ClusterMessage) Tallies;

static void keep_if_latest(Tallies *tallies, ClusterMessage message) {
    FOR_EACH (known, tallies) {
        if (known->tally.member != message.tally.member) continue;
        if (message.tally.milliseconds >= known->tally.milliseconds) *known = message;
        return;
    }
    vector_push(tallies, message);
}

static Tallies collect_tallies(Merge *merge) {
    Replica *replica = merge->peer_check.replica;
    Tallies tallies = {0};
    size_t cursor = 0;
    for (Held held; replica_next(replica, &cursor, &held);)
        if (held.type == MESSAGE_TALLY && held.subject == merge->peer_check.subject)
            keep_if_latest(&tallies, replica_open(replica, &merge->arena, &held));
    return tallies;
}

// The counts are the members'. The reasons for failing are the replay's, in its proportions.
static Tally merge_tally(Arena *arena, const Tally *replayed, const Tallies *members, size_t id) {
    Tally tally = {
        .is_target = replayed->is_target, .is_check = replayed->is_check, .is_reached = replayed->is_reached};
    FOR_EACH (member, members) tally_add(&tally, &member->tally.counts[id], arena);
    if (!tally.reverts) return tally;
    Reason unknown = {.text = "a reason that the replay did not show"};
    Tally sample = replayed->reasons.count ? *replayed : (Tally){.reverts = 1, .reasons = {&unknown, 1}};
    tally.reasons = sample.reasons;
    tally.reasons.items = ARENA_COPY_ITEMS(arena, sample.reasons);
    FOR_EACH (reason, &tally.reasons)
        reason->count = (uint64_t)((double)reason->count / (double)sample.reverts * (double)tally.reverts);
    return tally;
}

static bool add_counts(Merge *merge, const SearchResults *replay, Error *error) {
    const Subject *subject = merge->attempt.subject;
    Tallies members = collect_tallies(merge);
    SearchResults sum = {.tallies = ARENA_ARRAY(&merge->arena, Tally, subject->functions.count),
                         .optima = replay->optima};
    for (size_t id = 0; id < subject->functions.count; id++) {
        sum.tallies[id] = merge_tally(&merge->arena, &replay->tallies[id], &members, id);
        sum.calls += sum.tallies[id].calls;
        sum.reverts += sum.tallies[id].reverts;
    }
    FOR_EACH (member, &members)
        merge->attempt.seconds = MAX(merge->attempt.seconds, (double)member->tally.milliseconds / 1000);
    statistics_add_results(&merge->report->statistics, subject, &sum);
    statistics_add_tallies(&merge->report->statistics, subject, sum.tallies);
    log_progress("Merged %s sequences of %s, from %zu member%s.", count_text(merge->exchange.list.count).text,
                 subject->name, members.count, plural(members.count));
    vector_free(&members);
    Testing testing = {&merge->attempt,
                       {.items = &replay, .count = 1},
                       sum.tallies,
                       "no member has reached it",
                       &merge->report->findings};
    return tested_account(&merge->report->checklist, &testing, error);
}

static void add_finding(void *context, Finding *finding) {
    Merge *merge = context;
    finding->seconds = merge->report->statistics.seconds;
    ReportedFinding *reported = findings_add(&merge->report->findings, finding);
    if (reported) merge->is_saved &= finding_file_save(&merge->report->findings, reported, &merge->error);
}

// A search that takes no step of its own measures the coverage.
static void replay_corpus(Merge *merge) {
    const atomic_bool never = false;
    SearchOptions options = {.call_limit = UINT64_MAX,
                             .stop = &never,
                             .kinds = merge->attempt.kinds,
                             .disabled = OFF_BY_DEFAULT,
                             .on_finding = add_finding,
                             .context = merge};
    Search *search = search_new(merge->attempt.subject, &options, &merge->why_untested);
    if (!search) return;
    // Starting shows which deployments never succeed. If it finds no way to deploy at all, a member may have.
    bool has_started = search_start(search, &merge->why_untested);
    Arena arena = {0};
    size_t cursor = 0;
    for (Shared shared; exchange_next(&merge->exchange, &arena, &cursor, &shared); arena_free(&arena))
        search_offer(search, shared.sequence, METHOD_NONE);
    if (has_started || search_start(search, &merge->why_untested)) {
        const SearchResults *results = search_results(search);
        coverage_merge(&merge->report->statistics.coverage, &results->coverage);
        merge->is_tested = add_counts(merge, results, &merge->why_untested);
    }
    search_free(search);
}

static void *replay_all(void *context) {
    Merge *merge = context;
    for (Finding *finding; (finding = peer_check_clear(&merge->peer_check, &merge->exchange));)
        add_finding(merge, finding);
    peer_check_close(&merge->peer_check);
    replay_corpus(merge);
    return NULL;
}

static Attempt merge_subject(Report *report, Cluster *cluster, size_t index, Kinds kinds) {
    const Subject *subject = report->checklist.subjects.items[index];
    Merge merge = {.report = report,
                   .attempt = {.subject = subject, .kinds = kinds},
                   .peer_check = {.replica = &cluster->replica, .subject = index, .kinds = kinds},
                   .is_saved = true};
    CorpusFile corpus = {0};
    exchange_init(&merge.exchange);
    regression_seed(&report->findings, subject, &merge.exchange);
    bool is_merged = corpus_file_load(&corpus, report->findings.out, subject, &merge.exchange, &merge.error) &&
                     thread_run(VM_THREAD_STACK_SIZE, replay_all, &merge, &merge.error) &&
                     corpus_file_save(&corpus, &merge.exchange, &merge.error) && merge.is_saved;
    if (!is_merged || !merge.is_tested)
        merge.attempt.failure =
            arena_string(&report->checklist.arena, error_message(is_merged ? &merge.why_untested : &merge.error));
    corpus_file_free(&corpus);
    exchange_free(&merge.exchange);
    error_free(&merge.error);
    error_free(&merge.why_untested);
    arena_free(&merge.arena);
    return merge.attempt;
}

void merge_subjects(Report *report, Cluster *cluster, const CampaignOptions *options) {
    for (size_t i = 0; i < report->checklist.subjects.count; i++) {
        Attempt attempt = merge_subject(report, cluster, i, choose_kinds(report->checklist.subjects.items[i], options));
        vector_push(&report->checklist.attempts, attempt);
        report->statistics.seconds += attempt.seconds;
        statistics_add_moment(&report->statistics, report->statistics.seconds);
    }
}
