// Writes a plan into the kernel: operands get their places, and transfers become instructions.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "spill/code/scratch.h"
#include "spill/code/transfers.h"

namespace spillway::spill {

// Where a piece's first row is: so many bytes into a variable, or without one into the register file.
struct Spot {
  VarId variable;
  int offset = -1;  // -1 leaves the piece's operands as they are
};
using Locator = absl::FunctionRef<Spot(PieceId)>;

// The variable that holds a spilled flag or address cell.
struct SpillVariable {
  CellId cell;
  VarId variable;
};

struct RewriteInput {
  const Program& program;  // of the kernel that is rewritten; its steps are stale afterwards
  const Values& values;
  const Remat* remat;
  const Pieces& pieces;
  const Transfers& transfers;
  const ScratchAccess& scratch;
};

// Adds a variable for each flag or address cell that has a stay. GRFs need none.
std::vector<SpillVariable> AddSpillVariables(const Values& values, const Transfers& transfers, visa::Kernel& kernel);

// GRFs are stored and filled by intrinsics. Copies whose two sides now coincide are removed.
void Rewrite(const RewriteInput& input, std::span<const SpillVariable> spill_variables, Locator locate,
             visa::Kernel& kernel);

}  // namespace spillway::spill
