// What a contract says through console.log, in the libraries of forge-std and Hardhat.
#pragma once

#include "base/text.h"

// Adds the message in this calldata as one line of safe text. False, adding nothing, if it is not a known call.
bool console_print(Text *text, Bytes calldata);
