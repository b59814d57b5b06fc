// The little that a loaded project still learns: documents read on demand, and what was said of them. Any thread may
// use it.
#pragma once

#include "base/json.h"

typedef struct Memo Memo;
typedef json_t *DocumentReader(const char *path, Error *error);

Memo *memo_new(void);
void memo_free(Memo *memo);

// The file's document, read once and kept as long as the memo.
MUST_USE const json_t *memo_document(Memo *memo, const char *path, DocumentReader *read, Error *error);

// The same for a document that is worked out. Its name is not a path.
typedef json_t *DocumentMaker(const void *context, Error *error);
MUST_USE const json_t *memo_make(Memo *memo, const char *name, DocumentMaker *make, const void *context, Error *error);

// Logs a warning unless it was logged before. The line may hold users' text.
void memo_warn(Memo *memo, const char *line);
