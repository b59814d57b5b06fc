// A check of one function of a token against its standard. It makes a few calls as a holder, in a probe.
#pragma once

#include "oracle/oracle.h"
#include "sandbox/probe.h"

// The rules of the kind.
typedef enum Violation {
    VIOLATES_EVENT,
    VIOLATES_ZERO_TRANSFER,
    VIOLATES_BALANCE,
    VIOLATES_APPROVAL,
    VIOLATES_RECIPIENT,
    VIOLATES_PREVIEW,
    VIOLATES_LIMIT,
    VIOLATES_ROUNDING,
} Violation;

enum { CHECK_CALL_LIMIT = 8 };

typedef struct Check {
    Trial *trial;
    Verdict *verdict; // its sequel has the calls since the check last began again
    Probe probe;
    Asset asset;           // that the holder has just got
    Address holder, other; // two accounts without code
    Outcome outcome;       // of the latest call
} Check;

// Each gives true, through check_fails(), if the function breaks the standard.
typedef struct CheckRow {
    uint32_t selector;
    bool (*run)(Check *check);
} CheckRow;

typedef struct TokenStandard {
    const char *name;
    Standard standard;
    uint32_t marks[8]; // a contract with all of these selectors presents itself as one; ends at 0
    CheckRow rows[5];  // likewise
} TokenStandard;

extern const TokenStandard ERC20_STANDARD, ERC721_STANDARD, ERC1155_STANDARD, ERC4626_STANDARD;

#define WORDS(...) (const Word[]){__VA_ARGS__}, sizeof((const Word[]){__VA_ARGS__}) / sizeof(Word)

// Goes back to the state that the sequence left.
void check_begin_again(Check *check);

// The holder calls the token. True if that succeeds, and does not return false.
bool check_call(Check *check, uint32_t selector, const Word *words, size_t count);
// Any other call. It is true if it succeeds.
bool check_run(Check *check, Call call);
// The first word that the latest call returned.
static inline Word check_result(const Check *check) {
    return word_at(check->outcome.output, 0);
}

// What a view of the token's says, as a call of the sequel; 0 if it fails.
Word check_view(Check *check, uint32_t selector, const Word *words, size_t count);
// The same, outside the sequel.
Word check_peek(Check *check, Address target, uint32_t selector, const Word *words, size_t count);

// Each fills in the verdict, and gives true if there is a violation. The sentence follows the function's name.
bool check_fails(Check *check, Violation violation, Severity severity, const char *sentence);
// The latest call must have emitted this event.
bool check_lacks_event(Check *check, const char *signature);
// These arguments of a safe transfer send to the attacker's contract, which does not accept. The call must fail.
bool check_ignores_refusal(Check *check, uint32_t selector, uint32_t hook, const Word *words, size_t count);
