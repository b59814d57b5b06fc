#include "campaign/cluster/peer_check.h"

#include "base/log.h"
#include "sandbox/rule_check.h"

static bool is_stopped(const PeerCheck *peer_check) {
    return peer_check->stop && *peer_check->stop;
}

static Finding *inspect(PeerCheck *peer_check, const Held *held, Exchange *exchange) {
    Arena arena = {0};
    ClusterMessage message = replica_open(peer_check->replica, &arena, held);
    Finding *finding = NULL;
    bool holds = !rule_broken_in(&peer_check->replayer->runner, message.sequence) && !is_stopped(peer_check);
    if (holds && message.type == MESSAGE_SEQUENCE) {
        exchange_add(exchange, (Shared){.sequence = message.sequence, .origin = peer_check});
    } else if (holds) {
        if (peer_check->kinds.has[message.finding.kind])
            finding =
                finding_unless_silenced(replayer_reproduce(peer_check->replayer, message.sequence, message.finding.kind,
                                                           message.finding.function, message.finding.pc));
        holds = finding;
    }
    peer_check->refused += !holds && !is_stopped(peer_check);
    arena_free(&arena);
    return finding;
}

static bool open_replayer(PeerCheck *peer_check) {
    Error error = {0};
    if (!peer_check->replayer && !peer_check->is_broken)
        peer_check->replayer = replayer_new_stoppable(peer_check->replica->subjects.items[peer_check->subject],
                                                      peer_check->kinds, peer_check->stop, &error);
    error_free(&error);
    peer_check->is_broken = !peer_check->replayer;
    return peer_check->replayer;
}

Finding *peer_check_clear(PeerCheck *peer_check, Exchange *exchange) {
    Finding *finding = NULL;
    for (Held next;
         !finding && !is_stopped(peer_check) && replica_next(peer_check->replica, &peer_check->cursor, &next);)
        if (!next.is_own && next.subject == peer_check->subject && next.type != MESSAGE_TALLY &&
            open_replayer(peer_check))
            finding = inspect(peer_check, &next, exchange);
    return finding;
}

void peer_check_close(PeerCheck *peer_check) {
    if (peer_check->refused)
        log_warning("%zu of the cluster's findings and sequences did not hold when run here, and were left out",
                    peer_check->refused);
    replayer_free(peer_check->replayer);
}
