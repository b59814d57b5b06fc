#include "proof/misdirection.h"

#include "analysis/bytecode/constants.h"
#include "analysis/bytecode/extent.h"
#include "subject/input.h"
#include "subject/parameter.h"
#include "subject/selectors.h"

static bool names_payee(const AbiType *type) {
    return PARAMETER_NAMED(type, "to", "receiver", "recipient", "beneficiary", "collector", "treasury");
}

// True for a mock, and for code that lacks most functions of the contract that upgrades itself to it.
static bool is_no_successor(const Contract *next, const Contract *upgrader) {
    if (contract_is_mock(next) && !contract_is_mock(upgrader)) return true;
    size_t kept = 0;
    FOR_EACH (function, &upgrader->abi.functions)
        kept += abi_find_selector(next->abi.functions, function->selector) != NULL;
    return abi_find_signature(upgrader->abi.functions, "proxiableUUID()") && 2 * kept < upgrader->abi.functions.count;
}

static bool is_delegation(uint8_t opcode) {
    return opcode == OP_DELEGATECALL;
}

// True for a contract whose own code never moves the token, such as one that only forwards calls.
static bool needs_no_approval(const Account *spender, const Contract *token) {
    const Code *code = spender->code;
    if (spender->native || !code->bytes.size || code->delegates || extent_has_opcode(code, is_delegation) ||
        constants_hold_selector(code, SELECTOR_TRANSFER_FROM))
        return false;
    FOR_EACH (function, &token->abi.functions)
        if (function->role == ABI_FUNCTION && function->mutability > ABI_VIEW &&
            constants_hold_selector(code, function->selector))
            return false;
    return true;
}

static bool is_mistaken(Sandbox *sandbox, const Call *call, const AbiType *parameter, Address named) {
    const AbiFunction *abi = call->function->abi;
    if (selector_handles_tokens(abi->selector))
        return selector_approves(abi->selector) && !word_equal(named, call->sender) &&
               !word_equal(named, call->target) &&
               needs_no_approval(sandbox_account(sandbox, named), call->function->contract);
    // Code without a source has no names to tell by.
    if (is_user(sandbox->actors, call->sender))
        return word_is_zero(named) && (names_payee(parameter) || !*parameter->name);
    const Contract *contract = sandbox_contract_of(sandbox, sandbox_account(sandbox, named)->code);
    if (contract && string_starts_with(abi->name, "upgrade"))
        return is_no_successor(contract, call->function->contract);
    const AbiType *function = &(AbiType){.name = abi->name};
    bool sets_payee = string_starts_with(abi->name, "set") && (names_payee(parameter) || names_payee(function));
    bool appoints =
        PARAMETER_NAMED(function, "admin", "owner", "ownership", "governor", "governance", "guardian", "pauser");
    return (sets_payee || appoints) && !word_equal(named, call->sender) &&
           sandbox_account(sandbox, named)->code->bytes.size;
}

Sequence misdirection_undo(Arena *arena, Sandbox *sandbox, Sequence sequence) {
    Sequence mended = sequence_join(arena, sequence, (Sequence){0});
    Inputs inputs = {0};
    bool has_any = false;
    for (size_t i = 0; i < mended.count; i++) {
        const Call *call = &mended.items[i];
        if (is_attacker(sandbox->actors, call->sender)) continue;
        inputs_list(&inputs, sandbox->subject, mended, i, INPUT_VALUE);
        FOR_EACH (input, &inputs) {
            if (input->kind != INPUT_ARGUMENT || input->node || input->type->kind != ABI_ADDRESS ||
                !is_mistaken(sandbox, call, input->type, input_get(mended, input)))
                continue;
            input_set(arena, mended, input, call->sender);
            has_any = true;
        }
    }
    inputs_free(&inputs);
    return has_any ? mended : (Sequence){0};
}
