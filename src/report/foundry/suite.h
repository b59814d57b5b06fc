// A suite's own set-up, as statements: its block, its accounts, its deployments, and setUp().
#pragma once

#include "report/foundry/draft.h"

void suite_write_set_up(TestDraft *draft);
