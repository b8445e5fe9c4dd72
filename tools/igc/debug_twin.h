// Debug information changes what IGC does with a kernel. So the figures come from a build without it, which borrows
// source lines and names from a build with it.
#pragma once

#include "tools/igc/subject.h"

namespace spillway::tools {

// Pairs up the instructions of the two inputs. One that has no partner takes the line before it.
void BorrowDebugInformation(const Subject& twin, Subject& subject);

}  // namespace spillway::tools
