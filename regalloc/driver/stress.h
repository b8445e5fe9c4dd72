// One round of generate, allocate and check: the body of the property tests, a fuzz target and `spillsim gen --check`.
#pragma once

#include <cstdint>
#include <string>

#include "regalloc/driver/allocate.h"
#include "visa/gen/generator.h"

namespace spillway::regalloc {

struct StressResult {
  absl::Status status;
  bool spilled = false;
  std::string flags;  // with which `spillsim alloc` repeats the allocation
};

// The seed also picks the tier, stage, message form, spill offset and budget. A budget that is refused because an
// instruction cannot fit is raised until it is not, so many rounds run at the smallest legal one.
StressResult StressOnce(const visa::GenOptions& generator, Allocator& allocator);

}  // namespace spillway::regalloc
