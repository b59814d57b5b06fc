// The cheatcodes that test suites call at a fixed address.
#pragma once

#include "base/map.h"
#include "evm/vm.h"

typedef struct Sandbox Sandbox;

static const Address CHEATS_ADDRESS = ADDRESS(0x7109709e, 0xcfa91a80626ff398, 0x9d68f67f5b1dd12d);
static const Address CONSOLE_ADDRESS = ADDRESS(0, 0x0000000000636f6e, 0x736f6c652e6c6f67);

typedef struct Prank {
    Account *pranker, *sender; // the first is null when there is no prank
    uint32_t depth;            // of the calls that it applies to
    bool lasts;                // until stopPrank(), instead of for one call
} Prank;

typedef struct Cheats {
    Map by_selector;
    Prank prank;
    bool changed_scene;        // in this transaction
    uint32_t unknown_selector; // of the latest cheatcode called that assay lacks; 0 if none
} Cheats;

void cheats_init(Cheats *cheats);
void cheats_free(Cheats *cheats);

// Carries out the cheatcode that the frame calls.
Status cheats_answer(Sandbox *sandbox, Frame *frame);

// Drops what only lasts for a transaction.
void cheats_end_transaction(Sandbox *sandbox);
