#include "oracle/standards/check.h"

#include "evm/keccak.h"
#include "oracle/questions.h"
#include "sandbox/attacker/market.h"
#include "sandbox/transact.h"
#include "subject/tree.h"

void check_begin_again(Check *check) {
    probe_rewind(&check->probe);
    check->verdict->sequel.count = 0;
}

bool check_run(Check *check, Call call) {
    Sequence *sequel = &check->verdict->sequel;
    check->outcome = (Outcome){.status = STATUS_REVERT};
    if (!call.function || sequel->count == CHECK_CALL_LIMIT) return false;
    sequel->items[sequel->count++] = call;
    check->outcome = sandbox_run(check->trial->sandbox, vector_last(sequel));
    return check->outcome.status == STATUS_SUCCESS;
}

static Call holders_call(Check *check, uint32_t selector, const Word *words, size_t count) {
    return question_of_words(check->trial->arena, check->trial->sandbox, check->holder, check->asset.token, selector,
                             words, count);
}

bool check_call(Check *check, uint32_t selector, const Word *words, size_t count) {
    Call call = holders_call(check, selector, words, count);
    if (!check_run(check, call)) return false;
    const AbiType *outputs = call.function->abi->outputs;
    return !outputs->count || outputs->items->kind != ABI_BOOL || !word_is_zero(check_result(check));
}

Word check_view(Check *check, uint32_t selector, const Word *words, size_t count) {
    return check_run(check, holders_call(check, selector, words, count)) ? check_result(check) : word_of(0);
}

Word check_peek(Check *check, Address target, uint32_t selector, const Word *words, size_t count) {
    return word_at(
        sandbox_ask(check->trial->sandbox, target, market_encode(check->trial->arena, selector, words, count)), 0);
}

bool check_fails(Check *check, Violation violation, Severity severity, const char *sentence) {
    check->verdict->rule = violation;
    check->verdict->severity = severity;
    check->verdict->message = sentence;
    return true;
}

bool check_lacks_event(Check *check, const char *signature) {
    const Record *record = &check->trial->sandbox->vm->record;
    Word topic = keccak(bytes_of_string(signature));
    FOR_EACH (log, &record->logs)
        if (log->topic_count && word_equal(log->topics[0], topic)) return false;
    check->verdict->symptom.key = topic;
    return check_fails(
        check, VIOLATES_EVENT, SEVERITY_LOW,
        arena_printf(check->trial->arena, "emits no %.*s event", (int)strcspn(signature, "("), signature));
}

bool check_ignores_refusal(Check *check, uint32_t selector, uint32_t hook, const Word *words, size_t count) {
    Call call = holders_call(check, selector, words, count);
    Ask ask = {ATTACKER_CONTRACT, hook, 0};
    *call_edit_reply(check->trial->arena, &call, ask) = (Reply){ask, .result = REPLY_DATA, .size = WORD_SIZE};
    return check_run(check, call) &&
           check_fails(check, VIOLATES_RECIPIENT, SEVERITY_LOW, "sends a token to a contract that does not accept it");
}
