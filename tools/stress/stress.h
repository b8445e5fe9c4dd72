// One round of make a kernel, allocate it and judge the result: the body of the property tests, a fuzz target and
// `spillsim gen --check`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "regalloc/driver/allocate.h"
#include "tools/gen/generator.h"
#include "tools/stress/refusal.h"
#include "tools/stress/trial.h"

namespace spillway::stress {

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
absl::StatusOr<Trial> GeneratedTrial(gen::GenOptions generator, regalloc::Allocator& allocator);
absl::StatusOr<Trial> EditedTrial(const visa::Kernel& original, int pressure_grfs, uint64_t seed);

// The kernel goes through its text form first, so a failure shows in the file that is saved for it.
StressResult RunTrial(Trial trial, regalloc::Allocator& allocator);

StressResult StressOnce(const gen::GenOptions& generator, regalloc::Allocator& allocator);
StressResult StressEdit(const visa::Kernel& original, int pressure_grfs, uint64_t seed, regalloc::Allocator& allocator);

// A smaller kernel and fewer options that fail in the same way.
Trial ShrinkFailure(Trial failed, regalloc::Allocator& allocator);

}  // namespace spillway::stress
