// Runs a kernel and its allocation on the simulator, and compares what they send out.
//
// docs/semantics.md defines "the same", and docs/simulator.md says how runs are made. Either kernel may name
// variables, physical registers or both, so the output of any pass can be compared with its input.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

struct SimOptions {
  int runs = 6;
  uint64_t seed = 1;
  // Blocks that no channel enters still run their inserted NoMask code, if they are tagged NoMaskWA.
  bool fused_eus = false;
  // Integer compares are real and branches follow their flags, so the output may have branches of its own.
  bool exact = false;
  // Spill code must stay in the `scratch_bytes` that follow the offset, or in a function those that follow the
  // caller's frame. A negative size is unknown.
  int spill_offset_bytes = 0;
  int scratch_bytes = -1;
  // Assumes, as IGC does, that nothing depends on what a channel wrote under the mask while that channel is parked.
  bool ignore_parked_reads = false;
};

// A WrongResult names the instruction, the operand and the first byte that differs. Stack calls go to a callee that
// clobbers all that it may, and a function returns to a caller that checks all that it was promised.
absl::Status CompareRuns(const Kernel& input, const Kernel& output, const SimOptions& options);

// A place where the output is suspected to go wrong.
struct Focus {
  BlockId goal;                     // of the input; may be invalid
  std::span<const BlockId> causes;  // blocks that may have to run before it, the likeliest first
  // Instructions of the input and of the output that must read the same values, whatever becomes of their results.
  std::span<const std::pair<InstId, InstId>> pairs;
  // Channels may part at any branch that lets them, even if its flag is the same for all.
  bool splits_freely = false;
};

// The same as CompareRuns, with runs that head for the goal. It makes `options.runs` of them, and more while they are
// short.
absl::Status CompareFocusedRuns(const Kernel& input, const Kernel& output, const Focus& focus,
                                const SimOptions& options);

struct LinkedUnit {
  const Kernel* input;
  const Kernel* output;
};

// The same for a kernel, which comes first, and the functions that it calls by name.
absl::Status CompareLinkedRuns(std::span<const LinkedUnit> program, const SimOptions& options);

}  // namespace spillway::visa
