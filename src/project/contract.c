#include "project/contract.h"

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
