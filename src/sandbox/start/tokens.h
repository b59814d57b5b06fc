// What the actors hold after a set-up.
#pragma once

#include "sandbox/sandbox.h"

// Gives every sender plenty of each plain token that is not the project's own, as anyone can buy those elsewhere. Such
// a token's other functions, as for minting, are no targets. Notes which tokens the attacker then holds.
void start_deal_tokens(Sandbox *sandbox);
