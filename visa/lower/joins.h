// vISA names only the target of a goto. The hardware also needs a join wherever channels wait, and on each goto and
// join the nearest place at which a thread with no channel left may find some.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

// Adds the joins and the second labels. A jmpi that would carry the thread past waiting channels becomes a goto.
// In a CM kernel on fused EUs, every jmpi does.
// With the fused-EU workaround, tags the blocks that need it.
Kernel InsertJoins(Kernel kernel);

}  // namespace spillway::visa
