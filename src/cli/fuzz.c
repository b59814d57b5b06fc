// assay fuzz
#include "cli/model_flags.h"
#include "cli/subject_flags.h"
#include "search/components.h"

static const char *component_at(unsigned index) {
    return component_name(index);
}

static bool flag_disable(void *field, const char *value, Error *error) {
    bool named[COMPONENT_COUNT] = {0};
    if (!flags_read_set(named, value, component_at, COMPONENT_COUNT, error)) return false;
    for (Component component = 0; component < COMPONENT_COUNT; component++)
        *(Components *)field |= (Components)named[component] << component;
    return true;
}

static bool flag_enable(void *field, const char *value, Error *error) {
    Components named = 0;
    if (!flag_disable(&named, value, error)) return false;
    *(Components *)field &= ~named;
    return true;
}

#define FIELD(name) offsetof(CampaignOptions, name)

static const Flag FLAGS[] = {
    SUBJECT_FLAGS,
    VERDICT_FLAGS,
    SEARCH_FLAGS("the suite's own limit, else 60"),
    {"stop-on-finding", NULL, "end at the first finding that fails the run", flag_switch, FIELD(stops_on_finding)},
    {"cluster", "URL", "share the work with all runs that name this redis[s]://[USER:PASSWORD@]HOST[:PORT]/NAME",
     flag_text, FIELD(cluster.url)},
    {"import", "PATH", "start from Echidna's or Medusa's corpus, or Foundry's saved failures", flag_text,
     FIELD(import)},
    {"disable", "PARTS", "turn components of the search off, as A,B, for ablations", flag_disable, FIELD(disabled)},
    {"enable", "PARTS", "turn on components that are off by default, or `all`; the later flag wins", flag_enable,
     FIELD(disabled)},
    {"verbose", NULL, "show what each part of the search cost and found", flag_switch, FIELD(is_verbose)},
    MODEL_FLAGS,
    {"llm-rounds", "N", "rounds of the agents' reflection on one goal; default: 10", flag_number, FIELD(model.rounds)},
    {"llm-only", NULL, "run only what the model proposes, with no mutation, until it has no more", flag_switch,
     FIELD(only_takes_advice)},
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    CampaignOptions options = subject_flags_defaults();
    options.model = MODEL_DEFAULTS;
    if (!subject_flags_parse(&fuzz_command, &options, invocation, NULL, error) ||
        !model_flags_check(&options, invocation->key, error))
        return campaign_abandon(&options);
    return campaign_run(&options);
}

const CliCommand fuzz_command = {
    .name = "fuzz",
    .operands = "TARGET",
    .summary = "search for transaction sequences that break a contract",
    .details =
        "TARGET is a .sol or .vy file, a project folder, an artifact .json, or creation code (.bin).\n"
        "With --fork it may be the addresses of deployed contracts, and beside them, where their artifacts are.\n"
        "Exit status: 0 nothing fails the run, 1 a finding does (see --fail-on), 2 the job could not be done in full.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};
