#include "target.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "project/load/load.h"
#include "sandbox/print/names.h"
#include "sandbox/setup/genesis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    fuzz_one(&arena, (Bytes){(const uint8_t *)arena_substring(&arena, (const char *)data, size), size}, &error);
    error_free(&error);
    arena_free(&arena);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    abort();
}

const char *fuzz_take_line(Arena *arena, Bytes *input) {
    if (!input->size) return "";
    Bytes line = bytes_take_line(input);
    return arena_substring(arena, (const char *)line.data, line.size);
}

json_t *fuzz_json(Bytes input) {
    return input.size ? json_loadb((const char *)input.data, input.size, JSON_ALLOW_NUL, NULL) : NULL;
}

const char *fuzz_file(Bytes input) {
    static int descriptor;
    static char path[32];
    if (!descriptor) descriptor = memfd_create("input", MFD_CLOEXEC);
    EXPECT(!ftruncate(descriptor, 0) && pwrite(descriptor, input.data, input.size, 0) == (ssize_t)input.size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

Runner *fuzz_runner(void) {
    static const ProjectRequest request = {.target = "tests/fuzz/Bank.sol"};
    static Runner runner;
    if (!runner.sandbox) {
        Error error = {0};
        Project *project = project_load(&request, &error);
        Subject *subject = project
                               ? subject_of_audit(project, (Contracts){(const Contract *[]){*project->own.items}, 1},
                                                  SCOPE_CONTRACT, &error)
                               : NULL;
        runner.sandbox = subject ? sandbox_new(subject, &error) : NULL;
        if (!runner.sandbox) fuzz_fail(__FILE__, __LINE__, error_message(&error));
    }
    runner_restart(&runner, (Sequence){0});
    return &runner;
}

void fuzz_run(Arena *arena, Sequence sequence) {
    Runner *runner = fuzz_runner();
    FOR_EACH (call, &sequence)
        if (runner_push(runner, call).status != STATUS_SUCCESS && function_is_constructor(call->function)) return;
    EXPECT(names_of_steps(arena, runner->sandbox, sequence).count == sequence.count);
}
