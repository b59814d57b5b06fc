// A sequence as a model writes it, and its check against the ABI and the sandbox's rules. Only what passes is run, so
// a model can make no call that the search itself could not.
#pragma once

#include "llm/menu.h"

enum { SCRIPT_LIMIT = 12 };

// Each field is as it was written.
typedef struct ScriptLine {
    const char *function;
    Strings arguments;
    const char *sender, *value, *wait;
} ScriptLine;

// A plain value: what it points to is never changed.
typedef struct Script {
    ScriptLine items[SCRIPT_LIMIT];
    size_t count;
} Script;

// Takes what it can of a list of calls, whatever its shape.
Script script_read(Arena *arena, const json_t *calls);
Strings script_read_arguments(Arena *arena, const json_t *arguments);

// As JSON, a call to a line.
const char *script_text(Arena *arena, const Script *script);

bool lines_equal(const ScriptLine *a, const ScriptLine *b);
bool scripts_equal(const Script *a, const Script *b);

// Of a list of at most that many calls, and of one call's arguments or value.
json_t *script_schema(const Menu *menu, size_t most);
json_t *script_arguments_schema(void);
json_t *script_value_schema(void);

// SmartFuzz's names for what is wrong with a call before it runs.
typedef enum Signal {
    SIGNAL_NONE,
    SIGNAL_FUNCTION_NOT_FOUND,
    SIGNAL_ARGUMENT_MISMATCH,
    SIGNAL_SENDER_ERROR,
    SIGNAL_NON_PAYABLE_FUNCTION,
    SIGNAL_INCORRECT_TRANSACTION_VALUE,
} Signal;

typedef struct Check {
    Signal signal;
    const char *complaint; // the signal's name and the details, as safe text; null without one
    const Choice *choice;  // null if there is no such function
    bool can_run;          // with a signal, because the ABI left only one way to mend it
    Call call;
} Check;

// Also mends the line where there is only one way to.
Check script_check_line(Arena *arena, const Menu *menu, ScriptLine *line);
