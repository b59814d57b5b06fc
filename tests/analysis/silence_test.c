#include "analysis/source/silence.h"

#include "check.h"

// Whether a finding of the kind at the text's $ is silenced.
static bool covers(const char *text, const char *kind) {
    uint32_t starts[16] = {0};
    Source source = {.name = "A.sol", .text = bytes_of_string(text), .line_starts = {starts, 1}};
    for (uint32_t i = 0; text[i]; i++)
        if (text[i] == '\n') starts[source.line_starts.count++] = i + 1;
    return silence_covers((Span){.source = &source, .offset = (uint32_t)(strchr(text, '$') - text), .length = 1}, kind);
}

TEST(a_comment_on_the_line_or_alone_above_covers_it) {
    static const char *const texts[] = {
        "$; // assay-ignore",
        "$; // assay-ignore\r\n",
        "/*assay-ignore*/ $;",
        "a;\r\n  // assay-ignore: intended\r\n$;\r\n",
        "/// assay-ignore reentrancy\r\n/// @notice Pays.\r\n$;",
        "/**\n * assay-ignore ether-leak , reentrancy\n */\n$;",
        "f(\"\\\"\", '\"'); $; // assay-ignore",
        "// it's so\n$; // assay-ignore",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (!covers(texts[i], "reentrancy")) fail_msg("%s", texts[i]);
}

TEST(nothing_else_does) {
    static const char *const texts[] = {
        "a; // assay-ignore\n$;",  "/* assay-ignore */ a;\n$;",    "// assay-ignore\n\n$;",   "$;\n// assay-ignore",
        "$(\"// assay-ignore\");", "$('\\' /* assay-ignore */');", "$; // assay-ignored",     "$; // no-assay-ignore",
        "$ = assay-ignore;",       "$(\"assay-ignore\"); /* ",     "// assay-ignore\na;\n$;",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (covers(texts[i], "reentrancy")) fail_msg("%s", texts[i]);
    assert_false(silence_covers((Span){0}, "reentrancy"));
}

TEST(a_list_covers_only_its_kinds) {
    const char *text = "$; // assay-ignore reentrancy, ether-leak: unlike tx-origin, token-leak";
    assert_true(covers(text, "reentrancy") && covers(text, "ether-leak"));
    assert_false(covers(text, "tx-origin") || covers(text, "token-leak") || covers(text, "ether"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_comment_on_the_line_or_alone_above_covers_it),
                                       cmocka_unit_test(nothing_else_does),
                                       cmocka_unit_test(a_list_covers_only_its_kinds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
