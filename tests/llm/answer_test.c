#include "llm/answer.h"

#include "check.h"

static void assert_code(const char *content, const char *expected) {
    json_t *answer = answer_extract(content);
    assert_non_null(json_string_at(answer, "code"));
    assert_string_equal(json_string_at(answer, "code"), expected);
    json_decref(answer);
}

TEST(code_in_a_string_may_be_written_as_it_stands) {
    assert_code("{\"code\": \"if (a) {\n\tb = 1;\r\n}\"}", "if (a) {\n\tb = 1;\r\n}");
    assert_code("{\"code\": \"f('\\x19', 'it\\'s')\"}", "f('\\x19', 'it\\'s')");
    assert_code("{\"code\": \"f(\\\"}\\\", \\\"\\\\\\\");\\n\\u0041\"}", "f(\"}\", \"\\\");\nA");
    assert_null(answer_extract("{\"code\": \"cut off\\"));
}

TEST(code_in_the_prose_around_an_answer_is_passed_over) {
    Text text = {0};
    for (int i = 0; i < 100; i++) text_add(&text, "function f() { g(); }\n");
    text_add(&text, "{\n  \"code\": \"x\"\n} and then receive() external payable {}");
    assert_code(text_string(&text), "x");
    text_free(&text);
}

static bool fits_lists(const char *content, size_t least) {
    json_t *schema = schema_of_object(json_pack("{so so}", "a", schema_of_list(schema_of_string(), least, 4), "b",
                                                schema_of_list(schema_of_string(), least, 4)));
    json_t *answer = answer_extract(content);
    bool fits = answer_fits(answer, schema);
    json_decref(answer);
    json_decref(schema);
    return fits;
}

TEST(empty_lists_fit_only_a_schema_that_allows_them) {
    assert_true(fits_lists("{\"a\": [], \"b\": []}", 0));
    assert_false(fits_lists("{\"a\": [], \"b\": []}", 1));
    assert_true(fits_lists("{\"a\": [], \"b\": [\"x\"]}", 1));
    assert_false(fits_lists("{\"a\": \"none\", \"c\": []}", 0));
    assert_false(fits_lists("Nothing.", 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_in_a_string_may_be_written_as_it_stands),
        cmocka_unit_test(code_in_the_prose_around_an_answer_is_passed_over),
        cmocka_unit_test(empty_lists_fit_only_a_schema_that_allows_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
