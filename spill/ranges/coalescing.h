// Gives the two sides of a copy one cell, if they agree for every channel that will read them.
//
// Both may be live at once, as a loop's value for the next pass and its value for after the loop are. They agree
// unless one is written, other than by a copy from the other, while the other is live. If both give each byte to the
// same channel, that channel's liveness speaks for its bytes. Otherwise a cell counts as live wherever it is occupied.
#pragma once

#include "absl/functional/function_ref.h"
#include "spill/ranges/values.h"

namespace spillway::spill {

// Returns how many cells became guests.
int CoalesceCopies(const Program& program, absl::FunctionRef<bool(CellId)> keep_apart, Values& values);

}  // namespace spillway::spill
