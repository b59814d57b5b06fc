// When the failure of a suite's own call breaks the suite. Each tool has its own rules.
#pragma once

#include "oracle/oracle.h"

typedef enum Breach {
    BREACH_NONE,
    BREACH_ASSERTION, // a panic that the suite counts, or what its tool takes for a failed assertion
    BREACH_REVERT,    // any failure, where none is allowed
} Breach;

// For the latest call, judged by its outermost result: the suite's own code may provoke a failure and catch it.
Breach suite_breach(const Sandbox *sandbox, const Call *call, const Outcome *outcome);

// The record of the innermost call whose failure was passed up unchanged.
size_t suite_origin_of_failure(const Record *record);

// Tells that call's place apart from others.
uint64_t suite_failure_site(const Record *record);

// Where that call, which entered through `function`, is shown to fail. If it returned, that is the function's heading.
Site suite_site_of_failure(const Trial *trial, size_t origin, const Function *function);

// The declaration of an event that the latest call emitted, or null.
const AbiEvent *suite_event_of(Sandbox *sandbox, const Log *log);

// Test helpers say why they fail in events: " after AssertEqFail("…")", or nothing if the call's last events are not
// texts.
const char *suite_last_remarks(const Trial *trial);

// "fails: …", "sets the failure flag"
const char *suite_describe_failure(const Trial *trial, Status status, Bytes output);
