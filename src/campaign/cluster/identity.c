#include "campaign/cluster/identity.h"

#include "campaign/choice.h"

static uint64_t mix_rules(uint64_t hash, const Settings *settings) {
    const uint64_t parts[] = {
        settings->dialect,
        settings->fork,
        settings->chain_id,
        settings->block_number,
        settings->timestamp,
        settings->gas_limit,
        settings->sends_value,
        settings->checks_properties,
        settings->failing_panics,
        settings->fail_on_revert,
        settings->filter_excludes,
        settings->targets_readers,
        settings->targets_all_contracts,
        word_hash(settings->deployer),
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) hash = hash_mix(hash, parts[i]);
    FOR_EACH (sender, &settings->senders) hash = hash_mix(hash, word_hash(*sender));
    FOR_EACH (entry, &settings->function_filter) hash = hash_mix(hash, hash_string(*entry));
    FOR_EACH (prefix, &settings->property_prefixes) hash = hash_mix(hash, hash_string(*prefix));
    return hash;
}

uint64_t identity_of(const Report *report, const CampaignOptions *options) {
    uint64_t hash = 0;
    FOR_EACH (item, &report->project->contracts) {
        const Contract *contract = *item;
        hash = hash_mix(hash, hash_string(contract->name));
        hash = hash_mix(hash, hash_bytes(contract->creation.data, contract->creation.size));
        hash = hash_mix(hash, hash_bytes(contract->runtime.data, contract->runtime.size));
    }
    FOR_EACH (resident, &report->project->residents) hash = hash_mix(hash, word_hash(resident->address));
    FOR_EACH (item, &report->subjects) {
        const Subject *subject = *item;
        hash = hash_mix(hash_mix(hash, subject->contract->index), subject->scope);
        hash = mix_rules(hash_mix(hash, choose_kinds(subject, options)), &subject->settings);
        if (subject->chain) hash = hash_mix(hash, word_hash(chain_header(subject->chain)->hash));
        // Messages name functions by their ids.
        FOR_EACH (function, &subject->functions) hash = hash_mix(hash, hash_string(function->abi->signature));
    }
    return hash;
}
