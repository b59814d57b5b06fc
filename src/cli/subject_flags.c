#include "cli/subject_flags.h"

#include "base/process.h"

static const char *kind_at(unsigned index) {
    return kind_name(index);
}

bool flag_kinds(void *field, const char *value, Error *error) {
    return flags_read_set(field, value, kind_at, BUG_KIND_COUNT, error);
}

bool flag_fail_on(void *field, const char *value, Error *error) {
    *(Severity *)field = SEVERITY_COUNT;
    return string_equal(value, "never") || severity_parse(field, value) ||
           FAIL(error, "\"%s\" is none of info, low, medium, high, never", value);
}

static bool read_cluster(ClusterAddress *cluster, Arena *arena, Error *error) {
    const char *password = process_take_secret(arena, "ASSAY_CLUSTER_PASSWORD");
    if (!cluster->url) return true;
    if (!cluster_address_parse(arena, cluster, error)) return FAIL_WITHIN(error, "--cluster");
    if (!*cluster->password) cluster->password = password;
    return true;
}

bool subject_flags_parse(const CliCommand *command, CampaignOptions *options, const Invocation *invocation,
                         Error *error) {
    options->fail_on = SEVERITY_LOW;
    options->request.target = command_parse(command, options, invocation, error);
    return options->request.target && read_cluster(&options->cluster, invocation->arena, error);
}
