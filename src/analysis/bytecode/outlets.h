// Whether code has any way to send ether out of its account.
#pragma once

#include "evm/state.h"

// False only if no path in the account's code can, nor any in the code that it delegates to: a linked library, or the
// implementation in a slot that nothing can change. It reads the state, and changes nothing.
bool outlets_exist(State *state, Account *account);
