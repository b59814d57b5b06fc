// Files, paths and JSON documents. Each test runs in an empty folder of its own.
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "check.h"

typedef struct Scratch {
    Arena arena;
    Error error;
    char *folder;
} Scratch;

static int enter_scratch(void **state) {
    Scratch *scratch = NEW(Scratch);
    *state = scratch;
    char *folder = mkdtemp(arena_string(&scratch->arena, P_tmpdir "/assay tést XXXXXX"));
    if (!folder) return -1;
    scratch->folder = path_absolute(&scratch->arena, folder);
    return chdir(folder);
}

static int leave_scratch(void **state) {
    Scratch *scratch = *state;
    bool removed = chdir("/") == 0 && file_remove(scratch->folder);
    arena_free(&scratch->arena);
    error_free(&scratch->error);
    free(scratch);
    return removed ? 0 : -1;
}

#define SCRATCH_TEST(name)                   \
    static void name##_in(Scratch *scratch); \
    static void name(void **state) {         \
        name##_in(*state);                   \
    }                                        \
    static void name##_in(Scratch *scratch)

#define IN_SCRATCH(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

static void put(Scratch *scratch, const char *path, const char *text) {
    assert_true(file_write(path, bytes_of_string(text), &scratch->error));
}

static void assert_unreadable(Scratch *scratch, const char *path, const char *message) {
    assert_null(file_read_text(&scratch->arena, path, &scratch->error));
    assert_string_equal(error_message(&scratch->error), message);
}

SCRATCH_TEST(what_is_written_is_read_back) {
    Bytes binary = {(const uint8_t *)"a\0\r\n\xff", 5}, contents;
    assert_true(file_write("new/sub folder/f", binary, &scratch->error));
    assert_true(file_read(&scratch->arena, &contents, "new/sub folder/f", &scratch->error));
    assert_true(bytes_equal(contents, binary));
    assert_int_equal(contents.data[contents.size], '\0');
    assert_true(file_write("new/sub folder/f", (Bytes){0}, &scratch->error));
    assert_string_equal(file_read_text(&scratch->arena, "new/sub folder/f", &scratch->error), "");
    assert_true(file_is_folder("new") && file_exists("new/sub folder/f") && !file_is_folder("new/sub folder/f"));
}

SCRATCH_TEST(a_write_replaces_the_file_rather_than_its_contents) {
    put(scratch, "f", "old");
    assert_int_equal(link("f", "held by a reader"), 0);
    put(scratch, "f", "new");
    assert_string_equal(file_read_text(&scratch->arena, "held by a reader", &scratch->error), "old");
    assert_string_equal(file_read_text(&scratch->arena, "f", &scratch->error), "new");
}

SCRATCH_TEST(a_failed_write_names_the_cause_and_leaves_nothing) {
    assert_true(file_make_folders("out/taken/", &scratch->error));
    assert_false(file_write("out/taken", bytes_of_string("x"), &scratch->error));
    assert_string_equal(error_message(&scratch->error), "cannot write out/taken: Is a directory");
    assert_int_equal(rmdir("out/taken") || rmdir("out"), 0);
    put(scratch, "plain", "");
    assert_false(file_write("plain/a/b", bytes_of_string("x"), &scratch->error));
    assert_string_equal(error_message(&scratch->error), "cannot make the folder plain: File exists");
}

SCRATCH_TEST(a_byte_order_mark_is_dropped) {
    put(scratch, "f", "\xef\xbb\xbftext\r\n");
    assert_string_equal(file_read_text(&scratch->arena, "f", &scratch->error), "text\r\n");
}

SCRATCH_TEST(what_cannot_be_read_is_refused_with_the_cause) {
    assert_unreadable(scratch, "absent", "cannot read absent: No such file or directory");
    assert_unreadable(scratch, ".", "cannot read .: it is a folder");
    assert_true(file_write("wide", (Bytes){(const uint8_t *)"\xff\xfex\0", 4}, &scratch->error));
    assert_unreadable(scratch, "wide", "wide is not UTF-8 text (it holds NUL bytes, as UTF-16 does): save it as UTF-8");
    put(scratch, "huge", "");
    assert_int_equal(truncate("huge", FILE_SIZE_LIMIT + 1), 0);
    assert_unreadable(scratch, "huge", "cannot read huge: it is over the limit of 16 MiB");
}

SCRATCH_TEST(a_pipe_is_refused_without_waiting_for_a_writer) {
    assert_int_equal(mkfifo("pipe", 0600), 0);
    alarm(10);
    assert_unreadable(scratch, "pipe", "cannot read pipe: not a regular file");
    alarm(0);
}

SCRATCH_TEST(removal_does_not_follow_links) {
    put(scratch, "kept/f", "");
    put(scratch, "doomed/a/f", "");
    assert_int_equal(symlink("../kept", "doomed/link"), 0);
    assert_true(file_remove("doomed"));
    assert_true(!file_exists("doomed") && file_exists("kept/f"));
    assert_true(file_remove("doomed"));
}

SCRATCH_TEST(a_listing_is_sorted_and_has_no_hidden_names) {
    put(scratch, "b", "");
    put(scratch, "a/inner", "");
    put(scratch, ".hidden", "");
    Strings names = file_list(&scratch->arena, ".");
    assert_int_equal(names.count, 2);
    assert_string_equal(names.items[0], "a");
    assert_string_equal(names.items[1], "b");
    assert_int_equal(file_list(&scratch->arena, "absent").count, 0);
}

SCRATCH_TEST(paths_are_joined_and_split) {
    Arena *arena = &scratch->arena;
    assert_string_equal(path_join(arena, "a", "b"), "a/b");
    assert_string_equal(path_join(arena, "a/", "b"), "a/b");
    assert_string_equal(path_join(arena, "", "b"), "b");
    assert_string_equal(path_join(arena, "a", "/b"), "/b");
    assert_string_equal(path_folder(arena, "a/b/"), "a");
    assert_string_equal(path_folder(arena, "a"), ".");
    assert_string_equal(path_folder(arena, "/a"), "/");
    assert_string_equal(path_name("a/b.sol"), "b.sol");
    assert_string_equal(path_name("b.sol"), "b.sol");
}

SCRATCH_TEST(an_absolute_path_is_the_same_before_and_after_the_file_exists) {
    static const char *const cases[][2] = {{"link/f", "real/f"},
                                           {"link/new/g", "real/new/g"},
                                           {"./out/", "out"},
                                           {"real/../a/./b/../c", "a/c"},
                                           {"absent/../link", "real"}};
    Arena *arena = &scratch->arena;
    put(scratch, "real/f", "");
    assert_int_equal(symlink("real", "link"), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *expected = path_join(arena, scratch->folder, cases[i][1]);
        assert_string_equal(path_absolute(arena, cases[i][0]), expected);
        assert_true(file_exists(cases[i][0]) || file_make_folders(cases[i][0], &scratch->error));
        assert_string_equal(path_absolute(arena, cases[i][0]), expected);
    }
}

SCRATCH_TEST(a_relative_path_leads_from_a_folder_to_another_path) {
    static const char *const cases[][3] = {
        {"/a/b", "/a/b/c.sol", "c.sol"}, {"/a/b/", "/a/b", "."}, {"/a/b", "/a/bc", "../bc"},
        {"/a/b/c", "/a", "../.."},       {"/", "/a/b", "a/b"},   {"/a", "/", ".."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(path_relative(&scratch->arena, cases[i][0], cases[i][1]), cases[i][2]);
    assert_string_equal(path_within(&scratch->arena, "/a/b", "/a/b/..c"), "..c");
    assert_string_equal(path_within(&scratch->arena, "/a/b", "/a/c"), "/a/c");
    assert_string_equal(path_within(&scratch->arena, "/a/b", "/a"), "/a");
}

SCRATCH_TEST(the_cache_follows_the_environment) {
    setenv("HOME", "/home/user", true);
    setenv("XDG_CACHE_HOME", "/cache", true);
    assert_string_equal(path_in_cache(&scratch->arena, "x"), "/cache/assay/x");
    setenv("XDG_CACHE_HOME", "relative", true);
    assert_string_equal(path_in_cache(&scratch->arena, "x"), "/home/user/.cache/assay/x");
}

SCRATCH_TEST(json_survives_a_round_trip) {
    json_t *document = json_pack("{s:[i,f],s:s%}", "numbers", 1, 0.1, "é", "a\0b", (size_t)3);
    assert_true(json_write("out/d.json", document, &scratch->error));
    json_t *read = json_read("out/d.json", &scratch->error);
    assert_true(json_equal(read, document));
    assert_true(string_ends_with(file_read_text(&scratch->arena, "out/d.json", &scratch->error), "\n}\n"));
    json_decref(read);
    json_decref(document);
}

SCRATCH_TEST(json_fields_are_found_by_path) {
    put(scratch, "d.json", "\xef\xbb\xbf{\"evm\": {\"code\": {\"object\": \"60\"}, \"size\": 1}}\r\n");
    json_t *document = json_read("d.json", &scratch->error);
    assert_string_equal(json_string_at(document, "evm.code.object"), "60");
    assert_int_equal(json_integer_value(json_at(document, "evm.size")), 1);
    assert_null(json_string_at(document, "evm.size"));
    assert_null(json_at(document, "evm.size.more"));
    assert_null(json_at(document, "ev.size"));
    assert_null(json_at(NULL, "evm.size"));
    json_decref(document);
}

SCRATCH_TEST(faulty_json_is_refused_with_its_place) {
    put(scratch, "d.json", "{\n  \"a\": ,\n}");
    assert_null(json_read("d.json", &scratch->error));
    assert_true(string_starts_with(error_message(&scratch->error), "d.json:2:8: not valid JSON: "));
    assert_null(json_read("absent.json", &scratch->error));
    assert_string_equal(error_message(&scratch->error), "cannot read absent.json: No such file or directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(what_is_written_is_read_back),
        IN_SCRATCH(a_write_replaces_the_file_rather_than_its_contents),
        IN_SCRATCH(a_failed_write_names_the_cause_and_leaves_nothing),
        IN_SCRATCH(a_byte_order_mark_is_dropped),
        IN_SCRATCH(what_cannot_be_read_is_refused_with_the_cause),
        IN_SCRATCH(a_pipe_is_refused_without_waiting_for_a_writer),
        IN_SCRATCH(removal_does_not_follow_links),
        IN_SCRATCH(a_listing_is_sorted_and_has_no_hidden_names),
        IN_SCRATCH(paths_are_joined_and_split),
        IN_SCRATCH(an_absolute_path_is_the_same_before_and_after_the_file_exists),
        IN_SCRATCH(a_relative_path_leads_from_a_folder_to_another_path),
        IN_SCRATCH(the_cache_follows_the_environment),
        IN_SCRATCH(json_survives_a_round_trip),
        IN_SCRATCH(json_fields_are_found_by_path),
        IN_SCRATCH(faulty_json_is_refused_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
