#include "base/process.h"
#include "workspace.h"

WORKSPACE_TEST(arguments_input_and_environment_arrive_as_given) {
    Command echo = {.arguments = ARGUMENTS("printf", "%s|", "a b", "$HOME;")};
    assert_string_equal(process_output(&space->arena, &echo, &space->error), "a b|$HOME;|");
    Command environment = {.arguments = ARGUMENTS("printenv", "HOME"), .environment = ARGUMENTS("HOME=elsewhere")};
    assert_string_equal(process_output(&space->arena, &environment, &space->error), "elsewhere\n");
    // More than a pipe holds.
    const char *large = arena_printf(&space->arena, "%*s", 1 << 20, "end");
    Command copy = {.arguments = ARGUMENTS("cat"), .input = bytes_of_string(large)};
    assert_string_equal(process_output(&space->arena, &copy, &space->error), large);
}

WORKSPACE_TEST(failures_are_named) {
    put_program("fails", "#!/bin/sh\necho why >&2\nexit 3\n");
    assert_null(process_output(&space->arena, &(Command){.arguments = ARGUMENTS("./fails")}, &space->error));
    assert_string_equal(error_message(&space->error), "fails failed with status 3:\nwhy");
    assert_null(process_output(&space->arena, &(Command){.arguments = ARGUMENTS("no-such-program")}, &space->error));
    assert_string_equal(error_message(&space->error), "cannot run no-such-program: it is not in PATH");
}

WORKSPACE_TEST(a_relative_path_starts_at_the_commands_folder) {
    put_program("inner/greets", "#!/bin/sh\necho hello\n");
    Command command = {.arguments = ARGUMENTS("./greets"), .folder = "inner"};
    assert_string_equal(process_output(&space->arena, &command, &space->error), "hello\n");
    command.folder = NULL;
    assert_null(process_output(&space->arena, &command, &space->error));
    assert_string_equal(error_message(&space->error), "cannot run ./greets: No such file or directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(arguments_input_and_environment_arrive_as_given),
        IN_WORKSPACE(failures_are_named),
        IN_WORKSPACE(a_relative_path_starts_at_the_commands_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
