// Register allocation, from a kernel with variables to one with registers and spill code.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "regalloc/driver/allocation.h"
#include "regalloc/driver/options.h"
#include "spillway/problem.h"

namespace spillway::regalloc {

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
  // The problem that Allocate solves first.
  static absl::StatusOr<host::Problem> Lower(const visa::Kernel& input, const AllocOptions& options);

 private:
  struct Buffers;

  std::unique_ptr<Buffers> buffers_;
};

}  // namespace spillway::regalloc
