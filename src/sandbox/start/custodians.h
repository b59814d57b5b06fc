// Some systems keep their funds in an account without code, which has approved them.
#pragma once

#include "sandbox/transcript.h"

// True if the set-up has the account call nothing but tokens, and a view of the system's asks for its balance.
bool start_is_custodian(Sandbox *sandbox, const Transcript *set_up, Address account);
