// The order in which the proof visits blocks: callees before their callers, and each routine in sweeps over its
// layout. A sweep takes every loop one pass further, so the number of sweeps does not grow with the number of loops.
#pragma once

#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "regalloc/check/rows.h"

namespace spillway::regalloc::check {

class Worklist {
 public:
  struct Task {
    BlockId block;
    bool after_call = false;  // the block's callee has returned
  };

  explicit Worklist(const FlowGraph& graph)
      : graph_(graph), routines_(graph.routines().size()), queued_(2 * static_cast<size_t>(graph.size())) {
    int rank = 0;
    for (const RoutineId routine : graph.callees_first()) routines_[routine].rank = rank++;
  }

  bool empty() const { return queue_.empty(); }

  void Push(Task task) {
    const int position = 2 * task.block.index() + (task.after_call ? 1 : 0);
    if (queued_[position]) return;
    queued_[position] = true;
    const Progress& progress = routines_[graph_[task.block].routine];
    queue_.emplace(progress.rank, progress.sweep + (position <= progress.position ? 1 : 0), position);
  }

  Task Pop() {
    const auto [rank, sweep, position] = queue_.top();
    queue_.pop();
    queued_[position] = false;
    const Task task{BlockId(position / 2), position % 2 != 0};
    routines_[graph_[task.block].routine] = {rank, sweep, position};
    return task;
  }

 private:
  struct Progress {
    int rank = 0;
    int sweep = 0;
    int position = -1;
  };
  using Key = std::tuple<int, int, int>;

  const FlowGraph& graph_;
  IdVector<RoutineId, Progress> routines_;
  std::vector<bool> queued_;
  std::priority_queue<Key, std::vector<Key>, std::greater<>> queue_;
};

}  // namespace spillway::regalloc::check
