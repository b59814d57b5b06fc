#include "report/foundry/steps.h"

#include "report/foundry/contracts.h"
#include "report/foundry/literals.h"
#include "report/foundry/secret_reads.h"
#include "report/foundry/values.h"
#include "sandbox/attacker/stand_in_token.h"
#include "subject/tree.h"

enum { LAST_PRECOMPILE = 0x100 };

// False for the addresses where forge lets nobody put code.
static bool can_etch(Address account) {
    bool is_precompile = !word_is_zero(account) && word_clamp(account) <= LAST_PRECOMPILE;
    return !is_precompile && !word_equal(account, CHEATS_ADDRESS) && !word_equal(account, CONSOLE_ADDRESS);
}

// Null where a test has nothing to arrange.
static const Reply *reply_to(const Answered *answered) {
    const Reply *reply = answered->reply;
    if (!reply || answered->has_only_stipend) return reply && reply->result == REPLY_REVERT ? reply : NULL;
    return reply->result != REPLY_USUAL || (reply->calls.count && answered->could_call) ? reply : NULL;
}

const char *steps_player_of(const TestDraft *draft, Address account) {
    const char *player = "Obliging";
    FOR_EACH (recorded, &draft->recording) {
        FOR_EACH (answered, &recorded->asks) {
            if (!word_equal(answered->ask.callee, account)) continue;
            if (token_knows(answered->ask.selector) && !is_attacker(draft->sandbox->actors, account) &&
                !LISTS_ADDRESS(&draft->sandbox->senders, account))
                return "PuppetToken";
            if (reply_to(answered)) player = "Puppet";
        }
    }
    return player;
}

void steps_add_stand_in(TestDraft *draft, Address account) {
    if (!can_etch(account) || word_equal(account, ATTACKER_CONTRACT)) return;
    const char *name = literal_address(draft, account);
    Declared *stand_in = draft_declaration(draft, &draft->recording, name);
    if (stand_in->name) return;
    stand_in->name = name;
    draft_line(draft, "install(%s, type(%s).runtimeCode);", name, steps_player_of(draft, account));
}

static const char *duration(TestDraft *draft, uint32_t seconds) {
    static const struct {
        uint32_t seconds;
        const char *name;
    } units[] = {{86400, "days"}, {3600, "hours"}, {60, "minutes"}, {1, "seconds"}};
    size_t i = 0;
    while (seconds % units[i].seconds) i++;
    return seconds ? arena_printf(&draft->arena, "%u %s", seconds / units[i].seconds, units[i].name) : "0";
}

void steps_wait(TestDraft *draft, uint32_t seconds, uint32_t blocks) {
    if (seconds || blocks) draft_line(draft, "wait({time: %s, blocks: %u});", duration(draft, seconds), blocks);
}

void steps_surroundings(TestDraft *draft, const RecordedCall *recorded) {
    const Call *call = recorded->call;
    if (call->start_time) draft_line(draft, "vm.warp(%u);", call->start_time);
    if (call->start_block) draft_line(draft, "vm.roll(%u);", call->start_block);
    steps_wait(draft, call->time_delay, call->block_delay);
    if (!word_is_zero(call->forced_ether) && !function_is_constructor(call->function)) {
        const char *target = literal_address(draft, call->target);
        draft_line(draft, "vm.deal(%s, %s.balance + %s); // forced in", target, target,
                   literal_ether(draft, call->forced_ether));
    }
    if (recorded->loan_slot)
        draft_line(draft, "lend(%s, bytes32(%s), %s); // to the attacker",
                   literal_address(draft, recorded->loan_slot->account),
                   word_hex(recorded->loan_slot->key, 2 * WORD_SIZE).text, literal_number(draft, call->loan->amount));
    if (recorded->was_funded)
        draft_line(draft, "vm.deal(%s, %s);", literal_address(draft, call->sender),
                   literal_number(draft, ACTOR_BALANCE));
    FOR_EACH (account, &recorded->sized) steps_add_stand_in(draft, *account);
    FOR_EACH (answered, &recorded->asks) {
        if (is_attacker(draft->sandbox->actors, answered->ask.callee)) literal_address(draft, answered->ask.callee);
        if (reply_to(answered) ||
            (answered->ask.selector && !LISTS_ADDRESS(&draft->sandbox->senders, answered->ask.callee)))
            steps_add_stand_in(draft, answered->ask.callee);
    }
}

// A test of a block dependency varies `luck`.
static void set_block_value(TestDraft *draft, const BlockRead *read) {
    const char *lucky = arena_printf(&draft->arena, "bytes32(%s%s)", word_hex(read->value, 2 * WORD_SIZE).text,
                                     draft->finding->symptom.sign == SIGN_LUCK ? " ^ luck" : "");
    const char *number = literal_number(draft, read->value);
    switch (read->opcode) {
    case OP_BLOCKHASH:
        draft_line(draft, "vm.setBlockhash(vm.getBlockNumber() - %llu, %s);", (unsigned long long)read->age, lucky);
        break;
    case OP_PREVRANDAO: draft_line(draft, "vm.prevrandao(%s);", lucky); break;
    case OP_COINBASE:
        draft_line(draft, "vm.coinbase(address(uint160(%s%s)));", number,
                   draft->finding->symptom.sign == SIGN_LUCK ? " ^ luck" : "");
        break;
    case OP_BASEFEE: draft_line(draft, "vm.fee(%s);", number); break;
    case OP_GASPRICE: draft_line(draft, "vm.txGasPrice(%s);", number); break;
    default: draft_line(draft, "vm.chainId(%s);", number);
    }
}

// Opens a block for the statements that the arguments need, if any. Null if they cannot be spelled.
static const char *begin_arguments(TestDraft *draft, const Call *call) {
    AbiValue arguments;
    if (!values_decode(draft, &arguments, call)) return NULL;
    if (values_need_locals(&arguments)) draft_line(draft, "{");
    return values_arguments(draft, &arguments);
}

static void end_arguments(TestDraft *draft, unsigned indent) {
    if (draft->indent > indent) draft_line(draft, "}");
}

static const char *calldata(TestDraft *draft, const Call *call, const char *arguments) {
    const AbiFunction *abi = call->function->abi;
    return arguments && abi->role == ABI_FUNCTION ? values_calldata(draft, abi, arguments)
                                                  : literal_hex(draft, call->data);
}

static const char *returned_data(TestDraft *draft, const Reply *reply) {
    if (reply->size == WORD_SIZE)
        return arena_printf(&draft->arena, "abi.encode(%s)",
                            word_bit_length(reply->word) > 8 * ADDRESS_SIZE &&
                                    !secret_read_word(draft, reply->word, "uint256")
                                ? arena_printf(&draft->arena, "bytes32(%s)", word_hex(reply->word, 2 * WORD_SIZE).text)
                                : literal_number(draft, reply->word));
    uint8_t *data = arena_take(&draft->arena, reply->size + WORD_SIZE);
    for (uint32_t at = 0; at < reply->size; at += WORD_SIZE) word_store(data + at, reply->word);
    return literal_hex(draft, (Bytes){data, reply->size});
}

static const char *selector_of(TestDraft *draft, Ask ask) {
    return ask.selector ? arena_printf(&draft->arena, "0x%08x", ask.selector) : "0";
}

static void script_reply(TestDraft *draft, const Answered *answered, bool with_calls) {
    const Reply *reply = reply_to(answered) ?: &(Reply){0};
    const char *account = literal_address(draft, answered->ask.callee), *selector = selector_of(draft, answered->ask);
    for (size_t i = 0; with_calls && answered->could_call && i < reply->calls.count; i++) {
        unsigned indent = draft->indent;
        const Call *call = &reply->calls.items[i];
        const char *data = calldata(draft, call, begin_arguments(draft, call));
        draft_line(draft, "puppet(%s).willCall(%s, %s, %s, %s);", account, selector,
                   literal_address(draft, call->target), literal_ether(draft, call->value), data);
        end_arguments(draft, indent);
    }
    if (reply->result == REPLY_DATA)
        draft_line(draft, "puppet(%s).willReturn(%s, %s);", account, selector, returned_data(draft, reply));
    else
        draft_line(draft, "puppet(%s).will%s(%s);", account, reply->result ? "Revert" : "Oblige", selector);
}

// True if the ask's reply is to be scripted, with only the asks of one call of the tree if that is given. A usual
// reply is scripted only to keep a later one in its place.
static bool needs_script(const RecordedCall *recorded, const Answered *answered, const Call *only) {
    for (const Answered *later = answered; later <= vector_last(&recorded->asks); later++) {
        const Reply *reply = asks_are_alike(later->ask, answered->ask) ? reply_to(later) : NULL;
        if (reply && (!only || (later->call == only && answered->call == only && reply->result)))
            return later == answered || !answered->has_only_stipend;
    }
    return false;
}

static void write_prank(TestDraft *draft, const Call *call) {
    const char *origin = literal_address(draft, call->sender);
    draft_line(draft, "vm.prank(%s, %s);%s", call->relayed ? literal_address(draft, ATTACKER_CONTRACT) : origin, origin,
               call->relayed && !is_attacker(draft->sandbox->actors, call->sender)
                   ? " // who is lured into calling the attacker's contract"
                   : "");
}

// True if the constructor's parameters have no types of the contract's own.
static bool is_plain(const AbiType *parameters) {
    for (size_t i = 0; i < parameters->count; i++)
        if (!string_equal(parameters->items[i].internal_type, parameters->items[i].canonical)) return false;
    return true;
}

static void write_deployment(TestDraft *draft, const Call *call, Address created, const char *arguments) {
    const Contract *contract = call->function->contract;
    const char *name = word_is_zero(created)        ? NULL
                       : word_is_zero(call->target) ? literal_variable(draft, created)
                                                    : literal_address(draft, created);
    const char *value = literal_ether(draft, call->value), *imported = contracts_import(draft, contract);
    const char *encoded = arguments && *arguments ? arena_printf(&draft->arena, "abi.encode(%s)", arguments)
                                                  : literal_hex(draft, call->data);
    const char *assignment = name ? arena_printf(&draft->arena, "%s = ", name) : "";
    bool is_typed = imported && arguments && is_plain(call->function->abi->inputs);
    if (!word_is_zero(call->target)) {
        draft_line(draft, "deployAt(%s, %s, %s, %s, %s);", name, literal_address(draft, call->sender),
                   contracts_creation_code(draft, contract), encoded, value);
        return;
    }
    write_prank(draft, call);
    if (is_typed) {
        draft_line(draft,
                   word_is_zero(call->value) ? "%saddress(new %s%.0s(%s));" : "%saddress(new %s{value: %s}(%s));",
                   assignment, imported, value, arguments);
    } else {
        draft_line(draft, "%sdeploy(%s, %s, %s);", assignment, contracts_creation_code(draft, contract), encoded,
                   value);
    }
}

// Gives the address to call. A suite makes pranks of its own, which forge would refuse inside one of the test's, so
// its calls come from a relay. That pays the value too.
static const char *address_to_call(TestDraft *draft, const Call *call, Word *value) {
    const char *target = literal_address(draft, call->target);
    *value = call->value;
    bool is_attack =
        draft->sandbox->subject->rules.has_attacker && call->function->contract != draft->sandbox->subject->contract;
    if (!draft_is_for_suite(draft) || is_attack || !can_etch(call->sender)) {
        write_prank(draft, call);
        return target;
    }
    *value = word_of(0);
    const char *payment = word_is_zero(call->value) ? "" : literal_ether(draft, call->value);
    return arena_printf(&draft->arena, "sentBy(%s, %s%s%s)", literal_address(draft, call->sender), target,
                        *payment ? ", " : "", payment);
}

static void write_message(TestDraft *draft, const Call *call, const RecordedCall *recorded, const char *arguments) {
    const AbiFunction *abi = call->function->abi;
    Word wei;
    const char *target = address_to_call(draft, call, &wei), *value = literal_ether(draft, wei);
    bool pays = !word_is_zero(wei), is_limited = call->gas || (recorded && recorded->needs_gas_limit);
    const char *limit =
        is_limited ? literal_number(draft, word_of(recorded ? (uint64_t)recorded->gas : call->gas)) : "gasleft()";
    const RecordedCall *last =
        draft->recording.check.call ? &draft->recording.check : draft->recording.items + draft->recording.count - 1;
    if (recorded && recorded != last && recorded->status != STATUS_SUCCESS) {
        draft_line(draft, "tryRaw(%s, %s, %s, %s); // fails, but its cheatcodes last", target, value, limit,
                   calldata(draft, call, arguments));
        return;
    }
    const char *interface =
        arguments && (!pays || abi->mutability == ABI_PAYABLE) ? contracts_interface(draft, call->function) : NULL;
    if (!interface) {
        draft_line(draft, "callRaw(%s, %s, %s, %s);", target, value, limit, calldata(draft, call, arguments));
        return;
    }
    Text options = {0};
    if (pays) text_printf(&options, "{value: %s", value);
    if (is_limited) text_printf(&options, "%sgas: %s", pays ? ", " : "{", limit);
    if (options.length) text_add(&options, "}");
    const char *made = arena_printf(&draft->arena, "%s(%s).%s%s(%s)", interface, target, abi->name,
                                    text_finish(&options, &draft->arena), arguments);
    draft_line(draft, contracts_is_asked(draft, call->function) ? "require(%s, \"" RETURNS_FALSE "\");" : "%s;", made);
}

// The recorded call may be null.
static void write_call(TestDraft *draft, const Call *call, const RecordedCall *recorded) {
    unsigned indent = draft->indent;
    const char *arguments = begin_arguments(draft, call);
    if (draft->sandbox->subject->rules.payment == PAYMENT_FREE && !word_is_zero(call->value)) {
        const char *sender = literal_address(draft, call->sender);
        draft_line(draft, "vm.deal(%s, %s.balance + %s); // the suite's tool pays", sender, sender,
                   literal_ether(draft, call->value));
    }
    if (function_is_constructor(call->function))
        write_deployment(draft, call, recorded ? recorded->created : call->target, arguments);
    else
        write_message(draft, call, recorded, arguments);
    end_arguments(draft, indent);
}

void steps_bare_call(TestDraft *draft, const Call *call) {
    write_call(draft, call, NULL);
}

// Failed deployments are left out, and the contracts that later ones create must still land where they did.
static void keep_nonce(TestDraft *draft, const RecordedCall *recorded) {
    uint64_t made = 0;
    for (const RecordedCall *earlier = draft->recording.items; earlier < recorded; earlier++)
        made = word_is_zero(earlier->created) ? made : earlier->nonce + 1;
    if (recorded->nonce > made)
        draft_line(draft, "vm.setNonce(%s, %llu);", literal_address(draft, recorded->call->sender),
                   (unsigned long long)recorded->nonce);
}

static void write_script(TestDraft *draft, const RecordedCall *recorded, const Call *only) {
    FOR_EACH (read, &recorded->reads) set_block_value(draft, read);
    if (recorded->draws_random_values)
        draft_line(draft, "// forge draws its own random values here, which `assay replay` does not.");
    FOR_EACH (answered, &recorded->asks)
        if (needs_script(recorded, answered, only)) script_reply(draft, answered, !only);
}

static void write_scripted(TestDraft *draft, const RecordedCall *recorded, const Call *only) {
    const Call *call = only ? only : recorded->call;
    write_script(draft, recorded, only);
    if (function_is_constructor(call->function)) keep_nonce(draft, recorded);
    write_call(draft, call, call == recorded->call ? recorded : NULL);
    // The whole test is one transaction, so it does what the end of one would.
    if (recorded->drops_prank) draft_line(draft, "dropPranks();");
    FOR_EACH (slot, &recorded->transients)
        draft_line(draft, "clearTransient(%s, %s);", literal_address(draft, slot->account),
                   literal_number(draft, slot->key));
    // A refusal undoes the puppet's own count of it, so it would refuse for ever.
    FOR_EACH (answered, &recorded->asks)
        if (answered->reply && answered->reply->result == REPLY_REVERT && recorded != vector_last(&draft->recording))
            draft_line(draft, "puppet(%s).forget(%s);", literal_address(draft, answered->ask.callee),
                       selector_of(draft, answered->ask));
}

void steps_call(TestDraft *draft, const RecordedCall *recorded) {
    write_scripted(draft, recorded, NULL);
}

// Opens a block in which `data` is the call's.
static void begin_raw(TestDraft *draft, const RecordedCall *recorded) {
    write_script(draft, recorded, NULL);
    draft_line(draft, "{");
    AbiValue arguments;
    const char *spelled = values_decode(draft, &arguments, recorded->call) ? values_arguments(draft, &arguments) : NULL;
    draft_line(draft, "bytes memory data = %s;", calldata(draft, recorded->call, spelled));
}

void steps_call_with_shares(TestDraft *draft, const RecordedCall *recorded, Recipes recipes) {
    begin_raw(draft, recorded);
    FOR_EACH (recipe, &recipes)
        draft_line(draft, "putAnswer(data, %u, %s, %s);", recipe->place, literal_address(draft, recipe->account),
                   literal_hex(draft, recipe->query));
    write_prank(draft, recorded->call);
    draft_line(draft, "callRaw(%s, 0, gasleft(), data);", literal_address(draft, recorded->call->target));
    draft_line(draft, "}");
}

void steps_require_ending(TestDraft *draft, const RecordedCall *recorded) {
    bool succeeds = recorded->status == STATUS_SUCCESS;
    begin_raw(draft, recorded);
    write_prank(draft, recorded->call);
    draft_line(draft, "requireEnding(%s, data, %s, %s);", literal_address(draft, recorded->call->target),
               succeeds ? "true" : "false", literal_hex(draft, succeeds ? recorded->output : (Bytes){0}));
    draft_line(draft, "}");
}

void steps_node_alone(TestDraft *draft, const RecordedCall *recorded, size_t node) {
    write_scripted(draft, recorded, tree_call(recorded->call, node));
}

void steps_range(TestDraft *draft, size_t first, size_t end) {
    for (const RecordedCall *recorded = draft->recording.items + first; recorded < draft->recording.items + end;
         recorded++) {
        steps_surroundings(draft, recorded);
        if (recorded->has_effect &&
            (recorded->status == STATUS_SUCCESS || !function_is_constructor(recorded->call->function)))
            steps_call(draft, recorded);
    }
}
