// assay test
#include "base/json.h"
#include "base/platform.h"
#include "base/thread.h"
#include "cli/grant_flags.h"
#include "cli/subject_flags.h"
#include "testing/testing.h"

// X(forge's flag, its short form, its setting, what it does)
#define FILTERS(X)                                                                                        \
    X("match-test", "mt", match_test, "only tests whose signatures match this regular expression")        \
    X("no-match-test", "nmt", no_match_test, "only those that do not")                                    \
    X("match-contract", "mc", match_contract, "only contracts whose names match this regular expression") \
    X("no-match-contract", "nmc", no_match_contract, "only those that do not")                            \
    X("match-path", "mp", match_path, "only files whose paths match this glob")                           \
    X("no-match-path", "nmp", no_match_path, "only those that do not")

typedef struct TestFlags {
    TestOptions options;
#define X(name, brief, key, help) const char *key;
    FILTERS(X)
#undef X
    uint64_t runs;
    bool isolates;
} TestFlags;

static bool flag_test_format(void *field, const char *value, Error *error) {
    static const char *const names[] = {[TESTS_AS_TEXT] = "text", [TESTS_AS_JSON] = "json", [TESTS_AS_JUNIT] = "junit"};
    for (TestFormat format = 0; format < COUNT_OF(names); format++) {
        if (!string_equal(value, names[format])) continue;
        *(TestFormat *)field = format;
        return true;
    }
    return FAIL(error, "%s is not text, json or junit", value);
}

#define FIELD(name) offsetof(TestFlags, name)

static const Flag FLAGS[] = {
#define X(name, brief, key, help) \
    {name, "PATTERN", help, flag_text, FIELD(key)}, {brief, "PATTERN", "short for --" name, flag_text, FIELD(key)},
    FILTERS(X)
#undef X
        {"contract", "NAME", "only this contract", flag_text, FIELD(options.request.contract)},
    {"list", NULL, "name the tests, and run none", flag_switch, FIELD(options.only_lists)},
    {"fuzz-runs", "N", "inputs for each fuzz test; default: the project's setting", flag_count, FIELD(runs)},
    {"seed", "N", "the same seed gives the same inputs; default: the project's, else any", flag_number,
     FIELD(options.seed)},
    {"isolate", NULL, "run each call that a test makes as a transaction of its own", flag_switch, FIELD(isolates)},
    {"jobs", "N", "threads; default: all cores", flag_jobs, FIELD(options.jobs)},
    {"fail-fast", NULL, "start no test once one has failed", flag_switch, FIELD(options.fails_fast)},
    {"verbose", NULL, "trace the tests that pass too, with their console output", flag_switch,
     FIELD(options.traces_passes)},
    {"format", "STYLE", "text, json or junit; default: text", flag_test_format, FIELD(options.format)},
    {"out", "DIR", "also write tests.json and junit.xml there", flag_text, FIELD(options.out)},
    {"profile", "NAME", "Foundry's profile; default: $FOUNDRY_PROFILE", flag_text, FIELD(options.request.profile)},
    {"solc", "VERSION", "a compiler's version or path; default: the project's", flag_text, FIELD(options.request.solc)},
    TRUST_FLAG(FIELD(options.request.trust)),
    {"fork", "URL", "start from the state of the chain that this JSON-RPC node serves; it is only ever read", flag_text,
     FIELD(options.request.chain.request.url)},
    {"block", "N", "the block to fork; default: the latest", flag_count, FIELD(options.request.chain.request.block)},
    GRANT_FLAGS(FIELD(options.request.grants)),
};

static json_t *settings_of(const TestFlags *flags) {
    json_t *settings = json_object();
#define X(name, brief, key, help) \
    if (flags->key) json_object_set_new(settings, #key, json_string_nocheck(flags->key));
    FILTERS(X)
#undef X
    if (flags->isolates) json_object_set_new(settings, "isolate", json_true());
    if (flags->runs) json_object_set_new(settings, "fuzz", json_pack("{sI}", "runs", (json_int_t)flags->runs));
    return settings;
}

static ExitStatus run(const Invocation *invocation, Error *error) {
    TestFlags flags = {.options = {.seed = UINT64_MAX, .jobs = platform_core_count()}};
    Strings operands;
    if (!flags_parse(test_command.flags, &flags, invocation->words, invocation->arena, &operands, error))
        return testing_abandon(&flags.options);
    if (operands.count > 1) {
        error_format(error, "test takes one TARGET, but got both %s and %s", operands.items[0], operands.items[1]);
        return testing_abandon(&flags.options);
    }
    if (flags.options.only_lists && flags.options.format == TESTS_AS_JUNIT) {
        error_format(error, "--list runs no test, so it cannot go with --format junit");
        return testing_abandon(&flags.options);
    }
    flags.options.request.target = operands.count ? operands.items[0] : ".";
    json_t *settings = settings_of(&flags);
    flags.options.settings = settings;
    ExitStatus status = testing_run(&flags.options);
    json_decref(settings);
    return status;
}

const CliCommand test_command = {
    .name = "test",
    .operands = "TARGET",
    .summary = "run a project's Foundry tests once, as forge test does",
    .details =
        "TARGET is a Foundry or Hardhat project, or a folder or file of its tests; default: the working folder.\n"
        "Exit status: 0 none fails, 1 one does, 2 a test could not be run, or there is none.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};
