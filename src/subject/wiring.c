#include "subject/wiring.h"

#include <strings.h>

#include "base/vector.h"

static bool implements(const Contract *contract, const Contract *interface) {
    FOR_EACH (function, &interface->abi.functions)
        if (function->role == ABI_FUNCTION && !abi_find_selector(contract->abi.functions, function->selector))
            return false;
    return interface->abi.functions.count;
}

// "_priceOracle" and "oracleAddress" both ask for an Oracle, and "token" for a GovernanceToken.
static bool is_named_for(const char *parameter, const Contract *contract) {
    char stem[64];
    size_t length = 0;
    for (; *parameter && length < sizeof stem - 1; parameter++)
        if (*parameter != '_') stem[length++] = *parameter;
    stem[length] = '\0';
    char *suffix = strcasestr(stem, "addr");
    if (suffix) *suffix = '\0';
    return strlen(stem) > 3 && (strcasestr(contract->name, stem) || strcasestr(stem, contract->name));
}

bool wiring_fits(const Project *project, const AbiType *parameter, const Contract *contract) {
    static const char prefix[] = "contract ";
    if (parameter->kind != ABI_ADDRESS || contract->kind != CONTRACT_CONCRETE) return false;
    if (!string_starts_with(parameter->internal_type, prefix)) return is_named_for(parameter->name, contract);
    const char *name = parameter->internal_type + strlen(prefix);
    size_t length = strcspn(name, "[");
    FOR_EACH (type, &project->contracts)
        if (strlen((*type)->name) == length && strncmp((*type)->name, name, length) == 0 &&
            (*type == contract || implements(contract, *type)))
            return true;
    return false;
}

Contracts wiring_standalone(Arena *arena, const Project *project) {
    const Contract **chosen = ARENA_ARRAY(arena, const Contract *, project->own.count);
    size_t count = 0;
    FOR_EACH (own, &project->own) {
        const Contract *contract = *own;
        if (contract->kind != CONTRACT_CONCRETE || !contract->abi.functions.count) continue;
        if (!contract->heir && !(project->is_folder && contract->is_test_code)) chosen[count++] = contract;
    }
    return (Contracts){chosen, count};
}

typedef struct Orderer {
    const Project *project;
    Contracts wanted;
    bool *is_visited; // by contract index
    const Contract **order;
    size_t count;
} Orderer;

// The best candidate is one that is wanted anyway, then one of the project's own; a test's mock will do.
static const Contract *provider_of(const Orderer *o, const AbiType *parameter, const Contract *user) {
    const Contracts lists[] = {o->wanted, o->project->own};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH (contract, &lists[i])
            if (*contract != user && (*contract)->creation.size && wiring_fits(o->project, parameter, *contract) &&
                !contract_is_test(*contract))
                return *contract;
    return NULL;
}

static void visit(Orderer *o, const Contract *contract);

static void visit_parameters(Orderer *o, const AbiType *type, const Contract *user) {
    const Contract *provider = provider_of(o, type, user);
    if (provider) visit(o, provider);
    for (size_t i = 0; type->kind >= ABI_FIXED_ARRAY && i < (type->kind == ABI_TUPLE ? type->count : 1); i++)
        visit_parameters(o, &type->items[i], user);
}

static void visit(Orderer *o, const Contract *contract) {
    if (o->is_visited[contract->index]) return;
    o->is_visited[contract->index] = true;
    const AbiFunction *initialiser = contract_initialiser(contract);
    visit_parameters(o, contract->abi.constructor.inputs, contract);
    if (initialiser) visit_parameters(o, initialiser->inputs, contract);
    o->order[o->count++] = contract;
}

Contracts wiring_order(Arena *arena, const Project *project, Contracts wanted) {
    size_t most = project->contracts.count;
    Orderer o = {project, wanted, ARENA_ARRAY(arena, bool, most), ARENA_ARRAY(arena, const Contract *, most), 0};
    FOR_EACH (contract, &wanted) visit(&o, *contract);
    return (Contracts){o.order, o.count};
}
