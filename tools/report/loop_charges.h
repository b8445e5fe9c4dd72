// Which loop pays for spill code. Code of a subroutine that is in no loop of its own belongs to the loops that call it.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tools/report/explanation.h"
#include "visa/flow/loops.h"

namespace spillway::tools {

class LoopCharges {
 public:
  // A routine that a loop calls again by recursion belongs to that loop.
  LoopCharges(const visa::FlowGraph& graph, const visa::LoopForest& loops,
              std::span<const visa::FlowEdge> recursive_calls = {});

  // The loop from which the block runs most. Invalid for one that runs most from outside loops.
  visa::LoopId LoopOf(visa::BlockId block) const;
  // A message counts for that loop. Its traffic is divided among all the loops that lead to it.
  void Charge(visa::BlockId block, const visa::Instruction& message, std::vector<LoopFacts>& loops,
              SpillCode& outside) const;

 private:
  using Shares = std::map<visa::LoopId, double>;

  void ShareOut(const IdVector<visa::RoutineId, visa::LoopId>& recalled_by);
  Shares SharesOf(visa::BlockId block) const;

  const visa::FlowGraph& graph_;
  const visa::LoopForest& loops_;
  IdVector<visa::RoutineId, Shares> of_routine_;
};

// The one with the most traffic, if any has some.
std::optional<int> HottestLoop(const std::vector<LoopFacts>& loops);

}  // namespace spillway::tools
