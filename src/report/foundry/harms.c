#include "report/foundry/harms.h"

#include <ctype.h>

#include "abi/print.h"
#include "report/foundry/contracts.h"
#include "report/foundry/steps.h"

enum { OTHER_BLOCKS = 32 };

// The test function is written into `test`, while the functions that it calls go to `callees`.
typedef struct TestBody {
    TestDraft *draft;
    const Symptom *symptom;
    const RecordedCall *last; // null if there is no call
    Text test, callees;
} TestBody;

size_t harms_set_up_count(const TestDraft *draft) {
    size_t deployments = MIN(draft->sandbox->subject->deployed.count, draft->recording.count);
    return deployments == draft->recording.count && deployments && !draft->recording.check.call ? deployments - 1
                                                                                                : deployments;
}

static void begin_callee(TestBody *body, const char *name) {
    text_add(&body->callees, "\n");
    body->draft->out = &body->callees;
    body->draft->indent = 1;
    draft_line(body->draft, "function %s() external {", name);
}

static void end_callee(TestBody *body) {
    draft_line(body->draft, "}");
    body->draft->out = &body->test;
    body->draft->indent = 2;
}

static void write_attack(TestBody *body) {
    begin_callee(body, "attack");
    steps_range(body->draft, harms_set_up_count(body->draft), body->draft->recording.count);
    end_callee(body);
}

// All but the last few calls, and the surroundings of those.
static void write_lead_up(TestBody *body, size_t kept_back) {
    TestDraft *draft = body->draft;
    size_t length = body->callees.length, end = draft->recording.count - kept_back;
    begin_callee(body, "leadUp");
    size_t empty = body->callees.length;
    steps_range(draft, harms_set_up_count(draft), end);
    for (size_t i = end; i < draft->recording.count; i++) steps_surroundings(draft, &draft->recording.items[i]);
    bool has_steps = body->callees.length > empty;
    end_callee(body);
    if (!has_steps)
        body->callees.data[body->callees.length = length] = '\0';
    else
        draft_line(draft, "if (isRefused(this.leadUp)) return;");
}

static void write_call(TestBody *body, const char *name, const RecordedCall *recorded, const Call *call) {
    begin_callee(body, name);
    steps_call(body->draft, recorded, call);
    end_callee(body);
}

static void write_in_two_parts(TestBody *body) {
    write_lead_up(body, 1);
    write_call(body, "finalCall", body->last, body->last->call);
}

static void require(TestBody *body, const char *format, ...) PRINTF_LIKE(2);

static void require(TestBody *body, const char *format, ...) {
    TestDraft *draft = body->draft;
    Text condition = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&condition, format, arguments);
    va_end(arguments);
    const char *message =
        arena_printf(&draft->arena, "%s: %s", kind_name(draft->finding->kind), draft->finding->message);
    draft_line(draft, "require(");
    draft_line(draft, "    %s,", text_finish(&condition, &draft->arena));
    draft_line(draft, "    %s", draft_string(draft, bytes_of_string(message)));
    draft_line(draft, ");");
}

static const char *exhibited(TestBody *body) {
    return draft_address(body->draft, body->symptom->account);
}

// Declares loot(): what the attacker holds of a token, or with a null one, of ether.
static void write_loot(TestBody *body, const char *token) {
    TestDraft *draft = body->draft;
    const Address holders[] = {ATTACKER, ATTACKER_CONTRACT};
    text_printf(&body->callees, "\n    function loot() private %sreturns (uint256) {\n        return ",
                token ? "" : "view ");
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        if (i && !draft_find_member(draft, holders[i]) && !token) break;
        const char *holder = draft_address(draft, holders[i]);
        if (token)
            text_printf(&body->callees, "%stokensOf(%s, %s)", i ? " + " : "", token, holder);
        else
            text_printf(&body->callees, "%s%s.balance", i ? " + " : "", holder);
    }
    text_add(&body->callees, ";\n    }\n");
}

static void ether_leak(TestBody *body) {
    write_attack(body);
    write_loot(body, NULL);
    draft_line(body->draft, "uint256 before = loot();");
    draft_line(body->draft, "if (isRefused(this.attack)) return;");
    require(body, "loot() <= before");
}

// What the attack brings in of the token by fair means, as by buying, minting or borrowing it.
static Word fair_gain(const TestBody *body) {
    Word gain = word_negate(body->symptom->value);
    for (const RecordedCall *recorded = body->draft->recording.items + harms_set_up_count(body->draft);
         recorded <= body->last; recorded++) {
        if (recorded->loan_slot && word_equal(recorded->loan_slot->token, body->symptom->account))
            gain = word_add(gain, recorded->call->loan->amount);
        FOR_EACH (transfer, &recorded->transfers) {
            if (!word_equal(transfer->token, body->symptom->account)) continue;
            if (is_attacker(transfer->to)) gain = word_add(gain, transfer->amount);
            if (is_attacker(transfer->from)) gain = word_sub(gain, transfer->amount);
        }
    }
    return word_bit_length(gain) > 200 ? word_of(0) : gain;
}

static void token_leak(TestBody *body) {
    if (!sandbox_account(body->draft->sandbox, body->symptom->account)->code->bytes.size)
        steps_add_stand_in(body->draft, body->symptom->account);
    write_attack(body);
    write_loot(body, exhibited(body));
    Word fair = fair_gain(body);
    if (word_is_zero(fair))
        draft_line(body->draft, "uint256 before = loot();");
    else
        draft_line(body->draft, "uint256 before = loot() + %s; // with what it comes by fairly",
                   draft_number(body->draft, fair));
    draft_line(body->draft, "if (isRefused(this.attack)) return;");
    require(body, "loot() <= before");
}

static void selfdestruct(TestBody *body) {
    write_attack(body);
    require(body, "!destroys(this.attack, %s)", exhibited(body));
}

static const char *access_kind(const Symptom *symptom) {
    switch (symptom->opcode) {
    case OP_DELEGATECALL: return "DELEGATE_CALL";
    case OP_CALLCODE: return "CALL_CODE";
    case OP_STATICCALL: return "STATIC_CALL";
    default: return "CALL";
    }
}

static void delegatecall(TestBody *body) {
    write_attack(body);
    require(body, "!reaches(accessesOf(this.attack), %s, %s, false)", access_kind(body->symptom), exhibited(body));
}

static void reentrancy(TestBody *body) {
    TestDraft *draft = body->draft;
    size_t index = body->symptom->reply;
    Call outer = *body->last->call, inner = call_of_reentry(&outer.replies.items[index]);
    const char *attacker = draft_address(draft, ATTACKER_CONTRACT);
    write_lead_up(body, 1);
    begin_callee(body, "withReentry");
    outer.replies = call_replies_to_reentry(&draft->arena, &outer, index);
    steps_call(draft, body->last, &outer);
    draft_line(draft, "require(puppet(%s).hasReentered());", attacker);
    end_callee(body);
    outer.replies.count--;
    write_call(body, "outerCall", body->last, &outer);
    begin_callee(body, "innerCall");
    steps_bare_call(draft, &inner);
    end_callee(body);
    text_add(&body->callees, "\n    function outerThenInner() external {\n"
                             "        isRefused(this.outerCall);\n"
                             "        isRefused(this.innerCall);\n"
                             "    }\n"
                             "\n    function innerThenOuter() external {\n"
                             "        isRefused(this.innerCall);\n"
                             "        isRefused(this.outerCall);\n"
                             "    }\n");
    draft_line(draft, "// A re-entry must be refused, or do only what the two calls can do one after the other.");
    draft_line(draft, "uint256 nested = effectOf(this.withReentry, %s);", attacker);
    require(body,
            "nested == 0 || nested == effectOf(this.outerThenInner, %s)\n"
            "                || nested == effectOf(this.innerThenOuter, %s)",
            attacker, attacker);
}

// For any kind whose harm is simply that the last call does its work.
static void has_no_effect(TestBody *body) {
    write_in_two_parts(body);
    require(body, "effectOf(this.finalCall, %s) == 0", draft_address(body->draft, ATTACKER_CONTRACT));
}

static void integer_overflow(TestBody *body) {
    const Symptom *symptom = body->symptom;
    write_in_two_parts(body);
    if (symptom->sign == SIGN_NONE || function_is_constructor(body->last->call->function))
        require(body, "isRefused(this.finalCall)");
    else
        require(body, "!%s(this.finalCall, %s, %s)", symptom->sign == SIGN_STORED ? "stores" : "pays", exhibited(body),
                draft_number(body->draft, symptom->value));
}

static void unchecked_call(TestBody *body) {
    TestDraft *draft = body->draft;
    const Symptom *symptom = body->symptom;
    write_in_two_parts(body);
    // A call of the contract to itself cannot be mocked alone.
    if (word_equal(symptom->account, body->last->call->target)) {
        require(body, "isRefused(this.finalCall)");
        return;
    }
    const char *callee = exhibited(body), *kind = access_kind(symptom);
    uint32_t selector = (uint32_t)word_clamp(symptom->key);
    draft_line(draft, "uint256 before = vm.snapshotState();");
    draft_line(draft, "if (isRefused(this.finalCall)) return;");
    draft_line(draft, "vm.revertToState(before);");
    draft_line(draft, "Cheats.Access[] memory failed = accessesOf(this.finalCall);");
    draft_line(draft, "if (!reaches(failed, %s, %s, true) && !reaches(failed, %s, %s, false)) return;", kind, callee,
               kind, callee);
    draft_line(draft, "// The contract goes on although its call failed. Does it at least take note of that?");
    draft_line(draft, "vm.mockCall(%s, %s, abi.encode(true));", callee,
               selector ? arena_printf(&draft->arena, "hex\"%08x\"", selector) : "\"\"");
    require(body, "writesIn(failed, %s) != writesIn(accessesOf(this.finalCall), %s)", callee, callee);
}

static void block_dependency(TestBody *body) {
    TestDraft *draft = body->draft;
    write_attack(body);
    draft_line(draft, "// The same calls must be paid the same in the blocks that follow.");
    draft_line(draft, "bytes32 paid = paymentsOf(this.attack);");
    draft_line(draft, "for (luck = 1; luck <= %d; luck++) {", OTHER_BLOCKS);
    draft_line(draft, "wait({time: 1 seconds, blocks: 1});");
    require(body, "paymentsOf(this.attack) == paid");
    draft_line(draft, "}");
}

static void order_dependency(TestBody *body) {
    TestDraft *draft = body->draft;
    const RecordedCall *attacker = is_attacker(body->last->call->sender) ? body->last : body->last - 1;
    const RecordedCall *rival = attacker == body->last ? attacker - 1 : body->last;
    write_lead_up(body, 2);
    write_call(body, "attackerMoves", attacker, attacker->call);
    write_call(body, "rivalMoves", rival, rival->call);
    write_loot(body, word_is_zero(body->symptom->account) ? NULL : exhibited(body));
    draft_line(draft, "uint256 before = vm.snapshotState();");
    draft_line(draft, "if (isRefused(this.attackerMoves) || isRefused(this.rivalMoves)) return;");
    draft_line(draft, "uint256 ahead = loot();");
    draft_line(draft, "vm.revertToState(before);");
    draft_line(draft, "if (isRefused(this.rivalMoves) || isRefused(this.attackerMoves)) return;");
    require(body, "ahead <= loot() + %s /* for rounding */", draft_number(draft, body->symptom->value));
}

static void frozen_ether(TestBody *body) {
    write_attack(body);
    draft_line(body->draft, "if (isRefused(this.attack)) return;");
    draft_line(body->draft, "// If the fix adds a way to withdraw, call it here.");
    require(body, "%s.balance == 0", exhibited(body));
}

// The longest part of a message that has no digits. The numbers in it may change while the bug stays.
static Bytes phrase_of(Bytes message) {
    Bytes longest = {0};
    for (size_t start = 0, end; start < message.size; start = end + 1) {
        while (start < message.size && !isalpha(message.data[start])) start++;
        size_t size = 0;
        for (end = start; end < message.size && !isdigit(message.data[end]); end++)
            if (isalpha(message.data[end])) size = end + 1 - start;
        if (size > longest.size) longest = (Bytes){message.data + start, size};
    }
    return longest;
}

// A condition on `ending`: the call reverts as it did here, though perhaps with other numbers.
static const char *reverts_alike(TestDraft *draft, const RecordedCall *recorded) {
    Bytes output = recorded->output;
    uint32_t selector = abi_selector_of(output);
    bool is_text = selector == SELECTOR_ERROR || selector == SELECTOR_CHEATCODE_ERROR;
    Bytes text = is_text ? bytes_after(output, SELECTOR_SIZE + 2 * WORD_SIZE) : (Bytes){0};
    // Some tools put this before a cheatcode's own message, and forge does not.
    Bytes prefix = bytes_of_string("assertion failed");
    bool has_prefix = recorded->fails_in_cheat && bytes_equal((Bytes){text.data, MIN(text.size, prefix.size)}, prefix);
    Bytes phrase = phrase_of(bytes_after(text, has_prefix ? prefix.size : 0));
    if (phrase.size) return arena_printf(&draft->arena, "mentions(ending.failure, %s)", draft_string(draft, phrase));
    if (recorded->fails_in_cheat) return "selectorOf(ending.failure) == CHEATCODE_ERROR";
    if (selector == SELECTOR_PANIC)
        return arena_printf(&draft->arena,
                            "mentions(ending.failure, abi.encodeWithSignature(\"Panic(uint256)\", 0x%02x))",
                            (unsigned)word_clamp(word_at(output, SELECTOR_SIZE)));
    if (!output.size) return "ending.hasReverted && ending.failure.length == 0";
    return arena_printf(&draft->arena, "ending.hasReverted && selectorOf(ending.failure) == bytes4(0x%08x)", selector);
}

// A condition on `ending`: the call fails as it did here. The project's settings say whether an assertion of forge's
// reverts or sets the flag.
static const char *fails_alike(TestDraft *draft, const RecordedCall *recorded) {
    if (recorded->status == STATUS_SUCCESS)
        return recorded->is_flagged ? "ending.isFlagged" : "mentions(ending.failure, \"" RETURNS_FALSE "\")";
    return arena_printf(&draft->arena, recorded->fails_in_cheat ? "(ending.isFlagged || %s)" : "%s",
                        reverts_alike(draft, recorded));
}

// Two assertions of one function are told apart by the messages that they log.
static const char *also_remarks(TestDraft *draft, const RecordedCall *recorded, size_t log) {
    Bytes phrase = log < recorded->remarks.count ? phrase_of(recorded->remarks.items[log]) : (Bytes){0};
    return phrase.size ? arena_printf(&draft->arena, " && mentions(ending.logs, %s)", draft_string(draft, phrase)) : "";
}

static void assertion(TestBody *body) {
    TestDraft *draft = body->draft;
    const RecordedCall *last = body->last;
    const Symptom *symptom = body->symptom;
    bool has_panicked = last->status == STATUS_REVERT && abi_selector_of(last->output) == SELECTOR_PANIC;
    write_in_two_parts(body);
    if (symptom->sign == SIGN_INVALID) {
        draft_line(draft, "// This compiler's failed assertion uses up all the gas, where a refusal would not.");
        draft_line(draft, "uint256 before = gasleft();");
        draft_line(draft, "isRefused(this.finalCall);");
        require(body, "gasleft() > before / 4");
        return;
    }
    if (symptom->sign != SIGN_EMITTED && !has_panicked && draft->sandbox->subject->rules.has_attacker) {
        require(body, "!reaches(accessesOf(this.finalCall), %s, %s, true)", access_kind(symptom), exhibited(body));
        return;
    }
    draft_line(draft, "Ending memory ending = endingOf(this.finalCall);");
    if (symptom->sign == SIGN_EMITTED)
        require(body, "!(mentions(ending.logs, hex\"%s\")%s)",
                word_hex(symptom->key, 2 * WORD_SIZE).text + strlen("0x"), also_remarks(draft, last, symptom->log));
    else
        require(body, "!(%s%s)", fails_alike(draft, last),
                has_panicked && !last->fails_in_cheat ? also_remarks(draft, last, last->remarks.count - 1) : "");
}

// Or a call that the suite does not allow to fail.
static void property(TestBody *body) {
    TestDraft *draft = body->draft;
    bool is_check = draft->recording.check.call;
    const RecordedCall *recorded = is_check ? &draft->recording.check : body->last;
    const char *name = is_check ? "check" : "finalCall";
    write_lead_up(body, !is_check);
    write_call(body, name, recorded, recorded->call);
    if (is_check && rules_must_revert(&draft->sandbox->subject->rules, recorded->call->function->abi)) {
        require(body, "isRefused(this.check)");
        return;
    }
    draft_line(draft, "Ending memory ending = endingOf(this.%s);", name);
    require(body, "!(%s)", fails_alike(draft, recorded));
    draft_line(draft,
               "require(!ending.hasReverted && !ending.isFlagged, \"inconclusive: it now fails in another way\");");
}

// A kind without a row gets has_no_effect().
static void (*const WRITERS[BUG_KIND_COUNT])(TestBody *body) = {
    [BUG_ETHER_LEAK] = ether_leak,
    [BUG_TOKEN_LEAK] = token_leak,
    [BUG_SELFDESTRUCT] = selfdestruct,
    [BUG_DELEGATECALL] = delegatecall,
    [BUG_REENTRANCY] = reentrancy,
    [BUG_INTEGER_OVERFLOW] = integer_overflow,
    [BUG_UNCHECKED_CALL] = unchecked_call,
    [BUG_BLOCK_DEPENDENCY] = block_dependency,
    [BUG_ORDER_DEPENDENCY] = order_dependency,
    [BUG_FROZEN_ETHER] = frozen_ether,
    [BUG_ASSERTION] = assertion,
    [BUG_PROPERTY] = property,
};

void harms_write(TestDraft *draft, const char *heading) {
    const Finding *finding = draft->finding;
    Text *contract = draft->out;
    TestBody body = {.draft = draft,
                     .symptom = &finding->symptom,
                     .last = draft->recording.count ? vector_last(&draft->recording) : NULL};
    draft->out = &body.test;
    draft->indent = 2;
    (WRITERS[finding->kind] ? WRITERS[finding->kind] : has_no_effect)(&body);
    text_printf(contract, "\n    function %s {\n%s    }\n%s", heading, text_string(&body.test),
                text_string(&body.callees));
    draft->out = contract;
    text_free(&body.test);
    text_free(&body.callees);
}
