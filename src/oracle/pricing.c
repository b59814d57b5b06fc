#include "oracle/pricing.h"

#include "abi/value.h"

static bool all_succeed(Runner *runner, Sequence sequence) {
    for (size_t i = runner_seek(runner, sequence_before_last(sequence)); i < sequence.count; i++) {
        if (runner_push(runner, &sequence.items[i]).status == STATUS_SUCCESS) continue;
        runner_truncate(runner, i);
        return false;
    }
    return true;
}

static bool leaf_decides(Trial *trial, Sequence variant, Call *call, const AbiLeaf *leaf,
                         bool (*has_gained)(Sandbox *)) {
    Call original = *call;
    Word price = word_at(call_arguments(call), leaf->offset);
    Word others[] = {word_of(0),         word_of(1),          word_shr(price, 1),
                     word_shl(price, 1), word_shr(price, 16), word_shl(price, 16)};
    bool decides = false;
    for (size_t i = 0; i < COUNT_OF(others) && !decides; i++) {
        word_store(call_edit_arguments(trial->arena, call, leaf->offset), abi_normalise(leaf->type, others[i]));
        decides = all_succeed(trial->runner, variant) && !has_gained(trial->sandbox);
    }
    *call = original;
    return decides;
}

bool pricing_decides(Trial *trial, bool (*has_gained)(Sandbox *sandbox)) {
    Sequence variant = sequence_copy(trial->arena, trial->sequence);
    AbiLeaves leaves = {0};
    bool decides = false;
    FOR_EACH (call, &variant) {
        if (!word_equal(call->sender, trial->sandbox->subject->settings.deployer)) continue;
        abi_find_leaves(&leaves, call->function->abi->inputs, call_arguments(call));
        FOR_EACH (leaf, &leaves)
            decides = decides || (leaf->type->kind == ABI_UINT && leaf_decides(trial, variant, call, leaf, has_gained));
    }
    vector_free(&leaves);
    return decides;
}
