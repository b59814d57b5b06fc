// The input as Solidity that a language model wrote for a harness.
#include "harness/members.h"
#include "project/solidity/lexer.h"
#include "target.h"

// What is accepted names no cheatcode, and leaves the code that follows it as it is.
static void check(Arena *arena, WrittenMember member) {
    if (member.objection) return;
    const char *file = arena_printf(arena, "{\n%s\n} after", member.code);
    Token token = token_after((Token){file, 0});
    for (int depth = 1; depth; depth += token_nesting(token)) {
        token = token_after(token);
        EXPECT(token.length && !token_is_among(token, " vm assembly delegatecall "));
    }
    EXPECT(string_equal(token.start, "} after"));
}

void fuzz_one(Arena *arena, Bytes input, Error *error UNUSED) {
    WrittenMembers members = members_read(arena, (const char *)input.data);
    FOR_EACH (member, &members) check(arena, *member);
    check(arena, members_read_body(arena, (const char *)input.data));
}
