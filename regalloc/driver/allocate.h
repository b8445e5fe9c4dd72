// Register allocation, from a kernel with variables to one with registers and spill code.
#pragma once

#include <atomic>

#include "absl/status/statusor.h"
#include "regalloc/driver/allocation.h"
#include "spillway/host.h"

namespace spillway::regalloc {

// Keeps its buffers from one kernel to the next. One object serves one thread at a time.
class Allocator {
 public:
  // The options that make another input of the kernel must have been applied to it: pins, forbid_spill, legalize and
  // auto_grf_threshold. With `verify`, each phase checks itself, and the caller proves the result.
  // Fails with kInvalidArgument for a wrong kernel or option, and kResourceExhausted if the machine is too small.
  absl::StatusOr<Allocation> Allocate(const visa::Kernel& input, const Options& options);

  // Statistics::peak_pressure_grfs alone, for a fraction of the time.
  // The order that the core chooses; empty for the kernel's own.
  absl::StatusOr<std::vector<int>> FindOrder(const visa::Kernel& input, const Options& options);
  absl::StatusOr<int> EstimatePressure(const visa::Kernel& input);
  // The problem that Allocate solves first.
  static absl::StatusOr<host::Problem> Lower(const visa::Kernel& input, const Options& options);

 private:
  template <typename Work>
  std::invoke_result_t<Work> Exclusively(Work work);

  std::atomic<bool> in_use_ = false;
  g4::Lowered lowered_;
  host::Allocator core_;
};

}  // namespace spillway::regalloc
