// Allocates a kernel, and turns what the allocator noted into the facts of a report.
#pragma once

#include "absl/status/statusor.h"
#include "regalloc/driver/allocate.h"
#include "tools/report/explanation.h"
#include "tools/report/subjects.h"

namespace spillway::tools {

struct Explained {
  regalloc::Allocation allocation;
  Explanation facts;
};

// `budget` is that of AllocOptions.
absl::StatusOr<Explained> Explain(const Subject& subject, int budget);

}  // namespace spillway::tools
