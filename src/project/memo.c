#include "project/memo.h"

#include <pthread.h>

#include "base/log.h"
#include "base/map.h"
#include "base/memory.h"

struct Memo {
    pthread_mutex_t lock;
    pthread_cond_t made;
    json_t *documents; // by name; null for one that is being made
    Map said;
};

Memo *memo_new(void) {
    Memo *memo = NEW(Memo);
    pthread_mutex_init(&memo->lock, NULL);
    pthread_cond_init(&memo->made, NULL);
    memo->documents = memory_checked(json_object());
    return memo;
}

void memo_free(Memo *memo) {
    pthread_mutex_destroy(&memo->lock);
    pthread_cond_destroy(&memo->made);
    json_decref(memo->documents);
    map_free(&memo->said);
    free(memo);
}

const json_t *memo_make(Memo *memo, const char *name, DocumentMaker *make, const void *context, Error *error) {
    pthread_mutex_lock(&memo->lock);
    json_t *document;
    while (json_is_null(document = json_object_get(memo->documents, name))) pthread_cond_wait(&memo->made, &memo->lock);
    if (!document) {
        json_object_set_new_nocheck(memo->documents, name, json_null());
        pthread_mutex_unlock(&memo->lock);
        document = make(context, error);
        pthread_mutex_lock(&memo->lock);
        if (document && !json_is_null(document))
            json_object_set_new_nocheck(memo->documents, name, document);
        else
            json_object_del(memo->documents, name);
        pthread_cond_broadcast(&memo->made);
    }
    pthread_mutex_unlock(&memo->lock);
    return document;
}

typedef struct Reading {
    DocumentReader *read;
    const char *path;
} Reading;

static json_t *read_document(const void *context, Error *error) {
    const Reading *reading = context;
    return reading->read(reading->path, error);
}

const json_t *memo_document(Memo *memo, const char *path, DocumentReader *read, Error *error) {
    return memo_make(memo, path, read_document, &(Reading){read, path}, error);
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
