// A problem with the analyses that do not depend on the register file.
#pragma once

#include <algorithm>

#include "spill/problem/code.h"
#include "spill/problem/flow.h"
#include "spill/problem/steps.h"

namespace spillway::spill {

struct Program {
  const Code& code;
  const visa::FlowGraph& graph;
  const visa::LoopForest& loops;
  const Steps& steps;
  const std::optional<visa::Sections>& sections;

  // The step must have one.
  const host::Instruction& InstAt(int step) const { return code[steps.InstAt(step)]; }
  // The host's instruction to name for what happens in a step. kNone if there are none.
  int HostInstructionNear(int step) const {
    return std::min(steps.NextHostInstruction(step), Count(code.problem().instructions) - 1);
  }
  BlockId BlockAtTick(int tick) const { return steps.BlockAt(StepOfTick(tick)); }
  RoutineId RoutineAtTick(int tick) const { return graph[BlockAtTick(tick)].routine; }
  double WeightAt(int step) const { return loops.WeightOf(steps.BlockAt(step)); }
};

inline bool HasStackCalls(const Program& program) {
  for (const BlockId block : program.graph.ids()) {
    if (program.graph[block].stack_call) return true;
  }
  return false;
}

}  // namespace spillway::spill
