// The input as a message from another member.
#include "campaign/cluster/message.h"
#include "target.h"

void fuzz_one(Arena *arena, Bytes input, Error *error) {
    Subject *subject = (Subject *)fuzz_runner()->sandbox->subject;
    Subjects subjects = {&subject, 1};
    ClusterMessage message, again;
    if (message_parse(arena, &message, input, subjects, error) != READ_WHOLE) return;
    Bytes printed = message_print(arena, &message, subjects);
    EXPECT(message_parse(arena, &again, printed, subjects, error) == READ_WHOLE);
    EXPECT(bytes_equal(message_print(arena, &again, subjects), printed));
    fuzz_run(arena, message.sequence);
}
