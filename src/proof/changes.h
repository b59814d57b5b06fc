// The state variables that a traced sequence changed after its deployments.
#pragma once

#include "oracle/oracle.h"

// In the order that they were first written, and not too many. The names say which contract, if it is not the subject.
Changes changes_of(const Trial *trial);
