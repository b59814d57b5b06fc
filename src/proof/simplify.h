// Makes one call of a witness plainer, with all that is within it: fewer replies, shorter lists, rounder numbers.
#pragma once

#include "proof/shrinker.h"

void simplify_call(Shrinker *shrinker, size_t index);
