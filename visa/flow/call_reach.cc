#include "visa/flow/call_reach.h"

#include <algorithm>

namespace spillway::visa {

void CallReach::Find(const FlowGraph& graph) {
  routines_.Assign(graph.routines().size());
  runs_.clear();
  std::vector<Run> found;
  int rank = 0;
  for (const RoutineId routine : graph.callees_first()) {
    found.assign(1, {rank, rank});
    for (const RoutineId callee : graph.routines()[routine].callees)
      found.insert(found.end(), RunsOf(callee).begin(), RunsOf(callee).end());
    std::ranges::sort(found, {}, &Run::first);
    const int first_run = Count(runs_);
    for (const Run run : found) {
      if (Count(runs_) == first_run || run.first > runs_.back().last + 1) runs_.push_back(run);
      runs_.back().last = std::max(runs_.back().last, run.last);
    }
    routines_[routine] = {rank++, first_run, Count(runs_) - first_run};
  }
}

bool CallReach::ReachesAny(RoutineId routine, std::span<const int> ranks) const {
  return !ranks.empty() && std::ranges::any_of(RunsOf(routine), [ranks](Run run) {
    const auto rank = std::ranges::lower_bound(ranks, run.first);
    return rank != ranks.end() && *rank <= run.last;
  });
}

}  // namespace spillway::visa
