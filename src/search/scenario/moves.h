// What the actor of a scene can do, each in several calls.
#pragma once

#include "search/scenario/scene.h"

// Each gives the part to such an account, and gets it some tokens.
void moves_cast_user(Scene *scene);
void moves_cast_attacker(Scene *scene, bool is_relayed);

bool moves_wrap_ether(Scene *scene, Address token, Word amount);

// Calls a function that has been seen to take a payment.
bool moves_enter(Scene *scene);

// Calls some function, and often takes the most that it gives.
bool moves_act(Scene *scene);
// The same through the attacker's contract, which makes calls of its own when it is called back.
bool moves_act_within(Scene *scene);

// Sends this much, and gets nothing for it.
bool moves_donate(Scene *scene, Address recipient, Asset asset, Word amount);

// Moves the attacker's tokens to its other account, and goes on as that.
void moves_hand_over(Scene *scene);

// Calls whatever has been seen to pay, for as much as it can.
void moves_leave(Scene *scene);
