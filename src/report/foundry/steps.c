#include "report/foundry/steps.h"

#include "report/foundry/contracts.h"
#include "report/foundry/values.h"
#include "sandbox/attacker/stand_in_token.h"

enum { LAST_PRECOMPILE = 0x100 };

bool steps_can_etch(Address account) {
    bool is_precompile = !word_is_zero(account) && word_clamp(account) <= LAST_PRECOMPILE;
    return !is_precompile && !word_equal(account, CHEATS_ADDRESS) && !word_equal(account, CONSOLE_ADDRESS);
}

static const Reply *reply_to(const RecordedCall *recorded, const Call *call, const Ask *ask) {
    size_t index = (size_t)(ask - recorded->asks.items);
    const Reply *reply = index < call->replies.count ? &call->replies.items[index] : NULL;
    if (!reply || reply->kind == REPLY_USUAL) return NULL;
    if (ask->has_only_stipend) return reply->kind == REPLY_REVERT ? reply : NULL;
    return reply->kind != REPLY_REENTER || (is_attacker(ask->account) && !ask->is_delegated) ? reply : NULL;
}

const char *steps_player_of(const TestDraft *draft, Address account) {
    const char *player = "Obliging";
    FOR_EACH (recorded, &draft->recording) {
        FOR_EACH (ask, &recorded->asks) {
            if (!word_equal(ask->account, account)) continue;
            if (token_knows(ask->selector) && !is_attacker(account) && !sandbox_has_sender(draft->sandbox, account))
                return "PuppetToken";
            if (reply_to(recorded, recorded->call, ask)) player = "Puppet";
        }
    }
    return player;
}

void steps_add_stand_in(TestDraft *draft, Address account) {
    if (!steps_can_etch(account) || word_equal(account, ATTACKER_CONTRACT)) return;
    const char *name = draft_address(draft, account);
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
        const char *target = draft_address(draft, call->target);
        draft_line(draft, "vm.deal(%s, %s.balance + %s); // forced in", target, target,
                   draft_ether(draft, call->forced_ether));
    }
    if (recorded->loan_slot)
        draft_line(draft, "lend(%s, bytes32(%s), %s); // to the attacker",
                   draft_address(draft, recorded->loan_slot->account),
                   word_hex(recorded->loan_slot->key, 2 * WORD_SIZE).text, draft_number(draft, call->loan->amount));
    if (recorded->was_funded)
        draft_line(draft, "vm.deal(%s, %s);", draft_address(draft, call->sender), draft_number(draft, ACTOR_BALANCE));
    FOR_EACH (account, &recorded->sized) steps_add_stand_in(draft, *account);
    FOR_EACH (ask, &recorded->asks) {
        if (is_attacker(ask->account)) draft_address(draft, ask->account);
        if (reply_to(recorded, call, ask) || (ask->selector && !sandbox_has_sender(draft->sandbox, ask->account)))
            steps_add_stand_in(draft, ask->account);
    }
}

// A test of a block dependency varies `luck`.
static void set_block_value(TestDraft *draft, const BlockRead *read) {
    const char *lucky = arena_printf(&draft->arena, "bytes32(%s%s)", word_hex(read->value, 2 * WORD_SIZE).text,
                                     draft->finding->kind == BUG_BLOCK_DEPENDENCY ? " ^ luck" : "");
    const char *number = draft_number(draft, read->value);
    switch (read->opcode) {
    case OP_BLOCKHASH:
        draft_line(draft, "vm.setBlockhash(vm.getBlockNumber() - %llu, %s);", (unsigned long long)read->age, lucky);
        break;
    case OP_PREVRANDAO: draft_line(draft, "vm.prevrandao(%s);", lucky); break;
    case OP_COINBASE:
        draft_line(draft, "vm.coinbase(address(uint160(%s%s)));", number,
                   draft->finding->kind == BUG_BLOCK_DEPENDENCY ? " ^ luck" : "");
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
    if (!arguments || abi->role != ABI_FUNCTION) return draft_hex(draft, call->data);
    if (!draft_is_identifier(abi->name)) // it may be known only by its selector
        return arena_printf(&draft->arena, "abi.encodeWithSelector(0x%08x%s%s)", abi->selector, *arguments ? ", " : "",
                            arguments);
    return arena_printf(&draft->arena, "abi.encodeWithSignature(%s%s%s)",
                        draft_string(draft, bytes_of_string(abi->signature)), *arguments ? ", " : "", arguments);
}

static const char *returned_data(TestDraft *draft, const Reply *reply) {
    if (reply->size == WORD_SIZE)
        return arena_printf(&draft->arena, "abi.encode(%s)", draft_number(draft, reply->word));
    uint8_t *data = arena_take(&draft->arena, reply->size + WORD_SIZE);
    for (uint32_t at = 0; at < reply->size; at += WORD_SIZE) word_store(data + at, reply->word);
    return draft_hex(draft, (Bytes){data, reply->size});
}

static const char *selector_of(TestDraft *draft, const Ask *ask) {
    return ask->selector ? arena_printf(&draft->arena, "0x%08x", ask->selector) : "0";
}

static void script_move(TestDraft *draft, const Ask *ask, const Reply *reply) {
    const char *account = draft_address(draft, ask->account), *selector = selector_of(draft, ask);
    if (!reply) {
        draft_line(draft, "puppet(%s).willOblige(%s);", account, selector);
    } else if (reply->kind == REPLY_REVERT) {
        draft_line(draft, "puppet(%s).willRevert(%s);", account, selector);
    } else if (reply->kind == REPLY_DATA) {
        draft_line(draft, "puppet(%s).willReturn(%s, %s);", account, selector, returned_data(draft, reply));
    } else {
        unsigned indent = draft->indent;
        const Call *reentry = reply->reentry;
        const char *data = calldata(draft, reentry, begin_arguments(draft, reentry));
        draft_line(draft, "puppet(%s).willReenter(%s, %s, %s, %s);", account, selector,
                   draft_address(draft, reentry->target), draft_ether(draft, reentry->value), data);
        end_arguments(draft, indent);
    }
}

// A usual reply has to be scripted only to keep a later one in its place.
static bool comes_before_a_move(const RecordedCall *recorded, const Call *call, const Ask *ask) {
    for (const Ask *later = ask + 1; later <= vector_last(&recorded->asks); later++)
        if (word_equal(later->account, ask->account) && later->selector == ask->selector &&
            reply_to(recorded, call, later))
            return !ask->has_only_stipend;
    return false;
}

static void write_prank(TestDraft *draft, const Call *call) {
    const char *origin = draft_address(draft, call->sender);
    draft_line(draft, "vm.prank(%s, %s);%s", call->relayed ? draft_address(draft, ATTACKER_CONTRACT) : origin, origin,
               call->relayed && !is_attacker(call->sender) ? " // who is lured into calling the attacker's contract"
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
    const char *name = word_is_zero(created) ? NULL : draft_address(draft, created);
    if (name && word_is_zero(call->target)) draft_find_member(draft, created)->is_variable = true;
    const char *value = draft_ether(draft, call->value), *imported = contracts_import(draft, contract);
    const char *encoded = arguments && *arguments ? arena_printf(&draft->arena, "abi.encode(%s)", arguments)
                                                  : draft_hex(draft, call->data);
    const char *assignment = name ? arena_printf(&draft->arena, "%s = ", name) : "";
    bool is_typed = imported && arguments && is_plain(call->function->abi->inputs);
    if (!word_is_zero(call->target)) {
        draft_line(draft, "deployAt(%s, %s, %s, %s, %s);", name, draft_address(draft, call->sender),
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
    const char *target = draft_address(draft, call->target);
    *value = call->value;
    if (!draft_is_for_suite(draft) || !steps_can_etch(call->sender)) {
        write_prank(draft, call);
        return target;
    }
    *value = word_of(0);
    const char *payment = word_is_zero(call->value) ? "" : draft_ether(draft, call->value);
    return arena_printf(&draft->arena, "sentBy(%s, %s%s%s)", draft_address(draft, call->sender), target,
                        *payment ? ", " : "", payment);
}

static void write_message(TestDraft *draft, const Call *call, const RecordedCall *recorded, const char *arguments) {
    const AbiFunction *abi = call->function->abi;
    Word wei;
    const char *target = address_to_call(draft, call, &wei), *value = draft_ether(draft, wei);
    bool pays = !word_is_zero(wei), is_limited = call->gas || (recorded && recorded->needs_gas_limit);
    const char *limit =
        is_limited ? draft_number(draft, word_of(recorded ? (uint64_t)recorded->gas : call->gas)) : "gasleft()";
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
        const char *sender = draft_address(draft, call->sender);
        draft_line(draft, "vm.deal(%s, %s.balance + %s); // the suite's tool pays", sender, sender,
                   draft_ether(draft, call->value));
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
        draft_line(draft, "vm.setNonce(%s, %llu);", draft_address(draft, recorded->call->sender),
                   (unsigned long long)recorded->nonce);
}

void steps_call(TestDraft *draft, const RecordedCall *recorded, const Call *call) {
    FOR_EACH (read, &recorded->reads) set_block_value(draft, read);
    FOR_EACH (ask, &recorded->asks) {
        const Reply *reply = reply_to(recorded, call, ask);
        if (reply || comes_before_a_move(recorded, call, ask)) script_move(draft, ask, reply);
    }
    if (function_is_constructor(call->function)) keep_nonce(draft, recorded);
    write_call(draft, call, recorded);
    // The whole test is one transaction, so it does what the end of one would.
    if (recorded->drops_prank) draft_line(draft, "dropPranks();");
    FOR_EACH (slot, &recorded->transients)
        draft_line(draft, "clearTransient(%s, %s);", draft_address(draft, slot->account),
                   draft_number(draft, slot->key));
    // A refusal undoes the puppet's own count of it, so it would refuse for ever.
    FOR_EACH (ask, &recorded->asks) {
        const Reply *reply = reply_to(recorded, call, ask);
        if (reply && reply->kind == REPLY_REVERT && recorded != vector_last(&draft->recording))
            draft_line(draft, "puppet(%s).forget(%s);", draft_address(draft, ask->account), selector_of(draft, ask));
    }
}

void steps_range(TestDraft *draft, size_t first, size_t end) {
    for (const RecordedCall *recorded = draft->recording.items + first; recorded < draft->recording.items + end;
         recorded++) {
        steps_surroundings(draft, recorded);
        if (recorded->has_effect &&
            (recorded->status == STATUS_SUCCESS || !function_is_constructor(recorded->call->function)))
            steps_call(draft, recorded, recorded->call);
    }
}
