#include "campaign/cluster/customs.h"

#include "base/log.h"

static bool is_stopped(const Customs *customs) {
    return customs->stop && *customs->stop;
}

static bool is_offered(Sandbox *sandbox, const Call *call) {
    const Account *target = sandbox_account(sandbox, call->target);
    if (target->native) return false;
    // The search may have dropped the call that created it.
    if (!target->code->bytes.size) return true;
    FOR_EACH (offered, &sandbox->targets)
        if (offered->function == call->function) return true;
    return false;
}

static bool is_instance(const Sandbox *sandbox, Address address) {
    FOR_EACH (instance, &sandbox->instances)
        if (instance->contract && word_equal(instance->address, address)) return true;
    return false;
}

static bool names_its_function(const Call *call) {
    Bytes prefix = call->function->abi->prefix;
    FOR_EACH (reply, &call->replies)
        if (reply->reentry && !names_its_function(reply->reentry)) return false;
    return bytes_equal((Bytes){call->data.data, MIN(call->data.size, prefix.size)}, prefix);
}

// The sandbox runs any call, and with the powers that the search denies itself, sound code could be made to fail.
static bool is_fair(Sandbox *sandbox, const Call *call) {
    const Subject *subject = sandbox->subject;
    if (!names_its_function(call)) return false;
    if (function_is_constructor(call->function) && !word_is_zero(call->target)) return false;
    if (!subject->is_suite) return !is_instance(sandbox, call->sender);
    if (call->relayed || !word_is_zero(call->forced_ether)) return false;
    if (call->function->opens || call->function == sandbox->closing.function) return true;
    return is_offered(sandbox, call) && (sandbox->takes_any_sender || sandbox_has_sender(sandbox, call->sender));
}

static bool plays_fair(Customs *customs, Sequence sequence) {
    Runner *runner = &customs->lab->runner;
    runner_restart(runner, (Sequence){0});
    FOR_EACH (call, &sequence) {
        if (is_stopped(customs) || !is_fair(runner->sandbox, call)) return false;
        runner_push(runner, call);
    }
    return true;
}

static Finding *inspect(Customs *customs, const Held *held, Exchange *exchange) {
    Arena arena = {0};
    ClusterMessage message = replica_open(customs->replica, &arena, held);
    Finding *finding = NULL;
    bool holds = plays_fair(customs, message.sequence);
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
