// cmocka, after the headers that it needs.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// A cmocka test that has no use for the state argument.
#define TEST(name) static void name(void **state __attribute__((unused)))
