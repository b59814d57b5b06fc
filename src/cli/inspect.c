// assay inspect
#include "campaign/inspect.h"

#include "cli/subject_flags.h"

typedef struct InspectFlags {
    InspectOptions options;
    const char *format, *graph;
} InspectFlags;

#define FIELD(name) offsetof(InspectFlags, name)

static const Flag FLAGS[] = {
    {"contract", "NAME", "the contract; default: those that `fuzz` would test", flag_text, FIELD(options.contract)},
    {"abi", "FILE", "the ABI for creation code", flag_text, FIELD(options.request.abi)},
    {"solc", "VERSION", "a compiler's version or path; default: what the pragma allows", flag_text,
     FIELD(options.request.solc)},
    TRUST_FLAG(FIELD(options.request.trust)),
    {"function", "NAME", "show only this function, given by its name or signature", flag_text, FIELD(options.function)},
    {"format", "FORMAT", "table, json, or dot for Graphviz; default: table, or dot with --graph", flag_text,
     FIELD(format)},
    {"graph", "GRAPH", "what dot shows: flow, the control-flow graph, or calls; default: flow", flag_text,
     FIELD(graph)},
};

static bool choose_output(InspectFlags *flags, Error *error) {
    const char *format = flags->format ? flags->format : flags->graph ? "dot" : "table";
    const char *graph = flags->graph ? flags->graph : "flow";
    bool is_dot = string_equal(format, "dot"), is_json = string_equal(format, "json");
    if (!is_dot && !is_json && !string_equal(format, "table"))
        return FAIL(error, "--format: %s is not table, json or dot", format);
    if (!string_equal(graph, "flow") && !string_equal(graph, "calls"))
        return FAIL(error, "--graph: %s is not flow or calls", graph);
    if (flags->graph && !is_dot) return FAIL(error, "--graph needs --format dot");
    if (is_dot)
        flags->options.output = string_equal(graph, "flow") ? INSPECT_FLOW_GRAPH : INSPECT_CALL_GRAPH;
    else
        flags->options.output = is_json ? INSPECT_JSON : INSPECT_TABLE;
    return true;
}

static ExitStatus run(const Invocation *invocation, Error *error) {
    InspectFlags flags = {0};
    flags.options.request.target = command_parse(&inspect_command, &flags, invocation, error);
    flags.options.request.contract = flags.options.contract;
    return flags.options.request.target && choose_output(&flags, error) ? campaign_inspect(&flags.options) : EXIT_ERROR;
}

const CliCommand inspect_command = {
    .name = "inspect",
    .operands = "TARGET",
    .summary = "show what each function reads, writes, calls and risks",
    .details = "TARGET is as for `fuzz`.\n"
               "Exit status: 0 it was shown, 2 the job could not be done.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};
