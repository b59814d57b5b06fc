#include "campaign/cluster/peer_check.h"

#include "base/log.h"
#include "sandbox/rule_check.h"

static bool is_stopped(const Customs *customs) {
    return customs->stop && *customs->stop;
}

static Finding *inspect(Customs *customs, const Held *held, Exchange *exchange) {
    Arena arena = {0};
    ClusterMessage message = replica_open(customs->replica, &arena, held);
    Finding *finding = NULL;
    bool holds = !rule_broken_in(&customs->lab->runner, message.sequence) && !is_stopped(customs);
    if (holds && message.type == MESSAGE_SEQUENCE) {
        exchange_add(exchange, (Shared){.sequence = message.sequence, .origin = customs});
    } else if (holds) {
        if (customs->kinds & 1u << message.finding.kind)
            finding = finding_unless_silenced(lab_reproduce(customs->lab, message.sequence, message.finding.kind,
                                                            message.finding.function, message.finding.pc));
        holds = finding;
    }
    customs->refused += !holds && !is_stopped(customs);
    arena_free(&arena);
    return finding;
}

static bool open_lab(Customs *customs) {
    Error error = {0};
    if (!customs->lab && !customs->is_broken)
        customs->lab = lab_new_stoppable(customs->replica->subjects.items[customs->subject], customs->kinds,
                                         customs->stop, &error);
    error_free(&error);
    customs->is_broken = !customs->lab;
    return customs->lab;
}

Finding *customs_clear(Customs *customs, Exchange *exchange) {
    Finding *finding = NULL;
    for (Held next; !finding && !is_stopped(customs) && replica_next(customs->replica, &customs->cursor, &next);)
        if (!next.is_own && next.subject == customs->subject && next.type != MESSAGE_TALLY && open_lab(customs))
            finding = inspect(customs, &next, exchange);
    return finding;
}

void customs_close(Customs *customs) {
    if (customs->refused)
        log_warning("%zu of the cluster's findings and sequences did not hold when run here, and were left out",
                    customs->refused);
    lab_free(customs->lab);
}
