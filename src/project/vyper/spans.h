// Makes Vyper's source maps say what solc's do.
#pragma once

#include "project/source.h"

// Vyper counts characters for bytes, and leaves many instructions without a place, calls among them. The spans are
// indexed by pc.
void vyper_mend_spans(Span *spans, size_t count, Bytes code);
