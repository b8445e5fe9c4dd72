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

}  // namespace spillway::tools::emulate
