#include "blocked/examiner.h"

#include "sandbox/rule_check.h"
#include "sandbox/transact.h"
#include "subject/gap.h"

enum { RUN_TOIL = 1 << 16, SHORTENING_WORK = 1500 };

static uint64_t work_of(const Examiner *examiner) {
    const Vm *vm = examiner->sandbox->vm;
    return vm->transaction_count + vm->governor.toil;
}

void examiner_allow(Examiner *examiner, uint64_t work) {
    examiner->work_limit = work_of(examiner) + work * examiner->effort;
}

bool examiner_has_work(const Examiner *examiner) {
    return work_of(examiner) < examiner->work_limit;
}

bool witness_prepare(Examiner *examiner, Witness witness) {
    Runner *runner = &examiner->runner;
    Governor *governor = &examiner->sandbox->vm->governor;
    governor->toil_limit = governor->toil + RUN_TOIL;
    Sequence before = witness.check ? witness.sequence : sequence_before_last(witness.sequence);
    for (size_t i = runner_seek(runner, before); i < witness.sequence.count; i++) {
        if (rule_broken_by(runner, &witness.sequence.items[i])) return false;
        if (i < before.count && runner_push(runner, &before.items[i]).status == STATUS_INTERRUPTED) {
            runner_truncate(runner, i);
            return false;
        }
    }
    return true;
}

Outcome witness_finish(Examiner *examiner, Witness witness) {
    Vm *vm = examiner->sandbox->vm;
    feedback_clear(&vm->feedback);
    vm->feedback.logging = !vm->observer;
    Outcome outcome;
    if (witness.check) {
        Result result = sandbox_check(examiner->sandbox, witness.check->address, witness.check->function->abi->prefix);
        outcome = (Outcome){result.status, .output = result.output};
    } else {
        outcome = runner_push(&examiner->runner, vector_last(&witness.sequence));
    }
    vm->feedback.logging = false;
    return outcome;
}

bool witness_observe(Examiner *examiner, Witness witness, Observer *observer) {
    if (!witness_prepare(examiner, witness)) return false;
    Vm *vm = examiner->sandbox->vm;
    vm->observer = observer;
    vm->stepping = true;
    witness_finish(examiner, witness);
    vm->observer = NULL;
    vm->stepping = false;
    return true;
}

static bool takes(Examiner *examiner, Witness *best, Sequence variant, StillShows *shows, void *context) {
    Witness other = {variant, best->check};
    if (!witness_prepare(examiner, other)) return false;
    Outcome outcome = witness_finish(examiner, other);
    if (!shows(examiner, &outcome, context)) return false;
    *best = other;
    return true;
}

// First calls go, and then waits.
Witness witness_shorten(Examiner *examiner, Witness witness, StillShows *shows, void *context) {
    size_t fixed = examiner->sandbox->subject->deployed.count;
    uint64_t limit = work_of(examiner) + (uint64_t)SHORTENING_WORK * examiner->effort;
    if (witness.sequence.count <= fixed) return witness;
    for (Gap gap = gap_before(witness.sequence.count - 1, SIZE_MAX, fixed);
         gap_is_open(gap) && work_of(examiner) < limit;) {
        Call *room = ARENA_ARRAY(&examiner->scratch, Call, witness.sequence.count - (gap.end - gap.start));
        Sequence shorter =
            sequence_without(room, witness.sequence, gap.start, gap.end, &examiner->sandbox->subject->rules);
        gap = gap_next(gap, takes(examiner, &witness, shorter, shows, context));
    }
    for (size_t i = witness.sequence.count; i-- > fixed && work_of(examiner) < limit;) {
        if (!call_waits(&witness.sequence.items[i])) continue;
        Sequence hurried = sequence_join(&examiner->scratch, witness.sequence, (Sequence){0});
        hurried.items[i].time_delay = hurried.items[i].block_delay = 0;
        takes(examiner, &witness, hurried, shows, context);
    }
    return witness;
}
