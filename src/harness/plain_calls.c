#include "harness/plain_calls.h"

#include "sandbox/targets.h"

PlainCalls plain_calls_begin(Sandbox *sandbox, Arena *arena) {
    Vm *vm = sandbox->vm;
    PlainCalls plain = {sandbox, arena, ARENA_NEW(arena, Transcript), .timestamp = vm->block.timestamp,
                        .number = vm->block.number};
    *plain.transcript = transcript_new(vm);
    vm->observer = &plain.transcript->observer;
    return plain;
}

// A suite's targets are only its handlers, so there a proxy's function goes by its selector.
static const Function *function_called(Sandbox *sandbox, const SeenCall *seen) {
    uint32_t selector = abi_selector_of(seen->data);
    const Target *target = targets_find(sandbox, seen->recipient, selector);
    if (target) return target->function;
    const Contract *contract = sandbox_contract_of(sandbox, sandbox_account(sandbox, seen->recipient)->code);
    const AbiFunction *abi = contract ? abi_dispatch(&contract->abi, seen->data) : NULL;
    const Function *own = abi ? subject_find_function(sandbox->subject, contract, abi->signature) : NULL;
    if (sandbox->subject->rules.has_attacker || (abi && abi->role == ABI_FUNCTION)) return own;
    return subject_find_selector(sandbox->subject, selector) ?: own;
}

static uint32_t delay_between(Word earlier, Word later) {
    return (uint32_t)MIN(word_clamp(word_sub(later, earlier)), UINT32_MAX);
}

static const char *take(PlainCalls *plain, const SeenCall *seen, const Harness *actors_of) {
    const Account *recipient = sandbox_account(plain->sandbox, seen->recipient);
    if (seen->depth != 1 || seen->is_undone || recipient->native || !recipient->code->bytes.size) return NULL;
    if (seen->opcode != OP_CALL) return "creates a contract, or runs another's code";
    if (actors_of && !harness_has_actor(actors_of, seen->sender))
        return "makes a call as no actor; use asActor or actAs";
    const Function *function = function_called(plain->sandbox, seen);
    if (!function) return "calls a contract that is not under test";
    vector_push(&plain->calls,
                (Call){function, seen->recipient, seen->sender, seen->value, bytes_copy(plain->arena, seen->data),
                       .time_delay = delay_between(plain->timestamp, seen->timestamp),
                       .block_delay = delay_between(plain->number, seen->number)});
    plain->timestamp = seen->timestamp;
    plain->number = seen->number;
    return NULL;
}

const char *plain_calls_take(PlainCalls *plain, const Harness *actors_of) {
    const char *offence = NULL;
    FOR_EACH (seen, &plain->transcript->calls) offence = offence ?: take(plain, seen, actors_of);
    plain->transcript->calls.count = 0;
    arena_reset(&plain->transcript->arena);
    return offence;
}

uint64_t plain_calls_final_wait(const PlainCalls *plain) {
    return word_clamp(word_sub(plain->sandbox->vm->block.timestamp, plain->timestamp));
}

Sequence plain_calls_end(PlainCalls *plain) {
    Sequence calls = {ARENA_COPY_ITEMS(plain->arena, plain->calls), plain->calls.count};
    plain->sandbox->vm->observer = NULL;
    transcript_free(plain->transcript);
    vector_free(&plain->calls);
    return calls;
}
