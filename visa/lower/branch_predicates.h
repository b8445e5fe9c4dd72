// The IR's goto covers every channel of the kernel. A uniform branch has one bit, and a goto of a CM kernel may be
// narrower than the kernel.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

// Gives a branch that is to be a goto all the channels. Appends to `out` the code that makes its new predicate.
void WidenBranch(Instruction& jump, Kernel& out);

}  // namespace spillway::visa
