// Which subroutines can run during a call.
//
// Routines are ranked callees first, by a depth-first search. What a routine reaches is then a few runs of ranks, and
// only one where the calls form a tree, so a long chain of calls takes no more room than its routines.
#pragma once

#include <span>
#include <vector>

#include "visa/flow/flow_graph.h"

namespace spillway::visa {

class CallReach {
 public:
  void Find(const FlowGraph& graph);

  int RankOf(RoutineId routine) const { return routines_[routine].rank; }
  // Whether the routine itself, or one that it calls directly or not, has one of the ranks. They must be sorted.
  bool ReachesAny(RoutineId routine, std::span<const int> ranks) const;

 private:
  struct Run {
    int first = 0;
    int last = 0;
  };
  struct Reached {
    int rank = 0;
    int first_run = 0;
    int run_count = 0;
  };

  std::span<const Run> RunsOf(RoutineId routine) const {
    return std::span(runs_).subspan(routines_[routine].first_run, routines_[routine].run_count);
  }

  IdVector<RoutineId, Reached> routines_;
  std::vector<Run> runs_;
};

}  // namespace spillway::visa
