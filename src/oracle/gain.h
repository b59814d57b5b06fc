// Tells a theft from an honest gain. A gain is theft only if the attacker can make it at will.
#pragma once

#include "oracle/experiment.h"

// What a gain turns out to be: the rules of each kind of leak.
typedef enum Gain {
    GAIN_THEFT,
    GAIN_HANDOUT,
    GAIN_TRADING,
    GAIN_INTEREST,
    GAIN_OTHERS,
    GAIN_CHANCE,
    GAIN_UNCONTESTED,
    GAIN_DEAL,
    GAIN_DUST,
    GAIN_OWN,
    GAIN_COUNT
} Gain;
#define GAIN_RULE_IDS \
    "theft", "handout", "trading", "interest", "others", "chance", "uncontested", "deal", "dust", "own"

// Raises a suspicion. Gains in which nobody acts after the attacker are kept apart from the rest, which are often
// honest and would crowd them out.
void gain_suspect(Watch *watch, Kind kind, uint64_t site, size_t index, Word amount);

// Lowers a verdict on a shrunk sequence to `info` if the gain is a handout, ordinary trading, interest, a win or a deal
// that another chose to make. It assumes a price if the deployer could have chosen another number and left no gain.
void gain_weigh(Trial *trial, Verdict *verdict, HasGained *has_gained);

// Lowers it for this reason.
void gain_excuse(Trial *trial, Verdict *verdict, Gain gain);

// True if every call before the last is a privileged account's, as it is before a handout.
bool gain_follows_only_owners(const Trial *trial);

// Tells apart the places that move tokens to the attacker.
static inline uint64_t gain_site_of_transfer(const Record *record, const Transfer *transfer) {
    const CallRecord *emitter = &record->calls.items[transfer->call];
    return emitter->depth ? record_site(record, emitter) : record->logs.items[transfer->log].pc;
}

// The fault is with whoever told the token to move, if that was not the attacker itself.
Site gain_place_of_transfer(const Trial *trial, const Transfer *transfer);
