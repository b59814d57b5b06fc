// A bug with its witness: a shrunk sequence that was replayed from a fresh deployment.
#pragma once

#include "oracle/oracle.h"
#include "proof/balances.h"
#include "proof/lead.h"
#include "sandbox/relocate.h"

// It refers to its project and subject, but to no sandbox.
typedef struct Finding {
    Kind kind;
    const char *rule; // "kind/id"
    Severity severity;
    unsigned assumptions;
    const Subject *subject;
    const Chain *chain;       // that it ran on; null for none
    const Function *function; // the entry function, or the property
    Site site;
    const char *message;
    Sequence sequence;
    Sequence sequel; // see Verdict
    double amount;   // see Suspicion
    Strings steps;   // both as a person reads them; a step may have several lines
    Trail trail;
    Changes changes;
    BalanceChanges balances;
    TrailStep cause;         // the likely one, of a theft; its text is null for none
    const Function *culprit; // if that cause is a function that lets the attacker change a setting; else null
    Symptom symptom;
    Creations set_up, creations;
    double seconds; // of fuzzing, when it was found
    Lead lead;
    bool is_long;     // its sequence takes a good part of a second, or more, on the stepper
    bool is_unrolled; // its steps are the calls that its sequence's handlers make
    Arena arena;
} Finding;

// Copies what it needs. The sandbox gives the names.
Finding *finding_new(const Sandbox *sandbox, const Verdict *verdict, Sequence sequence, Changes changes);
void finding_free(Finding *finding);

// Equal for one kind, at one site, through one entry function.
uint64_t verdict_key(const Verdict *verdict);
uint64_t finding_key(const Finding *finding);

// Of two witnesses with one key, the one with the higher rank is kept: the more severe, then the one that assumes less.
unsigned verdict_rank(const Verdict *verdict);
unsigned finding_rank(const Finding *finding);

// The contract at fault, or the entry function's if that code is not the project's.
static inline const Contract *finding_contract(const Finding *finding) {
    return finding->site.contract ? finding->site.contract : finding->function->contract;
}

// True if a comment in the source says so. So it is too in a contract of someone else's, unless it is harm: on a fork,
// where pools count as such, only a theft is, and after a set-up, a kind that heeds trust.
bool finding_is_silenced(const Finding *finding);

// Frees one that is silenced, and gives null in its place. Null stays null.
Finding *finding_unless_silenced(Finding *finding);

// What the assumptions say, as phrases that follow "assumes".
Strings assumption_texts(Arena *arena, unsigned assumptions);
