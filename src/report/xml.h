// Text for XML documents.
#pragma once

#include "base/text.h"

void xml_add_text(Text *text, const char *string);

// With a blank before it.
void xml_add_attribute(Text *text, const char *name, const char *value);
