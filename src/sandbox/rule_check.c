#include "sandbox/rule_check.h"

#include "evm/address.h"
#include "evm/precompiles/precompiles.h"
#include "sandbox/targets.h"
#include "subject/tree.h"
#include "subject/wiring.h"

bool rule_allows_sender(Sandbox *sandbox, Address sender) {
    if (LISTS_ADDRESS(&sandbox->senders, sender)) return true;
    const Subject *subject = sandbox->subject;
    if (subject->rules.has_attacker) {
        // An account that the code names may act. Nobody acts for a contract, nor for a real chain's accounts where
        // its own contracts are tested.
        if (subject->scope == SCOPE_CHAIN || (subject->scope == SCOPE_SET_UP && sandbox->overlay.chain)) return false;
        return !sandbox_account(sandbox, sender)->code->bytes.size;
    }
    return sandbox->senders.takes_any && !LISTS_ADDRESS(&sandbox->senders.excluded, sender) &&
           !precompile_at(sender, subject->rules.fork);
}

static bool names_its_function(const Call *call) {
    return !call->function->abi->prefix.size ||
           (call->data.size >= SELECTOR_SIZE && abi_selector_of(call->data) == call->function->abi->selector);
}

// Only the attacker's contract makes the calls within a reply.
static bool has_valid_tree(const Actors *actors, const Call *root) {
    size_t size = tree_size(root);
    for (size_t node = 1; node < size; node++) {
        const Call *call = tree_call(root, node);
        if (node == TREE_LIMIT || call->function->opens || call->function->is_mocks || !call->relayed ||
            !word_equal(call->sender, actors->attacker) || !names_its_function(call))
            return false;
    }
    return true;
}

static bool is_valid(const Rules *rules, const AbiValue *value) {
    const AbiType *type = value->type;
    if (type->members) return word_less(value->word, word_of(type->members));
    if (type->kind == ABI_STRING) return !rules->needs_valid_text || utf8_valid_size(value->bytes) == value->bytes.size;
    FOR_EACH (item, value)
        if (!is_valid(rules, item)) return false;
    return true;
}

static bool has_valid_arguments(const Rules *rules, const Call *call) {
    Arena arena = {0};
    AbiValue arguments;
    bool valid = abi_decode(&arena, &arguments, call->function->abi->inputs, call_arguments(call)) &&
                 is_valid(rules, &arguments);
    arena_free(&arena);
    return valid;
}

// A suite's only replies are random values, and overridden calls.
static bool is_suites_reply(Sandbox *sandbox, const Reply *reply) {
    if (word_equal(reply->ask.callee, CHEATS_ADDRESS)) return reply->result == REPLY_DATA && !reply->calls.count;
    const Call *call = reply->calls.items;
    return sandbox->subject->rules.overrides_calls && reply->result == REPLY_USUAL && reply->calls.count == 1 &&
           targets_allow(sandbox, call->target, call->function) && word_is_zero(call->value) && !call->replies.count &&
           !call->recipes.count;
}

static bool has_attackers_powers(Sandbox *sandbox, const Call *call) {
    FOR_EACH (reply, &call->replies)
        if (!is_suites_reply(sandbox, reply)) return true;
    return call->relayed || call->loan || call->recipes.count || call->gas || call->randomness || call->start_time ||
           call->start_block || !word_is_zero(call->forced_ether);
}

static const char *broken_by_deployment(const Subject *subject, const Call *call, size_t position) {
    bool is_in_turn = !call->recipes.count && position < subject->deployed.count &&
                      call->function == subject->deployed.items[position];
    if (!is_in_turn || (function_is_constructor(call->function) && !word_is_zero(call->target)))
        return "is not among the deployments";
    if (names_attacker(&subject->rules.actors, call->data)) return "puts its trust in the attacker";
    return word_equal(call->sender, subject->rules.actors.deployer) ? NULL : "is not the deployer's";
}

static const char *broken_after_set_up(Sandbox *sandbox, const Call *call) {
    bool is_anothers = !call->function->is_declared && !targets_allow(sandbox, call->target, call->function);
    if (is_anothers || call->function->contract == sandbox->subject->contract ||
        sandbox->catalog.is_barred[call->function->id])
        return "is no target";
    return call->function->is_mocks && !is_privileged(sandbox->actors, call_caller(call)) ? "is a mock's own" : NULL;
}

const char *rule_broken_by(const Runner *runner, const Call *call) {
    Sandbox *sandbox = runner->sandbox;
    const Subject *subject = sandbox->subject;
    const Rules *rules = &subject->rules;
    size_t position = runner->calls.count;
    if (!names_its_function(call)) return "has another function's selector";
    if (UNLIKELY(call->replies.count) && !has_valid_tree(sandbox->actors, call)) return "has a reply that is not valid";
    if (UNLIKELY(position < subject->deployed.count || call->function->opens))
        return broken_by_deployment(subject, call, position);
    if (UNLIKELY(call->function == sandbox->catalog.closing.function))
        return word_equal(call->target, sandbox->catalog.closing.address) ? NULL : "is no target";

    if (position - subject->deployed.count >= rules->depth) return "is past the depth";
    if (!rule_allows_sender(sandbox, call->sender)) return "has a sender that is not allowed";
    if (rules->has_attacker) return subject->scope == SCOPE_SET_UP ? broken_after_set_up(sandbox, call) : NULL;

    if (!targets_allow(sandbox, call->target, call->function)) return "is no target";
    if (has_attackers_powers(sandbox, call)) return "needs an attacker";
    if (!word_is_zero(call->value) &&
        (call->function->abi->mutability != ABI_PAYABLE || word_less(rules->max_value, call->value)))
        return "sends more ether than is allowed";
    if (call_waits(call) &&
        !call_fit_delays(&(Call){.time_delay = call->time_delay, .block_delay = call->block_delay}, rules))
        return "waits in a way that is not allowed";
    if (UNLIKELY(call->function->has_narrow_inputs) && !has_valid_arguments(rules, call))
        return "has an argument that is not valid";
    return NULL;
}

const char *rule_broken_in(Runner *runner, Sequence sequence) {
    runner_restart(runner, (Sequence){0});
    FOR_EACH (call, &sequence) {
        const char *rule = rule_broken_by(runner, call);
        if (rule) return rule;
        if (runner_push(runner, call).status == STATUS_INTERRUPTED) break;
    }
    return NULL;
}

static bool has_code(const Runner *runner, Address address) {
    return sandbox_account(runner->sandbox, address)->code->bytes.size;
}

// True if a contract that the parameter asks for has been deployed.
static bool is_at_hand(const Runner *runner, const Call *call, const AbiType *parameter) {
    const Subject *subject = runner->sandbox->subject;
    for (size_t i = 0; i < MIN(runner->calls.count, subject->deployed.count); i++) {
        const Function *function = subject->deployed.items[i];
        if (function_is_constructor(function) && function->contract != call->function->contract &&
            has_code(runner, address_of_create(subject->rules.actors.deployer, i)) &&
            wiring_fits(subject->project, parameter, function->contract))
            return true;
    }
    return false;
}

bool rule_is_wired(const Runner *runner, const Call *call) {
    AbiLeaves leaves = {0};
    Bytes arguments = call_arguments(call);
    bool is_wired = true;
    abi_find_leaves(&leaves, call->function->abi->inputs, arguments);
    FOR_EACH (leaf, &leaves)
        is_wired = is_wired && (leaf->type->kind != ABI_ADDRESS ||
                                has_code(runner, word_to_address(word_at(arguments, leaf->offset))) ||
                                !is_at_hand(runner, call, leaf->type));
    vector_free(&leaves);
    return is_wired;
}
