// Places the stores that a set of fills needs.
//
// Memory has to be valid from each fill back to the writes that reach it, and nowhere else, so dead stores never
// arise. Between a write and the point where the value leaves its register, the store may go on any link. It goes
// where that is cheapest: after the write, before the eviction, or at a colder point between two loops.
#pragma once

#include <span>
#include <vector>

#include "spill/ranges/pieces.h"

namespace spillway::spill {

struct StorePlan {
  std::vector<LinkId> stores;
  std::vector<bool> in_memory;  // by the index of each group's first piece
};

StorePlan PlanStores(const Program& program, const Pieces& pieces, std::span<const LinkId> fills);

}  // namespace spillway::spill
