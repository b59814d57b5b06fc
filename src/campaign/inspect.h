// Shows what static analysis says of a target's contracts.
#pragma once

#include "campaign/campaign.h"

typedef enum InspectOutput { INSPECT_TABLE, INSPECT_JSON, INSPECT_FLOW_GRAPH, INSPECT_CALL_GRAPH } InspectOutput;

typedef struct InspectOptions {
    ProjectRequest request;
    const char *contract; // null for those that a campaign would choose
    const char *function; // a name or a signature; null for all
    InspectOutput output;
} InspectOptions;

// Prints its results and its errors.
ExitStatus campaign_inspect(const InspectOptions *options);
