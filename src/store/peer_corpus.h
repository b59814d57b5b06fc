// Brings in the sequences that Echidna, Medusa and Foundry have saved.
#pragma once

#include "search/exchange.h"

// Reads a file, or every file under a folder, telling the formats apart by content. Each call goes to the subject's own
// instance of its contract, from one of the subject's senders; one that fits no target is left out. What was taken and
// what was not goes to the log: nothing here fails a run.
void peer_corpus_import(const char *path, const Subject *subject, Exchange *exchange);
