// The input as each thing that assay stores: a line of a corpus, a finding, a baseline, and a chain's block and state.
#include "chain/fact.h"
#include "store/abbreviation.h"
#include "store/baseline_file.h"
#include "store/call_json.h"
#include "store/migrate.h"
#include "store/refit.h"
#include "target.h"

static void check_sequence(Arena *arena, const json_t *calls, Error *error) {
    const Subject *subject = fuzz_runner()->sandbox->subject;
    Sequence sequence, again;
    if (sequence_from_json(arena, &sequence, subject, calls, error) != FIT_WHOLE) return;
    json_t *stored = sequence_to_json(subject, sequence);
    EXPECT(sequence_from_json(arena, &again, subject, stored, error) == FIT_WHOLE);
    json_t *stored_again = sequence_to_json(subject, again);
    EXPECT(json_equal(stored, stored_again));
    calls_abbreviate(stored_again);
    EXPECT(calls_expand(stored_again) && json_equal(stored, stored_again));
    json_decref(stored);
    json_decref(stored_again);
    fuzz_run(arena, sequence);
}

static void check_finding(Arena *arena, const char *path, Error *error) {
    FindingFile file = {0};
    Sequence sequence;
    const Function *entry;
    if (finding_file_read(&file, path, error) && refit(&file, fuzz_runner(), &sequence, &entry, error) == REFIT_RUNS)
        fuzz_run(arena, sequence);
    finding_file_free(&file);
}

static void check_fact(Arena *arena, Bytes line) {
    ChainFact fact, again;
    if (!fact_parse(arena, &fact, line)) return;
    Text text = {0};
    fact_print(&text, &fact);
    EXPECT(fact_parse(arena, &again, text_bytes(&text)) && locus_equal(&fact.locus, &again.locus) &&
           word_equal(fact.value, again.value) && bytes_equal(fact.code, again.code));
    text_free(&text);
}

void fuzz_one(Arena *arena, Bytes input, Error *error) {
    json_t *document = fuzz_json(input);
    ChainHeader header;
    if (header_read(&header, document)) json_decref(header_to_json(&header));
    migrate_json(document);
    if (calls_expand(document)) check_sequence(arena, document, error);
    json_decref(document);
    check_fact(arena, input);
    const char *path = fuzz_file(input);
    check_finding(arena, path, error);
    json_decref(baseline_read(path, error));
}
