// The static checker: proves that an allocated kernel does what its input does, on every path and for every
// channel. It shares no liveness or interference code with the allocator. docs/checker.md explains the proof.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::regalloc {

struct CheckOptions {
  int budget = 0;              // GRFs that the allocator could use; 0 for the whole file
  int spill_offset_bytes = 0;  // scratch below this belongs to the program
  int scratch_bytes = -1;      // the reported size of the spill area or frame; negative if unknown
  bool lowered = false;        // the output is ready for assembly, and so must have the code that the hardware needs
};

enum class Verdict {
  kProved,
  kNotProved,  // the output may still be right, for a reason that the checker cannot see
  kWrong,      // it breaks a rule of the hardware or of the ABI, or changes the input's code
};

// Where a run could show that an output with no proof is wrong.
struct Suspicion {
  visa::BlockId block;  // in which the proof fails, if it got that far
  visa::InstId read;    // of the output, if a read fails
  // The blocks that change the value of that read, or the places that hold it. The likeliest comes first.
  std::vector<visa::BlockId> causes;
  // Instructions of the input and of the output that must read the same values.
  std::vector<std::pair<visa::InstId, visa::InstId>> pairs;
  bool has_origins = false;  // the output is paired by its `&N`, and so follows Spillway's semantics
};

struct CheckResult {
  Verdict verdict = Verdict::kProved;
  std::string reason;  // empty if proved
  Suspicion suspicion;
};

// `output` may come from any stage and from any allocator. The machine, the options and all facts about variables are
// those of `input`. No proof rests on the output's origins and roles, but code that belies them is wrong.
CheckResult Check(const visa::Kernel& input, const visa::Kernel& output, const CheckOptions& options);

// The kernel with its instructions in that order, if it is proved to do the same.
absl::StatusOr<visa::Kernel> InProvedOrder(const visa::Kernel& input, std::span<const int> order);

}  // namespace spillway::regalloc
