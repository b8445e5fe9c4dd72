// The interference graph of one file, for a colourer that gives each variable one place for all its life.
#pragma once

#include "spill/ranges/values.h"
#include "spillway/host.h"

namespace spillway::regalloc {

// Appends nodes and edges. No cell of the values may be shared.
void AddInterference(const spill::Program& program, const spill::Values& values, host::Analysis& analysis);

}  // namespace spillway::regalloc
