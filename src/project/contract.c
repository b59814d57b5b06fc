#include "project/contract.h"

#include "base/map.h"
#include "base/vector.h"

bool contract_matches(const Contract *contract, Bytes deployed) {
    Bytes code = contract->runtime;
    if (!code.size || code.size != deployed.size) return false;
    size_t start = 0;
    FOR_EACH (range, &contract->variable_ranges) {
        if (memcmp(code.data + start, deployed.data + start, range->offset - start) != 0) return false;
        start = range->offset + range->size;
    }
    return bytes_equal(bytes_after(code, start), bytes_after(deployed, start));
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
