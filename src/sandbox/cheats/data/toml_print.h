// A document as forge writes it in TOML. toml++ would sort the keys, and choose other quotes and line breaks.
#pragma once

#include "sandbox/cheats/data/document.h"

// The document must be an object. It stops soon after the text has passed DATA_SIZE_LIMIT.
void toml_print(Text *text, const json_t *document);
