// Lays values over each other that never need the same channel's bytes at once.
//
// While one side of a divergent branch runs, the values that only the other side wants are parked: their bytes for
// the active channels are dead. A second value can use those, if both give each byte to the same channel and are
// only ever accessed under the execution mask. The pair is then one value to everything downstream, so a
// spill or fill of it, which is for all channels, keeps both.
#pragma once

#include <span>

#include "absl/functional/function_ref.h"
#include "spill/ranges/values.h"

namespace spillway::spill {

// Whether the cell, which must be one of a variable, is whole rows that nothing binds to a place or to its neighbours.
bool CanShareRows(const Program& program, const Values& values, CellId id);
// Whether it may also be laid over a cell with another value.
bool CanShareLanes(const Program& program, const Values& values, CellId id);

// The only shared cells so far must be those of coalescing. Only considers cells that occupy a tick whose `pressure` is
// above `limit`. Returns how many became guests.
int ShareLanes(const Program& program, std::span<const int> pressure, int limit,
               absl::FunctionRef<bool(CellId)> keep_apart, Values& values);

}  // namespace spillway::spill
