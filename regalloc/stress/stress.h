// One round of make a kernel, allocate it and judge the result: the body of the property tests, a fuzz target and
// `spillsim gen --check`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "regalloc/driver/allocate.h"
#include "regalloc/stress/refusal.h"
#include "regalloc/stress/trial.h"
#include "visa/gen/generator.h"

namespace spillway::regalloc {

struct StressResult {
  // An error if a result was wrong or could not be proved, or if a refusal had no cause.
  absl::Status status;
  std::optional<Trial> failed;  // the trial that gave that error, if the kernel could be made
  bool verified = false;
  bool spilled = false;
  // The right refusals, in order. After each, the options are loosened and the kernel is tried again, so that many
  // rounds end at the smallest budget that works. If nothing was verified, the last one stands.
  std::vector<Refusal> refusals;
};

// The seed also picks the options, and with GenOptions::kAny whether the target is varied.
absl::StatusOr<Trial> GeneratedTrial(visa::GenOptions generator, Allocator& allocator);
absl::StatusOr<Trial> EditedTrial(const visa::Kernel& original, int pressure_grfs, uint64_t seed);

// The kernel goes through its text form first, so a failure shows in the file that is saved for it.
StressResult RunTrial(Trial trial, Allocator& allocator);

StressResult StressOnce(const visa::GenOptions& generator, Allocator& allocator);
StressResult StressEdit(const visa::Kernel& original, int pressure_grfs, uint64_t seed, Allocator& allocator);

// A smaller kernel and fewer options that fail in the same way.
Trial ShrinkFailure(Trial failed, Allocator& allocator);

}  // namespace spillway::regalloc
