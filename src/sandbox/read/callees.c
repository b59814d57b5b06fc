#include "sandbox/read/callees.h"

static void offer(Targets *candidates, Target target, const char *name) {
    if (!string_equal(target.function->abi->name, name)) return;
    FOR_EACH (known, candidates)
        if (word_equal(known->address, target.address) &&
            string_equal(known->function->abi->signature, target.function->abi->signature))
            return;
    vector_push(candidates, target);
}

// What the search may call comes first. Failing that, a contract with a fallback may be a proxy for any other.
Targets callees_named(Sandbox *sandbox, const Address *address, const char *name) {
    Targets candidates = {0};
    FOR_EACH (target, &sandbox->catalog.targets)
        if (!address || word_equal(target->address, *address)) offer(&candidates, *target, name);
    FOR_EACH (instance, &sandbox->catalog.instances) {
        if (!instance->contract || (address ? !word_equal(instance->address, *address) : candidates.count)) continue;
        Functions functions = subject_functions(sandbox->subject, instance->contract);
        bool has_fallback = false;
        FOR_EACH (function, &functions) {
            has_fallback |= function->abi->role == ABI_FALLBACK && function->is_declared;
            if (!function_is_constructor(function)) offer(&candidates, (Target){instance->address, function}, name);
        }
        if (!address || !has_fallback || candidates.count) continue;
        FOR_EACH (function, &sandbox->subject->functions)
            if (function->abi->role == ABI_FUNCTION) offer(&candidates, (Target){*address, function}, name);
    }
    return candidates;
}
