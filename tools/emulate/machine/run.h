// Runs a thread to its end.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>

#include "tools/emulate/machine/thread.h"

namespace spillway::tools::emulate {

inline constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

// Made-up inputs can make a loop endless. In a loop's last trip, each conditional branch that can leave it does so.
// That is a path of the program, on which any two correct allocations agree. Trips are counted by backward branches,
// which two allocations have in common, unlike instructions.
struct RunLimits {
  int64_t trips = kNoLimit;  // of one loop
  // After so many backward branches in all, or so much work, every trip is the last.
  int64_t repeats = kNoLimit;
  int64_t hurry_work = kNoLimit;
  int64_t work = kNoLimit;  // the thread fails beyond this
  std::span<const ForkId> inverted;
};

struct RunResult {
  int64_t work = 0;                          // about the number of plain instructions that take as long to emulate
  int64_t repeats = kNoLimit;                // the limit that makes another allocation hurry from the same point on
  bool cut_short = false;                    // a loop was left early
  IdVector<InstructionId, uint8_t> reached;  // whether it ran with a lane enabled
};

// Is called before each instruction.
using Watcher = std::function<void(const Instruction&)>;

// A failure is left in `thread.fault`. `watcher` may be empty.
RunResult Run(Thread& thread, InstructionId entry, const RunLimits& limits, const Watcher& watcher = {});

}  // namespace spillway::tools::emulate
