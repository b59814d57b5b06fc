// The helpers of kit.sol, so that a test stands alone and holds only what it uses.
#pragma once

#include "base/text.h"

typedef enum KitPlace { KIT_TEST, KIT_FILE, KIT_CHEATS, KIT_PLACE_COUNT } KitPlace;

// Adds to each place's text the parts that this source needs.
void kit_gather(Text places[KIT_PLACE_COUNT], const char *source);

// True if the kit's code uses this identifier for anything.
bool kit_uses(const char *identifier);
