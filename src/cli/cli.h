// The command line.
#pragma once

#include "campaign/campaign.h"

ExitStatus cli_main(int argc, char **argv);
