// Register allocation, from a kernel with variables to one with registers and spill code.
#pragma once

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "regalloc/driver/insight.h"
#include "regalloc/driver/options.h"
#include "regalloc/stats/traffic.h"

namespace spillway::regalloc {

struct AllocStats {
  int peak_pressure_grfs = 0;  // before spilling
  int available_grfs = 0;      // for variables: the budget, less r0, its copy and whatever else is set aside
  int used_grfs = 0;           // one more than the highest GRF that holds a variable
  Traffic traffic;
  int moves = 0;
  int rematerializations = 0;
  int flag_and_address_spills = 0;  // stores and fills
  int removed_instructions = 0;
  // The end of the spill area, or with a stack of this kernel's or function's frame.
  int scratch_bytes = 0;
  int frame_bytes = 0;
};

struct Allocation {
  visa::Kernel kernel;
  AllocStats stats;
  Insight insight;  // if it was asked for
};

struct Workspace;

// Keeps its buffers from one kernel to the next. One object serves one thread at a time.
class Allocator {
 public:
  Allocator();
  ~Allocator();
  Allocator(Allocator&&) noexcept;
  Allocator& operator=(Allocator&&) noexcept;

  // Fails with kInvalidArgument for a wrong kernel or option, and kResourceExhausted if the machine is too small.
  absl::StatusOr<Allocation> Allocate(const visa::Kernel& input, const AllocOptions& options);

  // AllocStats::peak_pressure_grfs alone, for a fraction of the time.
  absl::StatusOr<int> EstimatePressure(const visa::Kernel& input);

 private:
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace spillway::regalloc
