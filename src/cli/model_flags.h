// The flags that name a language model, and its limits.
#pragma once

#include "campaign/options.h"

// Rows for a command's table, which defines FIELD(name) as the offset of that field of its options.
// clang-format off
#define MODEL_FLAGS \
    {"llm", "URL", "an OpenAI-compatible API, which is sent the source; its key comes from $ASSAY_LLM_KEY", flag_text, \
     FIELD(model.url)}, \
    {"model", "NAME", "the language model to ask there", flag_text, FIELD(model.name)}, \
    {"llm-requests", "N", "send it at most N requests; default: 300", flag_count, FIELD(model.request_limit)}, \
    {"llm-tokens", "N", "spend at most about N tokens, read and written", flag_count, FIELD(model.token_limit)}, \
    {"llm-window", "N", "its context window in tokens; default: what the server says, else 128000", flag_count, \
     FIELD(model.window)}, \
    {"llm-timeout", "SECONDS", "the wait for one answer; default: 600", flag_seconds, FIELD(model.seconds)}, \
    {"llm-cache", "DIR", "where its answers are kept; default: ~/.cache/assay/answers", flag_text, FIELD(model.cache)}, \
    {"llm-log", "FILE", "add each prompt and answer to this file, as a line of JSON", flag_text, FIELD(model.log)}
// clang-format on

static const ModelOptions MODEL_DEFAULTS = {.request_limit = 300, .rounds = 10, .seconds = 600};

// Checks that the flags go together, and gives the options the key, which it trims in place.
MUST_USE bool model_flags_check(CampaignOptions *options, char *key, Error *error);
