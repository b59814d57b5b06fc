#include "cli/subject_flags.h"

#include <sys/random.h>

#include "abi/print.h"
#include "base/file.h"
#include "base/platform.h"
#include "base/process.h"
#include "search/components.h"
#include "subject/call.h"

static const char *kind_at(unsigned index) {
    return kind_name(index);
}

bool flag_kinds(void *field, const char *value, Error *error) {
    return flags_read_set(((Kinds *)field)->has, value, kind_at, BUG_KIND_COUNT, error);
}

bool flag_fail_on(void *field, const char *value, Error *error) {
    *(Severity *)field = SEVERITY_COUNT;
    return string_equal(value, "never") || severity_parse(field, value) ||
           FAIL(error, "\"%s\" is none of info, low, medium, high, never", value);
}

bool flag_trust(void *field, const char *value, Error *error) {
    static const char *const names[] = {[TRUST_HARDHAT] = "hardhat", [TRUST_NONE] = "none", [TRUST_ALL] = "all"};
    for (Trust trust = 0; trust < COUNT_OF(names); trust++) {
        if (!string_equal(value, names[trust])) continue;
        *(Trust *)field = trust;
        return true;
    }
    return FAIL(error, "\"%s\" is not none, hardhat or all", value);
}

bool flag_report_format(void *field, const char *value, Error *error) {
    static const char *const names[] = {[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_MARKDOWN] = "markdown"};
    for (Format format = 0; format < COUNT_OF(names); format++) {
        if (!string_equal(value, names[format])) continue;
        *(Format *)field = format;
        return true;
    }
    return FAIL(error, "\"%s\" is not text, json or markdown", value);
}

bool flag_format(void *field, const char *value, Error *error) {
    return (flag_report_format(field, value, error) && *(Format *)field != FORMAT_MARKDOWN) ||
           FAIL(error, "\"%s\" is not text or json", value);
}

bool flag_depth(void *field, const char *value, Error *error) {
    return flag_count(field, value, error) &&
           (*(uint64_t *)field <= SEQUENCE_LIMIT || FAIL(error, "at most %d", SEQUENCE_LIMIT));
}

CampaignOptions subject_flags_defaults(void) {
    uint32_t seed = 0;
    if (getentropy(&seed, sizeof seed) < 0) seed = 1;
    return (CampaignOptions){.out = ".assay", .seed = seed, .jobs = platform_core_count(), .disabled = OFF_BY_DEFAULT};
}

static bool read_cluster(ClusterAddress *cluster, Arena *arena, Error *error) {
    const char *password = process_take_secret(arena, "ASSAY_CLUSTER_PASSWORD");
    if (!cluster->url) return true;
    if (!cluster_address_parse(arena, cluster, error)) return FAIL_WITHIN(error, "--cluster");
    if (!*cluster->password) cluster->password = password;
    return true;
}

// A checksum is checked if there is one, since a mistyped address may hold some other contract.
static bool read_address(Address *address, const char *word, Error *error) {
    if (strlen(word) != 2 + 2 * ADDRESS_SIZE || !word_parse(address, word))
        return FAIL(error, "%s is neither a file nor an address, which has 40 hexadecimal digits", word);
    bool has_checksum = strpbrk(word + 2, "abcdef") && strpbrk(word + 2, "ABCDEF");
    return !has_checksum || string_equal(word + 2, abi_checksummed(*address).text + 2) ||
           FAIL(error, "the checksum of %s is wrong: is it mistyped?", word);
}

// One target, or any number of addresses, or both.
static bool read_operands(const CliCommand *command, ProjectRequest *request, Strings operands, Arena *arena,
                          Error *error) {
    Address *addresses = ARENA_ARRAY(arena, Address, operands.count);
    request->addresses.items = addresses;
    FOR_EACH (word, &operands) {
        if (string_starts_with(*word, "0x") && !strpbrk(*word, "./") && !file_exists(*word)) {
            if (!read_address(&addresses[request->addresses.count++], *word, error)) return false;
        } else if (request->target) {
            return FAIL(error, "%s takes one TARGET, but got both %s and %s", command->name, request->target, *word);
        } else {
            request->target = *word;
        }
    }
    return operands.count || FAIL(error, "%s needs a TARGET", command->name);
}

// The flag by which the user said what to test, or null.
static const char *flag_for_subject(const CampaignOptions *options) {
    if (options->contract) return "--contract";
    if (options->attacker) return "--attacker";
    return options_name_subject(options) ? "--setup" : NULL;
}

static bool check_fork(const CampaignOptions *options, Arena *arena, Error *error) {
    const ProjectRequest *request = &options->request;
    const char *url = request->chain.request.url;
    if (url && !url_parse(arena, &(Url){0}, url, error)) return FAIL_WITHIN(error, "--fork");
    if (!request->addresses.count) return true;
    if (!url) return FAIL(error, "an address needs --fork URL, a node of the chain that it is on");
    if (options->cluster.url && !request->chain.request.block)
        return FAIL(error, "--cluster needs --block here, so that every member tests the same state");
    const char *other = flag_for_subject(options);
    return !other || FAIL(error, "%s does not go with addresses, which say what to test", other);
}

static bool check_set_up(const CampaignOptions *options, Error *error) {
    const char *other = options->contract ? "--contract" : options_flag_for_suites(options);
    bool has_none = options->set_up && string_equal(options->set_up, NO_SET_UP);
    if (options->set_up && !has_none && other) return FAIL(error, "--setup does not go with %s", other);
    return !options->attacker || !(other || has_none) ||
           FAIL(error, "--attacker names an account of a set-up, so it does not go with %s", other ?: "--setup none");
}

bool subject_flags_parse(const CliCommand *command, CampaignOptions *options, const Invocation *invocation,
                         const char **last, Error *error) {
    options->fail_on = SEVERITY_LOW;
    Arena *arena = invocation->arena;
    Strings operands;
    if (!flags_parse(command->flags, options, invocation->words, arena, &operands, error)) return false;
    if (!check_set_up(options, error)) return false;
    if (last && operands.count < 2) return FAIL(error, "%s needs both %s", command->name, command->operands);
    if (last) *last = operands.items[--operands.count];
    if (options_name_subject(options)) options->request.contract = options->contract ?: options->set_up;
    return read_operands(command, &options->request, operands, arena, error) && check_fork(options, arena, error) &&
           read_cluster(&options->cluster, arena, error);
}
