// The input as runtime code, for each analysis.
#include "analysis/bytecode/constants.h"
#include "analysis/bytecode/extent.h"
#include "analysis/flow/flow.h"
#include "analysis/recover/recover.h"
#include "target.h"

void fuzz_one(Arena *arena, Bytes input, Error *error UNUSED) {
    Code code = code_analyse(arena, input);
    EXPECT(extent_of_instructions(&code) <= input.size);
    Words constants = {0};
    constants_collect(&constants, &code);
    vector_free(&constants);

    Flow *flow = flow_new(&code);
    FOR_EACH (block, &flow->blocks)
        FOR_EACH (next, &block->successors)
            EXPECT(flow_contains(flow->blocks.items[*next].predecessors, (uint32_t)(block - flow->blocks.items)));
    flow_free(flow);

    Abi abi = recover_abi(arena, &code);
    FOR_EACH (function, &abi.functions)
        EXPECT(function->role != ABI_FUNCTION || abi_find_selector(abi.functions, function->selector) == function);
}
