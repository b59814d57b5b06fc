// The plan that inflates a share's price: the attacker goes ahead of a user's deposit, with a tiny one and a donation.
#pragma once

#include "search/scenario/scene.h"

void front_run(Scene *scene);
