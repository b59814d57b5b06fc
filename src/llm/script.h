// A sequence as a model writes it, and its check against the ABI and the sandbox's rules. Only what passes is run, so
// a model can make no call that the search itself could not.
#pragma once

#include "llm/menu.h"
#include "sandbox/read/formula.h"
#include "sandbox/runner.h"

// Each field is as it was written.
typedef struct ScriptLine {
    const char *function;
    Strings arguments;
    const char *sender, *value, *wait;
} ScriptLine;

typedef struct Script {
    ScriptLine *items;
    size_t count;
    size_t left_out;         // calls that followed those
    const char *deployments; // a list for deployments.h, as JSON; null for none
} Script;

// Takes what it can of {"deployments": [...], "calls": [...]} or of a bare list, up to that many calls.
Script script_read(Arena *arena, const json_t *sequence, size_t most);

// With lines of its own, to change.
Script script_copy(Arena *arena, const Script *script);

// As JSON, a call to a line.
const char *script_text(Arena *arena, const Script *script);

bool lines_equal(const ScriptLine *a, const ScriptLine *b);
bool scripts_equal(const Script *a, const Script *b);

// Adds those two fields of a sequence to a schema's, which it takes over, and gives the object's schema.
json_t *script_schema(const Menu *menu, json_t *fields, size_t least, size_t most);

// Of one call's arguments.
json_t *script_arguments_schema(const Menu *menu);

// SmartFuzz's names for what is wrong with a call before it runs, and two of our own.
typedef enum Signal {
    SIGNAL_NONE,
    SIGNAL_FUNCTION_NOT_FOUND,
    SIGNAL_ARGUMENT_MISMATCH,
    SIGNAL_SENDER_ERROR,
    SIGNAL_NON_PAYABLE_FUNCTION,
    SIGNAL_INCORRECT_TRANSACTION_VALUE,
    SIGNAL_INCORRECT_WAIT,
    SIGNAL_RULE_BROKEN,
} Signal;

typedef struct Check {
    Signal signal;         // the last, if it has several
    const char *complaint; // the name and details of each, as safe text; null without one
    const Choice *choice;  // null if there is no such function
    bool can_run;          // with a signal, because there was only one way to mend it
    Call call;
} Check;

// Checks the line as the runner's next call, and works out its formulas there. It also mends the line where there is
// only one way to. The result is in the arena, though the formulas have another.
Check script_check_line(Arena *arena, const Menu *menu, const Runner *runner, Formulas *formulas, ScriptLine *line);
