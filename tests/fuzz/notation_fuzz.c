// The input as a sequence that a person wrote, for `assay run`.
#include "sandbox/rule_check.h"
#include "store/sequence_text.h"
#include "target.h"

void fuzz_one(Arena *arena, Bytes input, Error *error) {
    Runner *runner = fuzz_runner();
    SequenceText reader = sequence_text_open(arena, (const char *)input.data, runner->sandbox);
    while (sequence_text_has_more(&reader)) {
        const TextLine *before = reader.next;
        Call call;
        if (!sequence_text_read(&reader, &call, error)) return;
        EXPECT(reader.next > before);
        if (function_is_constructor(call.function) && !runner->calls.count)
            call.function = runner->sandbox->subject->deployed.items[0];
        if (rule_broken_by(runner, &call)) return;
        Outcome outcome = runner_push(runner, &call);
        if (outcome.status != STATUS_SUCCESS && function_is_constructor(call.function)) return;
        formulas_note_result(&reader.formulas, &call, &outcome);
    }
}
