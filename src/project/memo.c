#include "project/memo.h"

#include <pthread.h>

#include "base/log.h"
#include "base/map.h"
#include "base/memory.h"

struct Memo {
    pthread_mutex_t lock;
    json_t *documents; // by path
    Map said;
};

Memo *memo_new(void) {
    Memo *memo = NEW(Memo);
    pthread_mutex_init(&memo->lock, NULL);
    memo->documents = memory_checked(json_object());
    return memo;
}

void memo_free(Memo *memo) {
    pthread_mutex_destroy(&memo->lock);
    json_decref(memo->documents);
    map_free(&memo->said);
    free(memo);
}

const json_t *memo_document(Memo *memo, const char *path, DocumentReader *read, Error *error) {
    pthread_mutex_lock(&memo->lock);
    json_t *document = json_object_get(memo->documents, path);
    if (!document && (document = read(path, error))) json_object_set_new_nocheck(memo->documents, path, document);
    pthread_mutex_unlock(&memo->lock);
    return document;
}

void memo_warn(Memo *memo, const char *line) {
    pthread_mutex_lock(&memo->lock);
    bool is_new = map_add(&memo->said, hash_string(line));
    pthread_mutex_unlock(&memo->lock);
    if (!is_new) return;
    Text text = {0};
    text_add_printable(&text, line);
    log_warning("%s", text_string(&text));
    text_free(&text);
}
