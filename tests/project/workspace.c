#include "workspace.h"
#include "project/load/load.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *const variables[] = {"PATH", "HOME", "XDG_CACHE_HOME"};

int workspace_enter(void **state) {
    Workspace *space = *state = NEW(Workspace);
    char folder[] = "/tmp/assay test.XXXXXX";
    const char *path = getenv("PATH");
    if (!path || !mkdtemp(folder)) return -1;
    space->documents = json_array();
    space->folder = path_absolute(&space->arena, folder);
    space->previous_folder = path_absolute(&space->arena, ".");
    space->previous_path = arena_string(&space->arena, path);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        space->previous_settings[i] = value ? arena_string(&space->arena, value) : NULL;
    }
    return chdir(folder);
}

int workspace_leave(void **state) {
    Workspace *space = *state;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (space->previous_settings[i])
            setenv(variables[i], space->previous_settings[i], 1);
        else
            unsetenv(variables[i]);
    }
    bool left = !chdir(space->previous_folder) && file_remove(space->folder);
    project_free(space->project);
    json_decref(space->documents);
    error_free(&space->error);
    arena_free(&space->arena);
    free(space);
    return left ? 0 : -1;
}

json_t *workspace_keep(Workspace *space, json_t *document) {
    assert_int_equal(json_array_append_new(space->documents, document), 0);
    return document;
}

void put_file(const char *path, const char *text) {
    Error error = {0};
    if (!file_write(path, bytes_of_string(text), &error)) fail_msg("%s", error_message(&error));
}

void put_program(const char *path, const char *text) {
    put_file(path, text);
    assert_int_equal(chmod(path, 0755), 0);
}

void put_json(const char *path, json_t *document) {
    Error error = {0};
    assert_non_null(document);
    if (!json_write(path, document, &error)) fail_msg("%s", error_message(&error));
    json_decref(document);
}

const Project *workspace_load(Workspace *space, const ProjectRequest *request) {
    project_free(space->project);
    space->project = project_load(request, &space->error);
    if (!space->project) fail_msg("%s", error_message(&space->error));
    return space->project;
}

void workspace_refuse(Workspace *space, const ProjectRequest *request, const char *message) {
    project_free(space->project);
    space->project = project_load(request, &space->error);
    if (space->project) fail_msg("%s was loaded", request->target);
    if (!strstr(error_message(&space->error), message))
        fail_msg("expected \"%s\" in: %s", message, error_message(&space->error));
}

const Contract *contract_called(Workspace *space, const char *name) {
    const Contract *contract = project_find(space->project, name, &space->error);
    if (!contract) fail_msg("%s", error_message(&space->error));
    return contract;
}

unsigned mapped_line(const Contract *contract, const char *path, const char *text) {
    for (size_t pc = 0; pc < contract->runtime.size; pc++) {
        Span span = source_map_at(contract->runtime_map, pc);
        if (span.source && string_equal(span.source->path, path) && bytes_equal(span_text(span), bytes_of_string(text)))
            return source_line_at(span.source, span.offset);
    }
    return 0;
}

void assert_linked(const Contract *contract, const Contract *library) {
    uint8_t word[WORD_SIZE];
    word_store(word, library->library_address);
    assert_false(word_is_zero(library->library_address));
    assert_non_null(
        memmem(contract->runtime.data, contract->runtime.size, word + WORD_SIZE - ADDRESS_SIZE, ADDRESS_SIZE));
    assert_true(contract->libraries.count);
    assert_ptr_equal(contract->libraries.items[contract->libraries.count - 1], library);
}
