// Does what the runtime and the hardware do before a thread starts.
#pragma once

#include "tools/emulate/inputs.h"
#include "tools/emulate/kernel.h"
#include "tools/emulate/machine/thread.h"

namespace spillway::tools::emulate {

constexpr int RegionOfArgument(int index) { return kFirstBufferRegion + index; }

// Returns the first instruction, or fails the thread. All registers and scratch that get no value are filled from
// `poison`. Private memory is the same whatever the poison, since allocation does not move it.
InstructionId Launch(const Kernel& kernel, const Input& input, uint64_t poison, Thread& thread);

}  // namespace spillway::tools::emulate
