// What tells a finding apart from others across edits of the code, for baselines and for SARIF.
#pragma once

#include "evm/word.h"
#include "proof/finding.h"

// Sixteen hexadecimal digits, from its kind, its entry function, and the words of the code at fault. Line numbers,
// spacing, comments and the file's path play no part, unless two contracts share a name. Without source it is tied to
// the instruction's offset. Baselines store these, so the same finding must give the same digits in every release.
WordText finding_fingerprint(const Finding *finding);
