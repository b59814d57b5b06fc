// Tests that end their program if they take too much memory or time.
#pragma once

#include "workspace.h"

int caps_enter(void **state);

#define UNDER_CAPS(name) cmocka_unit_test_setup_teardown(name, caps_enter, workspace_leave)
