// A member's copy of its cluster's stream: a set of well-formed messages that only grows. Any thread may use it.
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "base/vector.h"
#include "campaign/cluster/message.h"

typedef struct Held {
    Bytes bytes; // last as long as the replica
    MessageType type;
    size_t subject;
    bool is_own; // this run said it first
} Held;

typedef struct Replica {
    Subjects subjects;
    pthread_mutex_t lock;
    VECTOR(Held) list;
    Map hashes;
    unsigned warnings; // that were given, since each sort is given once
    Arena arena;
} Replica;

void replica_init(Replica *replica, Subjects subjects);
void replica_free(Replica *replica);

// Each adds a message, unless an equal one is there. A damaged, newer or oversized one only gets a warning.
void replica_add_own(Replica *replica, const ClusterMessage *message);
void replica_add_foreign(Replica *replica, Bytes bytes);

// Gives the one at `*cursor` and moves that on. False if there is none yet.
bool replica_next(Replica *replica, size_t *cursor, Held *held);

// The message that one holds.
ClusterMessage replica_open(const Replica *replica, Arena *arena, const Held *held);

// A file has a head, and then a message on each line. One with a head for other code adds nothing.
MUST_USE bool replica_save(Replica *replica, const char *path, uint64_t code, Error *error);
MUST_USE bool replica_load(Replica *replica, const char *path, uint64_t code, Error *error);
