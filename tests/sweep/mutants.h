// Faults of the kind that a wrong allocator makes, planted in decoded code.
#pragma once

#include <vector>

#include "tools/emulate/kernel.h"

namespace spillway::tools::emulate {

struct Mutant {
  enum class Kind : uint8_t { kDrop, kNextSlot };

  InstructionId at;
  Kind kind = Kind::kDrop;
};

// Up to `count` of them, each at another spill or fill. Whether that one is needed is not looked into.
std::vector<Mutant> MutantsOf(Kernel kernel, int count, uint64_t seed);
Kernel Mutated(Kernel kernel, Mutant mutant);

// IGC's code has spills that store what the slot already holds, and fills that are overwritten. A mutant is idle if it
// runs, and yet no store and no instruction but a copy ever gets another operand, on many inputs.
bool IsIdle(const Kernel& kernel, Mutant mutant);

}  // namespace spillway::tools::emulate
