// Allocates a kernel, and turns what the allocator noted into the facts of a report.
#pragma once

#include "absl/status/statusor.h"
#include "regalloc/driver/allocate.h"
#include "tools/igc/subject.h"
#include "tools/report/explanation.h"
#include "visa/flow/loops.h"

namespace spillway::tools {

struct Explained {
  regalloc::Allocation allocation;
  int budget = 0;  // the GRFs that it could use, reserved ones included
  visa::FlowGraph graph;
  visa::LoopForest loops;
  // As Insight::pressure, and in a subroutine with what its callers keep live.
  std::vector<int> pressure;
  // The call at which each subroutine has its highest pressure.
  IdVector<visa::RoutineId, visa::InstId> heaviest_calls;
  Explanation facts;
};

// `budget` is that of Options.
absl::StatusOr<Explained> Explain(const Subject& subject, int budget);

}  // namespace spillway::tools
