// Whether a kernel keeps data of its own in scratch memory, where spills go too. A dump does not say so.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

// The first instruction that may reach the thread's scratch, in a kernel that does not say how much of it is its own.
// Invalid if there is none, and then spills and frames may start at `private_bytes`.
InstId FindUnsizedScratchAccess(const Kernel& input);

}  // namespace spillway::visa
