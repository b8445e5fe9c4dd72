// A source that has to be in given registers gets a *duplicate* there, if its value is also wanted elsewhere: after an
// instruction that overwrites those registers, or by another operand.
#pragma once

#include <optional>

#include "spill/problem/expansion.h"

namespace spillway::spill {

// Empty if no source needs one. Each copy takes whole registers, so a move can do its work.
std::optional<Expansion> AddDuplicates(const visa::Target& target, const host::Problem& problem);

}  // namespace spillway::spill
