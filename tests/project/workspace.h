// A temporary folder to write projects into. It is the working folder while a test runs.
#pragma once

#include "base/file.h"
#include "base/vector.h"
#include "check.h"
#include "project/project.h"

#define OLD_SOLC "0.4.25"
#define NEW_SOLC "0.8.28"
#define PRAGMA "pragma solidity " NEW_SOLC ";\n"

typedef struct Workspace {
    Arena arena;
    Error error;
    const char *folder, *previous_folder, *previous_path;
    const char *previous_settings[3]; // of the variables that a test may change
    Project *project;                 // the last that was loaded
    json_t *documents;
} Workspace;

int workspace_enter(void **state);
int workspace_leave(void **state);

#define WORKSPACE_TEST(name)                 \
    static void name##_in(Workspace *space); \
    static void name(void **state) {         \
        name##_in(*state);                   \
    }                                        \
    static void name##_in(UNUSED Workspace *space)

#define IN_WORKSPACE(name) cmocka_unit_test_setup_teardown(name, workspace_enter, workspace_leave)

// Releases the document when the test ends.
json_t *workspace_keep(Workspace *space, json_t *document);

void put_file(const char *path, const char *text);
void put_program(const char *path, const char *text);

// Takes the document.
void put_json(const char *path, json_t *document);

// Each takes the fields of a ProjectRequest, and fails the test unless the load goes as the name says.
#define LOAD(space, ...) workspace_load(space, &(ProjectRequest){.target = __VA_ARGS__})
#define ASSERT_REFUSED(space, message, ...) workspace_refuse(space, &(ProjectRequest){.target = __VA_ARGS__}, message)

const Project *workspace_load(Workspace *space, const ProjectRequest *request);
void workspace_refuse(Workspace *space, const ProjectRequest *request, const char *message);

// In the last project that was loaded.
const Contract *contract_called(Workspace *space, const char *name);

// The line to which the runtime code's source map puts this very text of the file; 0 if it has no such span.
unsigned mapped_line(const Contract *contract, const char *path, const char *text);

void assert_linked(const Contract *contract, const Contract *library);
