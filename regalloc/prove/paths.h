// The ways by which the thread, and a channel that waits, can come to a block.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "regalloc/prove/layout.h"
#include "visa/support/lists.h"

namespace spillway::regalloc::prove {

class Paths {
 public:
  explicit Paths(const Layout& layout);

  std::span<const host::Edge> EdgesInto(int block) const { return edges_in_[block]; }
  // The blocks that return from the subroutine that starts at `callee`.
  std::span<const int> ReturnsOf(int callee) const { return returns_[callee]; }
  // Whether channels can leave `block` to wait at `join`.
  bool Parks(int block, int join) const;
  // Whether the thread can be in `block` while channels wait at `join`.
  bool RunsWhileWaiting(int block, int join) const { return passed_.contains({block, join}); }
  // Whether the block's instructions may run with no channel active.
  bool MayRunEmpty(int block) const { return may_run_empty_[block]; }
  // Whether the subroutine, or one that it calls, has an operand in the row.
  bool Names(int callee, RowId row) const;

 private:
  void FollowThread(int join);
  void NoteNames(const Layout& layout, int routine, int block);

  Lists<int, host::Edge> edges_in_;
  Lists<int, host::Edge> edges_out_;
  Lists<int, int> returns_;
  absl::flat_hash_set<std::pair<int, int>> passed_;
  absl::flat_hash_set<std::pair<int, int>> named_;  // subroutines and rows
  std::vector<std::vector<int>> callees_;           // by the first block of a subroutine
  std::vector<bool> may_run_empty_;
};

}  // namespace spillway::regalloc::prove
