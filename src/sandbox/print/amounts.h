// Amounts of ether and tokens, in their own units. The text is safe.
#pragma once

#include "sandbox/sandbox.h"

// "1.5 ether" or "1,000.25 USDC". Dust, and any amount of a token that gives no decimals, is "160 units of Token".
void amounts_print(Text *text, Sandbox *sandbox, Asset asset, Word amount);
