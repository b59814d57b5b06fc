// What a command writes to standard output.
#pragma once

#include "base/json.h"

typedef enum Format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN } Format;

// Each releases what it prints.
void format_print_text(Text *text);
void format_print_json(json_t *document);

// Logs why a job could not be done. For a script that reads JSON, it is also the document.
void format_print_error(bool as_json, const Error *error);

// Flushes standard output. True if any write to it has failed, as on a full disk. A reader that has gone, such as
// `head`, has lost nothing.
bool format_output_is_lost(void);
