// What several documents have in common.
#pragma once

#include "report/findings.h"

json_t *strings_to_json(Strings strings);

// Its `file` and `line`, which are null without source.
json_t *location_to_json(Location location);
