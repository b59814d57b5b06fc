// A contract, compiled from source and deployed in an audit's sandbox, and calls to it as a person writes them.
#pragma once

#include "project/workspace.h"
#include "sandbox/runner.h"

typedef struct World {
    Workspace *space;
    Subject *subject;
    Sandbox *sandbox;
    Runner runner;
    Call deployment;
    Address address; // of the contract
} World;

// For a group of tests. The contract takes no arguments.
int world_make(void **state, const char *source, const char *contract);
int world_free(void **state);

// Goes back to just after the deployment.
World *world_begin(void **state);

// The arguments are as abi/scan.h reads them, with the actors' names, `attackerContract` and `this`. So is the sender.
Call world_call(World *world, const char *sender, const char *signature, const char *arguments);
Address world_address(World *world, const char *name);

// The same with ether.
Call world_payment(World *world, const char *sender, const char *signature, uint64_t wei);

// Has the attacker's contract make a call, after any others, when the outer one first asks it for this function.
// Null stands for a plain payment. Gives the reply.
Reply *world_nest(World *world, Call *outer, const char *asked, Call inner);

// Runs a call that must succeed, and gives the first word that it returns.
Word world_run(World *world, Call call);

#define ASSERT_WORD(word, number) assert_string_equal(word_decimal(word).text, word_decimal(word_of(number)).text)
