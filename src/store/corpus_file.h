// A subject's corpus between runs: corpus/CONTRACT.jsonl, a header line and then a sequence on each line. Where
// there are many deployments, they are written once, on a line of their own, and later lines refer to that by name.
// A line that today's code has no use for is kept, since tomorrow's may.
#pragma once

#include "search/exchange.h"

typedef struct CorpusFile {
    const Subject *subject;
    const char *path;
    Text lines;      // that this run has not written yet
    bool is_written; // once, by this run
    size_t cursor;   // in the exchange: what comes before it is in the file or in `lines`
    Map openings;    // the names of the deployments that are there too
    Map names;       // of those that this run has met, by their hash
    Arena arena;
} CorpusFile;

// Adds the stored sequences that fit to the exchange. A damaged line is moved to a file of its own, with a warning.
MUST_USE bool corpus_file_load(CorpusFile *file, const char *out, const Subject *subject, Exchange *exchange,
                               Error *error);

// Writes the file again, atomically, if others have added to the exchange.
MUST_USE bool corpus_file_save(CorpusFile *file, Exchange *exchange, Error *error);

void corpus_file_free(CorpusFile *file);
