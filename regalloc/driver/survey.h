// One pass over the input, for what it asks of particular registers. It refuses what is well formed but cannot be
// allocated without changing its meaning.
#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "visa/analysis/points_to.h"
#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"

namespace spillway::regalloc {

// The GRFs of one operand that the input has placed.
struct PlacedOperand {
  visa::InstId inst;
  RegisterSet rows;
};

struct Survey {
  bool has_indirect_operands = false;
  RegisterSet pre_assigned;     // GRFs that a declare or an operand names
  RegisterSet written;          // those of them that the code may write
  RegisterSet outputs;          // those of them that hold an Output variable
  bool writes_surface = false;  // in s0
  bool writes_r0_copy = false;
  std::vector<PlacedOperand> long_operands;  // of three GRFs or more
  // Variables that a message overruns by a GRF or more, other than the one that ends the thread.
  absl::flat_hash_set<visa::VarId> overrun;
};

absl::StatusOr<Survey> SurveyKernel(const visa::Kernel& kernel);

// Refuses an indirect operand whose address comes from no variable, or that can reach more than there are registers.
absl::Status CheckIndirectOperands(const visa::Kernel& kernel, const visa::PointsTo& points_to);

}  // namespace spillway::regalloc
