// Chooses the gaps to evict, so that pressure fits everywhere.
//
// This is Belady's furthest-next-use rule with costs. The planner sweeps each routine, callees first. Where too many
// rows are wanted, it evicts the gap that relieves the most remaining overfull ticks for its cost, with ticks and
// costs both weighted by loop depth. A gap that spans a whole loop is therefore taken before one inside it, and a
// clean value before a dirty one. Afterwards it takes back, dearest first, every eviction that later ones made
// needless.
#pragma once

#include "spill/plan/costs.h"
#include "spill/ranges/pressure.h"

namespace spillway::spill {

struct PlanOptions {
  Capacity capacity;
  bool take_back = true;
  // The rows of a variable that are next wanted together leave together, and so leave a gap as wide as they were.
  bool whole_operands = false;
};

// `pressure` must be measured for the pieces as they are. It is left as that of the plan, with calls followed.
void PlanEvictions(const Program& program, const Values& values, const CallSites& calls, const LinkIndex& index,
                   const PlanOptions& options, EvictionCosts& costs, Pieces& pieces, Pressure& pressure);

// The source of a copy to a given register ends early if it lives on in memory, so that it can be filled right there.
void FillStraightIntoBoundCopies(const Program& program, const Values& values, Pieces& pieces);

// Whether the cell has bytes of a variable that is always to be spilled.
bool IsForced(const Program& program, const Values& values, CellId cell);
// Evicts every gap of the cell, and sends it through memory between neighbouring uses too.
void EvictEverywhere(CellId cell, Pieces& pieces);

}  // namespace spillway::spill
