// Spill code for chosen variables, with no register allocation.
#pragma once

#include "spill/spill_manager.h"

namespace spillway::spill {

// Evicts the variables that are always to be spilled, and the fixed ones that cannot stay where they are. Each of their
// uses gets a short-lived temporary, unless it needs the variable's own place. `manager` must have been started.
host::Answer SpillOnly(SpillManager& manager);

}  // namespace spillway::spill
