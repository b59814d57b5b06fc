// The far side of a call that leaves the code under test: the attacker's contract, and stand-ins for contracts that
// are not there. Each answers as the running call's replies say.
#pragma once

#include "sandbox/sandbox.h"

Status replies_answer(Sandbox *sandbox, Frame *frame);

// What is answered where the call has no reply of its own: the word that the callback's standard asks for, or else 1.
Word replies_usual_word(uint32_t selector);

// Counts the message among the asks of the call that is under way, and finds its reply.
Answered replies_note_ask(Latest *latest, const Message *message);

// The EVM's hook: a stand-in seems to have code, and an actor's account does not.
uint64_t replies_code_size(void *context, const Account *account);

// The innermost of the tree's calls that this one is, or was made within. That may be the transaction's own.
const CallRecord *replies_entry_of(const Record *record, const CallRecord *call);

// The transaction's own function is not to blame for such a call.
static inline bool replies_within_reentry(const Record *record, const CallRecord *call) {
    return replies_entry_of(record, call)->depth;
}
