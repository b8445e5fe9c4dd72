// A lower bound on the spill traffic of one simulated run, for any allocator that keeps the instruction order.
//
// The run is a trace of references to bytes, and each write starts a new value. A value that is not in a register
// at some point between two references has to be filled for the second, and one that ever leaves has to be stored.
// Belady's rule gives the fewest such bytes for each of the two problems, and their sum is a bound.
//
// To stay valid it is generous: it ignores alignment, message sizes and masks, a value that could be recomputed
// from immediates and inputs takes no room, and a copy is the same value as its source. It counts dwords, and drops
// those that are written in part.
#pragma once

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::tools {

struct RunTraffic {
  double bound_rows = 0;
  double moved_rows = 0;  // by the allocated kernel's spill messages, in the same run
};

// The run has all channels dispatched, and its branches are steered by the seed.
absl::StatusOr<RunTraffic> MeasureRun(const visa::Kernel& input, const visa::Kernel& allocated, uint64_t seed);

}  // namespace spillway::tools
