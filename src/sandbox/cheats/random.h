// The stream of random values that cheatcodes share.
#pragma once

#include "sandbox/sandbox.h"

Word random_word(Sandbox *sandbox);
