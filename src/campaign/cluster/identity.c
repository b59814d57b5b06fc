#include "campaign/cluster/identity.h"

#include "campaign/choice.h"

uint64_t identity_of(const Checklist *checklist, const CampaignOptions *options) {
    uint64_t hash = 0;
    FOR_EACH (item, &checklist->project->contracts) {
        const Contract *contract = *item;
        hash = hash_mix(hash, hash_string(contract->name));
        hash = hash_mix(hash, hash_bytes(contract->creation.data, contract->creation.size));
        hash = hash_mix(hash, hash_bytes(contract->runtime.data, contract->runtime.size));
    }
    FOR_EACH (resident, &checklist->project->residents) hash = hash_mix(hash, word_hash(resident->address));
    FOR_EACH (item, &checklist->subjects) {
        const Subject *subject = *item;
        hash = hash_mix(hash_mix(hash, subject->contract->index), subject->scope);
        Kinds kinds = choose_kinds(subject, options);
        hash = hash_mix(hash_mix(hash, hash_bytes(&kinds, sizeof kinds)), rules_hash(&subject->rules));
        if (subject->chain) hash = hash_mix(hash, word_hash(chain_header(subject->chain)->hash));
        // Messages name functions by their ids.
        FOR_EACH (function, &subject->functions) hash = hash_mix(hash, hash_string(function->abi->signature));
    }
    return hash;
}
