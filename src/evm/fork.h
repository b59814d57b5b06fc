// The sets of rules that assay can run under, oldest first.
#pragma once

typedef enum Fork { FORK_CANCUN, FORK_PRAGUE, FORK_OSAKA } Fork;
