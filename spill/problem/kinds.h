// What the kinds of a problem and of an answer have in common. The public enumerations only grow at their ends, so
// their order means nothing.
#pragma once

#include "spillway/answer.h"

namespace spillway::host {

constexpr bool IsCallOrReturn(InstructionKind kind) {
  switch (kind) {
    case InstructionKind::kCall:
    case InstructionKind::kSubroutineCall:
    case InstructionKind::kSubroutineReturn:
      return true;
    case InstructionKind::kOrdinary:
    case InstructionKind::kCopy:
    case InstructionKind::kJoin:
    case InstructionKind::kBranch:
    case InstructionKind::kParallelCopy:
      break;
  }
  return false;
}

constexpr bool Writes(Effect effect) { return effect == Effect::kWrite || effect == Effect::kMayWrite; }

// For the allocator, a call does too.
constexpr bool EndsBlock(InstructionKind kind) { return kind == InstructionKind::kBranch || IsCallOrReturn(kind); }

// No instruction passes it when the order changes.
constexpr bool IsBarrier(const Instruction& inst) {
  return inst.memory == Memory::kBarrier ||
         (inst.kind != InstructionKind::kOrdinary && inst.kind != InstructionKind::kCopy);
}

}  // namespace spillway::host
