// A call fails, or a token returns false, and the transaction succeeds without anything having looked at that.
#include "analysis/source/ast.h"
#include "oracle/oracle.h"
#include "sandbox/attacker/replies.h"

enum { RULE_FAILURE, RULE_FALSE };

// The record has only the first and the last bytes of the word.
static bool may_return_false(const CallRecord *call) {
    bool expects_bool = record_moves_tokens(call) || (call->opcode == OP_CALL && call->selector == SELECTOR_APPROVE);
    return expects_bool && call->output_size == WORD_SIZE && !call->output_selector && !call->output_tail;
}

static void screen(Watch *watch) {
    const Record *record = &watch->sandbox->vm->record;
    if (watch->outcome.status != STATUS_SUCCESS) return;
    for (size_t i = 1; i < record->calls.count; i++) {
        const CallRecord *call = &record->calls.items[i], *caller = &record->calls.items[call->parent];
        if (caller->undone || !opcode_is_call(call->opcode) || replies_within_reentry(record, call)) continue;
        if (call->status != STATUS_SUCCESS || may_return_false(call))
            watch_suspect(watch, BUG_UNCHECKED_CALL, record_site(record, call) << 1 | (call->status == STATUS_SUCCESS),
                          i);
    }
}

static bool as_if_true(const Substitution *substitution, const Expr *expr, Word *value) {
    *value = word_of(1);
    return expr == substitution->context;
}

// A decoder's check that a bool is 0 or 1 passes either way, so it does not count.
static bool is_heeded(const Trace *trace, const Visit *visit, const Expr *signal) {
    Substitution success = {TAINT_REPLY, as_if_true, signal};
    for (size_t i = visit->last_event; i < trace->events.count; i++) {
        const Event *event = &trace->events.items[i];
        if (event->kind == EVENT_LOAD || !(taint_of(event->value) & TAINT_REPLY)) continue;
        if (event->kind == EVENT_BRANCH ? expr_would_flip(event->value, &success)
                                        : !word_equal(expr_evaluate(event->value, &success), event->value->value))
            return true;
    }
    return false;
}

// ERC-721 shares two selectors with ERC-20, and returns nothing from them. So an invented reply is no `false` to a
// caller that declares the function without a result.
static bool returns_false(const CallRecord *call, const Visit *visit) {
    if (!word_is_zero(visit->reply->value)) return false;
    if (!call->code_account->native && call->code_account->code->bytes.size) return true;
    const json_t *node = ast_node_at(site_own_span(visit->from));
    return !ast_is(node, "FunctionCall") || !string_equal(ast_text(node, "typeDescriptions.typeString"), "tuple()");
}

// Whoever chooses both the callee and the calldata has asked for just that call, and bears its failure.
static bool is_arbitrary(const Trial *trial, const CallRecord *call, const Visit *visit) {
    Bytes arguments = call_arguments(trial->call);
    AbiLeaves leaves = {0};
    bool is_given = false;
    abi_find_leaves(&leaves, trial->call->function->abi->inputs, arguments);
    FOR_EACH (leaf, &leaves)
        is_given |=
            leaf->type->kind == ABI_BYTES &&
            (leaf->size < SELECTOR_SIZE ? 0 : abi_selector_of(bytes_after(arguments, leaf->offset))) == call->selector;
    vector_free(&leaves);
    return is_given && taint_of(visit->target) & TAINT_ARGUMENT && !record_pays_ether(call);
}

// In a deployed system, an attacker that passes a token of its own misleads nobody but itself.
static bool is_attackers_token(const Trial *trial, const CallRecord *call) {
    return trial->sandbox->subject->scope == SCOPE_SET_UP && call->code_account->native && record_moves_tokens(call);
}

static bool judge(Trial *trial, Verdict *verdict) {
    const CallRecord *call = &trial->sandbox->vm->record.calls.items[verdict->suspicion.index];
    const Visit *visit = &trial->trace->visits.items[verdict->suspicion.index];
    bool has_failed = call->status != STATUS_SUCCESS;
    const Expr *signal = has_failed ? visit->flag : visit->reply;
    if (!signal || !(has_failed || returns_false(call, visit)) || is_heeded(trial->trace, visit, signal)) return false;
    const char *callee = trial_name(trial, call->code_account->address);
    verdict->site = visit->from;
    verdict->rule = has_failed ? RULE_FAILURE : RULE_FALSE;
    verdict->symptom = symptom_of_call(SIGN_UNHEEDED, call);
    verdict->severity = record_pays_ether(call) || record_moves_tokens(call) ? SEVERITY_MEDIUM : SEVERITY_LOW;
    if (is_arbitrary(trial, call, visit) || is_attackers_token(trial, call)) verdict->severity = SEVERITY_INFO;
    verdict->message = arena_printf(
        trial->arena, "%s %s %s, nothing checks that, and the transaction succeeds.",
        record_pays_ether(call) ? arena_printf(trial->arena, "A payment of %s to", trial_ether(trial, call->value))
                                : "A call to",
        callee, has_failed ? "fails" : "returns false");
    return true;
}

const Oracle unchecked_call_oracle = {
    .title = "Unchecked call",
    .summary = "A call fails or returns false, nothing checks that, and the transaction succeeds.",
    .remedy = "Require the result, or use SafeERC20.",
    .rules = {[RULE_FAILURE] = "failure", [RULE_FALSE] = "false"},
    .evidence = EVIDENCE_CALL,
    .screen = screen,
    .judge = judge,
};
