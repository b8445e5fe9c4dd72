// The static checker: proves that an allocated kernel does what its input does, on every path and for every
// channel. It shares no liveness or interference code with the allocator. docs/checker.md explains the proof.
#pragma once

#include <string>

#include "visa/ir/kernel.h"

namespace spillway::regalloc {

struct CheckOptions {
  int budget = 0;              // GRFs that the allocator could use; 0 for the whole file
  int spill_offset_bytes = 0;  // scratch below this belongs to the program
  int scratch_bytes = -1;      // the reported size of the spill area or frame; negative if unknown
};

enum class Verdict {
  kProved,
  kNotProved,  // the output may still be right, for a reason that the checker cannot see
  kWrong,      // it breaks a rule of the hardware or of the ABI
};

struct CheckResult {
  Verdict verdict = Verdict::kProved;
  std::string reason;  // empty if proved
};

// `output` may come from any stage and from any allocator. Its origins and roles are hints, and are not trusted.
CheckResult Check(const visa::Kernel& input, const visa::Kernel& output, const CheckOptions& options);

}  // namespace spillway::regalloc
