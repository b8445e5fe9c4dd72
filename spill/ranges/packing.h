// Packs variables that are smaller than a row into shared rows, so that the rest of allocation sees whole rows
// only, and a spilled row of scalars costs one message.
#pragma once

#include "absl/functional/function_ref.h"
#include "spill/ranges/values.h"

namespace spillway::spill {

// A variable for which `keep_apart` is true gets a row of its own. With `join_inputs`, the words of a row of inputs
// that nothing reads are used too; that saves rows, but makes those inputs dearer to evict.
void PackSmallVariables(const Program& program, absl::FunctionRef<bool(CellId)> keep_apart, bool join_inputs,
                        Values& values);

}  // namespace spillway::spill
