// The input as a sequence that Echidna, Medusa or Foundry saved.
#include "abi/value.h"
#include "store/peer_corpus_format.h"
#include "target.h"

void fuzz_one(Arena *arena, Bytes input, Error *error UNUSED) {
    const Abi *abi = &fuzz_runner()->sandbox->subject->contract->abi;
    json_t *document = fuzz_json(input);
    PeerCalls calls;
    if (!peer_calls_read(arena, &calls, document)) calls.count = 0;
    FOR_EACH (call, &calls) {
        FOR_EACH (function, &abi->functions) {
            Bytes data;
            AbiValue value;
            if (peer_call_encode(arena, &data, call, abi, function) && call->form != PEER_CALLDATA)
                EXPECT(abi_decode(arena, &value, function->inputs, bytes_after(data, function->prefix.size)));
        }
    }
    json_decref(document);
}
