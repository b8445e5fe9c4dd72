// Finds the blocks of a long run from which the thread can leave it, without looking at the others.
#pragma once

#include <algorithm>
#include <vector>

#include "visa/flow/flow_graph.h"

namespace spillway::spill {

class ExitFinder {
 public:
  explicit ExitFinder(const visa::FlowGraph& graph);

  // Calls `visit(block)` for each of `blocks` that returns or has a physical edge to outside `inside`, and with
  // `with_calls` for each that calls a subroutine.
  template <typename Visit>
  void ForEachExit(IdRange<visa::BlockId> blocks, IdRange<visa::BlockId> inside, bool with_calls, Visit visit) const {
    const auto leaves = [&](int node) {
      return nodes_[node].lowest < inside.first || nodes_[node].highest >= inside.last ||
             (with_calls && nodes_[node].calls);
    };
    int low = leaves_ + blocks.first.index();
    for (int high = leaves_ + blocks.last.index(); low < high; low /= 2, high /= 2) {
      if (low % 2 == 1) Descend(low++, leaves, visit);
      if (high % 2 == 1) Descend(--high, leaves, visit);
    }
  }

 private:
  // Where the thread can go from some blocks.
  struct Reach {
    visa::BlockId lowest;  // invalid if one of them has no successor
    visa::BlockId highest;
    bool calls = false;
  };

  // It recurses once for each level of the tree.
  template <typename Leaves, typename Visit>
  void Descend(int node, const Leaves& leaves, const Visit& visit) const {
    if (!leaves(node)) return;
    if (node >= leaves_) return visit(visa::BlockId(node - leaves_));
    Descend(2 * node, leaves, visit);
    Descend(2 * node + 1, leaves, visit);
  }

  int leaves_;
  std::vector<Reach> nodes_;  // a segment tree, with a leaf for each block
};

}  // namespace spillway::spill
