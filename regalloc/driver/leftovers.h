// The last changes to a kernel's own instructions, once its variables have their registers.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::regalloc {

// Replaces the variables that operands still name by their places, and drops the markers of those that have none.
void ResolveLeftovers(visa::Kernel& kernel);
// They move the two dwords of a return address. Until now their predicates had to count every channel.
void NarrowCallsAndReturns(visa::Kernel& kernel);

}  // namespace spillway::regalloc
