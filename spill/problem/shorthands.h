// Parallel copies, ties and clobbers are *shorthands*: each stands for plain copies and operands.
#pragma once

#include "spill/problem/expansion.h"

namespace spillway::spill {

// No result of a host's has this rule. It marks the write of a clobber, to which the rules of the sources do not apply.
inline constexpr host::Overlap kOfClobber = host::Overlap::kExact;
inline bool IsClobber(const host::Operand& operand) {
  return operand.overlap == kOfClobber && operand.effect == host::Effect::kWrite;
}

bool HasShorthands(const host::Problem& problem);

// A parallel copy becomes copies in an order that loses no value. A tie becomes a copy of the source to the result,
// which the instruction then reads. A clobber becomes writes to those registers that nothing reads.
Expansion SpellOutShorthands(const visa::Target& target, const host::Problem& problem);

// A class of the file that may start at any register. Invalid if there is none.
visa::ClassId ClassToClobber(const visa::Target& target, const host::Problem& problem, int file);

}  // namespace spillway::spill
