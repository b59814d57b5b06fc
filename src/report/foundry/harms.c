#include "report/foundry/harms.h"

#include <ctype.h>

#include "abi/print.h"
#include "report/foundry/literals.h"
#include "report/foundry/steps.h"
#include "subject/tree.h"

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

static void write_call(TestBody *body, const char *name, const RecordedCall *recorded) {
    begin_callee(body, name);
    steps_call(body->draft, recorded);
    end_callee(body);
}

static void write_in_two_parts(TestBody *body) {
    write_lead_up(body, 1);
    write_call(body, "finalCall", body->last);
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
    draft_line(draft, "    %s", spelling_string(&draft->arena, bytes_of_string(message)));
    draft_line(draft, ");");
}

static const char *symptoms_account(TestBody *body) {
    return literal_address(body->draft, body->symptom->account);
}

// Declares loot(): what the attacker holds of a token, or with a null one, of ether.
static void write_loot(TestBody *body, const char *token) {
    TestDraft *draft = body->draft;
    const Address holders[] = {draft->sandbox->actors->attacker, ATTACKER_CONTRACT};
    text_printf(&body->callees, "\n    function loot() private %sreturns (uint256) {\n        return ",
                token ? "" : "view ");
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        if (i && !draft_find_member(draft, holders[i]) && !token) break;
        const char *holder = literal_address(draft, holders[i]);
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
            if (!assets_equal(transfer->asset, asset_of_token(body->symptom->account))) continue;
            if (is_attacker(body->draft->sandbox->actors, transfer->to)) gain = word_add(gain, transfer->amount);
            if (is_attacker(body->draft->sandbox->actors, transfer->from)) gain = word_sub(gain, transfer->amount);
        }
    }
    return word_bit_length(gain) > 200 ? word_of(0) : gain;
}

static void token_leak(TestBody *body) {
    if (!sandbox_account(body->draft->sandbox, body->symptom->account)->code->bytes.size)
        steps_add_stand_in(body->draft, body->symptom->account);
    write_attack(body);
    write_loot(body, symptoms_account(body));
    Word fair = fair_gain(body);
    if (word_is_zero(fair))
        draft_line(body->draft, "uint256 before = loot();");
    else
        draft_line(body->draft, "uint256 before = loot() + %s; // with what it comes by fairly",
                   literal_number(body->draft, fair));
    draft_line(body->draft, "if (isRefused(this.attack)) return;");
    require(body, "loot() <= before");
}

static void selfdestruct(TestBody *body) {
    write_attack(body);
    require(body, "!destroys(this.attack, %s)", symptoms_account(body));
}

static const char *access_kind(const Symptom *symptom) {
    switch (symptom->opcode) {
    case OP_DELEGATECALL: return "DELEGATE_CALL";
    case OP_CALLCODE: return "CALL_CODE";
    case OP_STATICCALL: return "STATIC_CALL";
    default: return "CALL";
    }
}

static void reached_call(TestBody *body) {
    write_attack(body);
    require(body, "!reaches(accessesOf(this.attack), %s, %s, false)", access_kind(body->symptom),
            symptoms_account(body));
}

static void nesting(TestBody *body) {
    TestDraft *draft = body->draft;
    size_t count = tree_size(body->last->call);
    const char *attacker = literal_address(draft, ATTACKER_CONTRACT);
    write_lead_up(body, 1);
    begin_callee(body, "withReentry");
    steps_call(draft, body->last);
    draft_line(draft, "require(puppet(%s).callsMade() >= %zu);", attacker, body->last->reentries);
    end_callee(body);
    const char **names = ARENA_ARRAY(&draft->arena, const char *, count);
    for (size_t node = 0; node < count; node++) {
        names[node] = draft_new_name(draft, node ? arena_printf(&draft->arena, "innerCall%zu", node) : "outerCall");
        begin_callee(body, names[node]);
        steps_node_alone(draft, body->last, node);
        end_callee(body);
    }
    Text condition = {0};
    for (size_t place = 0; place < count; place++) {
        const char *name = draft_new_name(draft, arena_printf(&draft->arena, "inOrder%zu", place + 1));
        begin_callee(body, name);
        for (size_t i = 0; i < count; i++)
            draft_line(draft, "isRefused(this.%s);", names[i == place ? 0 : i + (i < place)]);
        end_callee(body);
        text_printf(&condition, "\n                || nested == effectOf(this.%s, %s)", name, attacker);
    }
    draft_line(draft, "// A re-entry must be refused, or do only what the calls can do one after the other.");
    draft_line(draft, "uint256 nested = effectOf(this.withReentry, %s);", attacker);
    require(body, "nested == 0%s", text_finish(&condition, &draft->arena));
}

static void has_no_effect(TestBody *body) {
    write_in_two_parts(body);
    require(body, "effectOf(this.finalCall, %s) == 0", literal_address(body->draft, ATTACKER_CONTRACT));
}

static void is_refused(TestBody *body) {
    write_in_two_parts(body);
    require(body, "isRefused(this.finalCall)");
}

static void wrong_number(TestBody *body) {
    write_in_two_parts(body);
    require(body, "!%s(this.finalCall, %s, %s)", body->symptom->sign == SIGN_STORED ? "stores" : "pays",
            symptoms_account(body), literal_number(body->draft, body->symptom->value));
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
    const char *callee = symptoms_account(body), *kind = access_kind(symptom);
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
    const RecordedCall *attacker =
        is_attacker(draft->sandbox->actors, body->last->call->sender) ? body->last : body->last - 1;
    const RecordedCall *rival = attacker == body->last ? attacker - 1 : body->last;
    write_lead_up(body, 2);
    write_call(body, "attackerMoves", attacker);
    write_call(body, "rivalMoves", rival);
    write_loot(body, word_is_zero(body->symptom->account) ? NULL : symptoms_account(body));
    draft_line(draft, "uint256 before = vm.snapshotState();");
    draft_line(draft, "if (isRefused(this.attackerMoves) || isRefused(this.rivalMoves)) return;");
    draft_line(draft, "uint256 ahead = loot();");
    draft_line(draft, "vm.revertToState(before);");
    draft_line(draft, "if (isRefused(this.rivalMoves) || isRefused(this.attackerMoves)) return;");
    require(body, "ahead <= loot() + %s /* for rounding */", literal_number(draft, body->symptom->value));
}

static void frozen_ether(TestBody *body) {
    write_attack(body);
    draft_line(body->draft, "if (isRefused(this.attack)) return;");
    draft_line(body->draft, "// If the fix adds a way to withdraw, call it here.");
    require(body, "%s.balance == 0", symptoms_account(body));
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
    if (phrase.size)
        return arena_printf(&draft->arena, "mentions(ending.failure, %s)", spelling_string(&draft->arena, phrase));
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
    return phrase.size
               ? arena_printf(&draft->arena, " && mentions(ending.logs, %s)", spelling_string(&draft->arena, phrase))
               : "";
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
        require(body, "!reaches(accessesOf(this.finalCall), %s, %s, true)", access_kind(symptom),
                symptoms_account(body));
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
    write_call(body, name, recorded);
    if (is_check && rules_must_revert(&draft->sandbox->subject->rules, recorded->call->function->abi)) {
        require(body, "isRefused(this.check)");
        return;
    }
    draft_line(draft, "Ending memory ending = endingOf(this.%s);", name);
    require(body, "!(%s)", fails_alike(draft, recorded));
    draft_line(draft,
               "require(!ending.hasReverted && !ending.isFlagged, \"inconclusive: it now fails in another way\");");
}

static void nft_leak(TestBody *body) {
    TestDraft *draft = body->draft;
    const char *token = symptoms_account(body), *id = literal_number(draft, body->symptom->key);
    const char *holds = body->symptom->opcode ? "unitsOf" : "nftsOf";
    write_attack(body);
    text_printf(
        &body->callees,
        "\n    function loot() private returns (uint256) {\n        return %s(%s, %s, %s) + %s(%s, %s, %s);\n    }\n",
        holds, token, id, literal_address(draft, draft->sandbox->actors->attacker), holds, token, id,
        literal_address(draft, ATTACKER_CONTRACT));
    draft_line(draft, "uint256 before = loot();");
    draft_line(draft, "if (isRefused(this.attack)) return;");
    require(body, "loot() <= before");
}

// An expression for what the symptom's victim holds of its asset.
static const char *victims_holding(TestBody *body) {
    const char *victim = literal_address(body->draft, body->symptom->key);
    if (word_is_zero(body->symptom->account)) return arena_printf(&body->draft->arena, "%s.balance", victim);
    return arena_printf(&body->draft->arena, "tokensOf(%s, %s)", symptoms_account(body), victim);
}

// The calls before the oracle's own, as attack(), and then those. Gives the index of the first of them.
static size_t write_with_sequel(TestBody *body, const char *name) {
    TestDraft *draft = body->draft;
    size_t first = draft->finding->sequence.count;
    begin_callee(body, "attack");
    steps_range(draft, harms_set_up_count(draft), first);
    end_callee(body);
    draft_line(draft, "if (isRefused(this.attack)) return;");
    begin_callee(body, name);
    return first;
}

static void shortfall(TestBody *body) {
    TestDraft *draft = body->draft;
    size_t first = write_with_sequel(body, "getOut");
    for (size_t i = first; i < draft->recording.count; i++) {
        steps_surroundings(draft, &draft->recording.items[i]);
        steps_call_with_shares(draft, &draft->recording.items[i], draft->finding->sequel.items[i - first].recipes);
    }
    end_callee(body);
    draft_line(draft, "uint256 before = %s;", victims_holding(body));
    draft_line(draft, "isRefused(this.getOut);");
    require(body, "%s >= before + %s", victims_holding(body), literal_number(draft, body->symptom->value));
}

static void drained(TestBody *body) {
    write_in_two_parts(body);
    draft_line(body->draft, "uint256 before = %s;", victims_holding(body));
    draft_line(body->draft, "if (isRefused(this.finalCall)) return;");
    require(body, "%s >= before", victims_holding(body));
}

static void is_accepted(TestBody *body) {
    write_in_two_parts(body);
    require(body, "!isRefused(this.finalCall)");
}

static void same_sequel(TestBody *body) {
    TestDraft *draft = body->draft;
    for (size_t i = write_with_sequel(body, "endsAsFound"); i < draft->recording.count; i++) {
        steps_surroundings(draft, &draft->recording.items[i]);
        steps_require_ending(draft, &draft->recording.items[i]);
    }
    end_callee(body);
    draft_line(draft, "Ending memory ending = endingOf(this.endsAsFound);");
    if (word_is_zero(body->symptom->key))
        require(body, "ending.hasReverted");
    else
        require(body, "ending.hasReverted || mentions(ending.logs, hex\"%s\")",
                word_hex(body->symptom->key, 2 * WORD_SIZE).text + strlen("0x"));
}

static void (*const WRITERS[SIGN_COUNT])(TestBody *body) = {
    [SIGN_EFFECT] = has_no_effect,  [SIGN_SUCCESS] = is_refused,       [SIGN_ETHER_GAIN] = ether_leak,
    [SIGN_TOKEN_GAIN] = token_leak, [SIGN_HOLDS_ETHER] = frozen_ether, [SIGN_DESTROYED] = selfdestruct,
    [SIGN_CALLED] = reached_call,   [SIGN_UNHEEDED] = unchecked_call,  [SIGN_STORED] = wrong_number,
    [SIGN_PAID] = wrong_number,     [SIGN_NESTING] = nesting,          [SIGN_LUCK] = block_dependency,
    [SIGN_RACE] = order_dependency, [SIGN_FAILURE] = assertion,        [SIGN_INVALID] = assertion,
    [SIGN_EMITTED] = assertion,     [SIGN_BROKEN] = property,          [SIGN_NFT_GAIN] = nft_leak,
    [SIGN_SHORTFALL] = shortfall,   [SIGN_DRAINED] = drained,          [SIGN_REFUSAL] = is_accepted,
    [SIGN_SEQUEL] = same_sequel,
};

void harms_write(TestDraft *draft, const char *heading) {
    const Finding *finding = draft->finding;
    Text *contract = draft->out;
    TestBody body = {.draft = draft,
                     .symptom = &finding->symptom,
                     .last = draft->recording.count ? vector_last(&draft->recording) : NULL};
    draft->out = &body.test;
    draft->indent = 2;
    WRITERS[finding->symptom.sign](&body);
    text_printf(contract, "\n    function %s {\n%s    }\n%s", heading, text_string(&body.test),
                text_string(&body.callees));
    draft->out = contract;
    text_free(&body.test);
    text_free(&body.callees);
}
