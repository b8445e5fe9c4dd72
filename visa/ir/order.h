// What a G4 instruction has to keep in order beyond its variables, and kernels whose instructions have changed places.
#pragma once

#include <span>
#include <vector>

#include "visa/ir/kernel.h"
#include "visa/target/scheduler.h"

namespace spillway::visa {

// Unlike TimingOf, it errs on the safe side: what it does not know is a barrier, and so is an indirect operand.
struct MemoryUse {
  Memory memory = Memory::kNone;
  uint8_t address_space = 0;
};
MemoryUse MemoryUseOf(const Instruction& inst);

// Whether the one has to come right after the other, as it does in their kernel.
bool MustStayAfter(const Instruction& previous, const Instruction& inst);

// `order` has the index of the instruction for each position. The result's own order leads back to the same kernel as
// that of `kernel` does.
Kernel InOrder(const Kernel& kernel, std::span<const int> order);

// The order that makes the instructions of `input` run as they do in `output`, and nothing if they do so already. It is
// no permutation if the two kernels do not belong together.
std::vector<int> OrderBetween(const Kernel& input, const Kernel& output);

}  // namespace spillway::visa
