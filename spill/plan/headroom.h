// How many rows a plan should leave free, so that its fills can be on their way while earlier ones are used.
#pragma once

#include <vector>

#include "spill/plan/costs.h"
#include "spill/ranges/pressure.h"

namespace spillway::spill {

// Adds them to the pressure of each tick. False if none would pay for the evictions that they take.
bool AddHeadroom(const Program& program, const Values& values, const Pieces& pieces, const EvictionCosts& costs,
                 Capacity capacity, std::vector<int>& pressure);

}  // namespace spillway::spill
