// Which messages are fences. A fence is complete only when its response has arrived.
#pragma once

#include "visa/ir/instruction.h"

namespace spillway::visa {

// Whether the instruction has a response, and is a memory fence or a flush of the sampler's cache. If its descriptor
// is in a register, the shape of a fence is enough: NoMask, to a unit that has fences, and with a response of one GRF.
bool MayBeFence(const Instruction& inst);

}  // namespace spillway::visa
