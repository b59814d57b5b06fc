#include "project/contract.h"

#include "base/map.h"
#include "base/vector.h"

const json_t *contract_definition(const Contract *contract) {
    size_t i;
    const json_t *node;
    json_array_foreach(json_at(contract->source ? source_ast(contract->source) : NULL, "nodes"), i, node) {
        const char *type = json_string_at(node, "nodeType"), *name = json_string_at(node, "name");
        if (type && name && string_equal(type, "ContractDefinition") && string_equal(name, contract->name)) return node;
    }
    return NULL;
}

bool contract_matches(const Contract *contract, Bytes deployed) {
    Bytes code = contract->runtime;
    if (contract->is_vyper) deployed.size = MIN(deployed.size, code.size); // its immutables follow the code
    if (!code.size || code.size != deployed.size) return false;
    size_t start = 0;
    FOR_EACH (range, &contract->variable_ranges) {
        if (memcmp(code.data + start, deployed.data + start, range->offset - start) != 0) return false;
        start = range->offset + range->size;
    }
    return bytes_equal(bytes_after(code, start), bytes_after(deployed, start));
}

const AbiFunction *contract_initialiser(const Contract *contract) {
    static const char *const names[] = {"initialize", "initialise", "init"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        FOR_EACH (function, &contract->abi.functions)
            if (function->mutability > ABI_VIEW && string_equal(function->name, names[i])) return function;
    return NULL;
}

bool contract_inherits(const Contract *heir, const Contract *base) {
    VECTOR(const Contract *) pending = {0};
    Map seen = {0};
    vector_push(&pending, heir);
    bool found = false;
    while (pending.count && !found) {
        const Contract *child = pending.items[--pending.count];
        FOR_EACH (parent, &child->parents) {
            found |= *parent == base;
            if (map_add(&seen, (uintptr_t)*parent)) vector_push(&pending, *parent);
        }
    }
    map_free(&seen);
    vector_free(&pending);
    return found;
}

bool contract_creates(const Contract *creator, const Contract *created) {
    Bytes outer = creator->creation, inner = created->creation;
    return inner.size && outer.size > inner.size && memmem(outer.data, outer.size, inner.data, inner.size);
}

bool contract_has_own_code(const Contract *contract) {
    if (!contract_is_mock(contract))
        return contract->source && !contract->source->is_dependency && contract->kind != CONTRACT_INTERFACE;
    FOR_EACH (parent, &contract->parents)
        if (contract_has_own_code(*parent)) return true;
    return false;
}
