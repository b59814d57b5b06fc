// Why functions fail: an example of each reason is run again, to see where its failure begins.
#include "blocked/examiner.h"
#include "blocked/operands.h"
#include "sandbox/print/call_trace.h"
#include "sandbox/print/names.h"

enum { WORK = 300000, SHOWN_REASONS = 3 };

static Witness example_of(const Examiner *examiner, const Function *function, const Reason *reason) {
    Witness witness = {0};
    FOR_EACH (search, examiner->ended)
        if (!witness.sequence.count)
            witness.sequence = tally_example(&search_results(*search)->examples, function, reason);
    return witness;
}

static bool fails_for(Examiner *examiner, const Outcome *outcome, void *reason) {
    return examiner->sandbox->vm->record.has_failure &&
           tally_cause(examiner->sandbox, outcome).key == ((const Reason *)reason)->key;
}

// Puts the failure of one call into words.
typedef struct Listener {
    Observer observer;
    Sandbox *sandbox;
    size_t record;
    Text *text;
    uint32_t pc;
    unsigned alarm; // for so many more instructions, a revert is for an address that has no code
} Listener;

static void step(Observer *observer, const Frame *frame, const Step *done) {
    enum { CHECK_LENGTH = 16 };
    Listener *listener = (Listener *)observer;
    if (frame->record != listener->record) return;
    listener->pc = done->pc;
    listener->alarm -= listener->alarm > 0;
    if (done->opcode != OP_EXTCODESIZE ||
        sandbox_account(listener->sandbox, word_to_address(done->in[0]))->code->bytes.size)
        return;
    listener->alarm = CHECK_LENGTH;
}

// If a result is expected, the compiler checks for that, and not for code.
static bool ends_with_empty_call(const Record *record, size_t index) {
    const CallRecord *last = vector_last(&record->calls);
    return last->parent == index && last != record->calls.items + index && last->code_account &&
           !last->code_account->native && !last->code_account->code->bytes.size && word_is_zero(last->value);
}

// The compiler's own checks give no reason.
static void leave(Observer *observer, const Frame *frame, const Result *result) {
    Listener *listener = (Listener *)observer;
    if (frame->record != listener->record || listener->text->length) return;
    const Contract *contract = sandbox_contract_of(listener->sandbox, frame->code);
    uint32_t selector = listener->sandbox->vm->record.calls.items[frame->record].selector;
    bool is_silent = result->status == STATUS_REVERT && !result->output.size;
    if (is_silent && (listener->alarm || ends_with_empty_call(&listener->sandbox->vm->record, frame->record))) {
        text_add(listener->text, "it calls an address that has no code");
    } else if (is_silent && contract && selector && !abi_find_selector(contract->abi.functions, selector) &&
               span_is_contract(source_map_at(contract->runtime_map, listener->pc))) {
        text_add(listener->text, "it calls a contract that has no such function");
    } else {
        names_print_failure(listener->text, listener->sandbox, result->status, result->output);
    }
}

static void reword(Examiner *examiner, Reason *reason, const Obstacle *obstacle, Witness witness, size_t record) {
    Text text = {0};
    Listener listener = {{.step = step, .leave = leave}, examiner->sandbox, record, .text = &text};
    if (!witness_observe(examiner, witness, &listener.observer)) return;
    if (!examiner->sandbox->vm->record.calls.items[record].output_size)
        tally_add_place(&text, obstacle->span.source ? obstacle->span : obstacle->caller);
    if (reason->is_caught) text_printf(&text, ", caught from %s", obstacle->function);
    reason->text = text_finish(&text, &examiner->blocked->arena);
}

static const char *trace_of(Examiner *examiner, Witness witness, size_t record) {
    if (!witness_prepare(examiner, witness)) return NULL;
    Text text = {0};
    CallTrace *trace = call_trace_start(examiner->sandbox);
    witness_finish(examiner, witness);
    call_trace_narrow(trace, record);
    call_trace_finish(trace, &text);
    return text_finish(&text, &examiner->blocked->arena);
}

static void examine(Examiner *examiner, const Function *function, Reason *reason, bool in_full) {
    Witness witness = example_of(examiner, function, reason);
    if (!witness.sequence.count || !reason->key || !examiner_has_work(examiner)) return;
    if (in_full) witness = witness_shorten(examiner, witness, fails_for, reason);
    if (!witness_prepare(examiner, witness)) return;
    Outcome outcome = witness_finish(examiner, witness);
    if (status_is_abandoned(outcome.status) || !fails_for(examiner, &outcome, reason)) return;
    const Vm *vm = examiner->sandbox->vm;
    size_t record = tally_cause(examiner->sandbox, &outcome).origin;
    bool is_silent = !vm->record.calls.items[record].output_size && outcome.status == STATUS_REVERT;
    Obstacle *obstacle = ARENA_NEW(&examiner->blocked->arena, Obstacle);
    obstacle->operands = operands_text(&examiner->blocked->arena, examiner->sandbox,
                                       operands_deciding(vm, &vm->record.calls.items[record]));
    reason->is_deliberate =
        place_failure(examiner, obstacle, witness, record) && !examiner->sandbox->subject->rules.has_attacker;
    if (!obstacle->function) return;
    reason->obstacle = obstacle;
    if (reason->is_caught || is_silent) reword(examiner, reason, obstacle, witness, record);
    if (!in_full) return;
    obstacle->trace = trace_of(examiner, witness, record);
    place_witness(examiner, obstacle, witness);
}

// Runs an example of the reason, with its comparisons logged, and gives the branch at which it fails; or null.
static const Branch *run_example(Examiner *examiner, const Function *function, const Reason *reason) {
    Witness witness = example_of(examiner, function, reason);
    if (!witness.sequence.count || !examiner_has_work(examiner) || !witness_prepare(examiner, witness)) return NULL;
    Outcome outcome = witness_finish(examiner, witness);
    if (status_is_abandoned(outcome.status) || !fails_for(examiner, &outcome, (void *)reason)) return NULL;
    const Vm *vm = examiner->sandbox->vm;
    const Comparison *comparison =
        operands_deciding(vm, &vm->record.calls.items[tally_cause(examiner->sandbox, &outcome).origin]);
    return comparison ? comparison->branch : NULL;
}

static void count_passed(Examiner *examiner, const Function *function, Tally *tally) {
    const Branch *checks[REASON_LIMIT];
    for (size_t i = 0; i < tally->reasons.count; i++)
        checks[i] = run_example(examiner, function, &tally->reasons.items[i]);
    FOR_EACH (reason, &tally->reasons) {
        const Branch *own = run_example(examiner, function, reason);
        reason->passed = 0;
        for (size_t i = 0; own && i < tally->reasons.count; i++) {
            bool is_met = false;
            FOR_EACH (comparison, &examiner->sandbox->vm->feedback.comparisons)
                is_met |= comparison->branch == checks[i];
            reason->passed += is_met && checks[i] != own;
        }
    }
}

// One line of source may fail by several ways through the code.
static void merge_alike(Tally *tally) {
    size_t kept = 0;
    FOR_EACH (reason, &tally->reasons) {
        Reason *same = tally->reasons.items;
        for (; same < tally->reasons.items + kept; same++)
            if (string_equal(same->text, reason->text) &&
                (!same->obstacle || !reason->obstacle || same->obstacle->span.offset == reason->obstacle->span.offset))
                break;
        if (same == tally->reasons.items + kept) {
            tally->reasons.items[kept++] = *reason;
        } else {
            same->count += reason->count;
            same->gas = MIN(same->gas, reason->gas);
        }
    }
    tally->reasons.count = kept;
    tally_sort(tally);
}

void reasons_examine(Examiner *examiner) {
    const Subject *subject = examiner->sandbox->subject;
    examiner_allow(examiner, WORK);
    // Those that seldom succeed go first, and any of their reasons may be deliberate.
    for (int is_stuck = 1; is_stuck >= 0; is_stuck--) {
        FOR_EACH (function, &subject->functions) {
            Tally *tally = &examiner->ended->tallies[function->id];
            if (!tally->is_target || (is_stuck && !tally_seldom_succeeds(tally))) continue;
            FOR_EACH (reason, &tally->reasons)
                if (!reason->obstacle &&
                    (is_stuck || (reason->is_caught && reason < tally->reasons.items + SHOWN_REASONS)))
                    examine(examiner, function, reason, false);
            merge_alike(tally);
        }
    }
    examiner_allow(examiner, WORK);
    FOR_EACH (function, &subject->functions) {
        Tally *tally = &examiner->ended->tallies[function->id];
        if (!tally->is_target || !tally_seldom_succeeds(tally)) continue;
        if (tally_never_succeeds(tally)) count_passed(examiner, function, tally);
        Reason *chief = (Reason *)tally_chief_reason(tally);
        if (chief) examine(examiner, function, chief, true);
    }
}
