// Packs variables that are smaller than a GRF into shared rows, so that the rest of allocation sees whole rows
// only, and a spilled row of scalars costs one message.
#pragma once

#include "absl/functional/function_ref.h"
#include "spill/ranges/values.h"

namespace spillway::spill {

// A variable for which `keep_apart` is true gets a row of its own.
void PackSmallVariables(const Program& program, absl::FunctionRef<bool(CellId)> keep_apart, Values& values);

}  // namespace spillway::spill
