#include "regalloc/driver/reorder.h"

#include <limits>

#include "regalloc/check/checker.h"
#include "visa/analysis/cycles.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

// Unlike the core's estimate, this one sees the code that sets messages up.
absl::StatusOr<double> CyclesOnceAllocated(Allocator& allocator, const visa::Kernel& kernel, Options options) {
  options.record_locations = false;
  options.give_up_above_rows.reset();
  options.logger = nullptr;
  SPILLWAY_ASSIGN_OR_RETURN(const Allocation allocation, allocator.Allocate(kernel, options));
  SPILLWAY_ASSIGN_OR_RETURN(const visa::FlowGraph graph, visa::BuildFlowGraph(allocation.kernel));
  SPILLWAY_ASSIGN_OR_RETURN(const visa::LoopForest loops, visa::FindLoops(allocation.kernel, graph));
  return visa::EstimateCycles(allocation.kernel, loops);
}

}  // namespace

absl::StatusOr<visa::Kernel> Reordered(Allocator& allocator, const visa::Kernel& input, const Options& options) {
  constexpr double kLeastGain = 0.98;
  constexpr double kRefused = std::numeric_limits<double>::infinity();
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<int> order, allocator.FindOrder(input, options));
  if (order.empty()) return input;
  absl::StatusOr<visa::Kernel> reordered = InProvedOrder(input, order);
  if (!reordered.ok()) return absl::InternalError(Concat("internal error: ", reordered.status().message()));
  const bool gains = CyclesOnceAllocated(allocator, *reordered, options).value_or(kRefused) <
                     kLeastGain * CyclesOnceAllocated(allocator, input, options).value_or(kRefused);
  return gains ? *std::move(reordered) : input;
}

}  // namespace spillway::regalloc
