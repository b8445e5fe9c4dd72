// Which registers are taken in each tick.
//
// This is the interference graph of a kernel in its compact form: two pieces interfere if their ticks overlap, so
// the registers of all of a piece's neighbours are one OR over its ticks. A shallow tree over the ticks makes that
// quick for long pieces.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "spill/problem/steps.h"
#include "visa/support/bit_set.h"

namespace spillway::spill {

class Occupancy {
 public:
  void Reset(int ticks, int registers);

  // A register that is taken twice in one tick is free again after one release.
  void Take(Segment ticks, int first, int count);
  void Release(Segment ticks, int first, int count);
  // The registers that are taken in any of the ticks.
  template <typename Set = RegisterSet>
  Set TakenIn(Segment ticks) const {
    Set taken;
    for (int index = 0; index < std::min(tree_count_, Set::kSize / kTreeRegisters) && ticks.length() > 0; ++index) {
      const Bits bits = TakenIn(trees_[index], ticks);
      taken.word(2 * index) = bits[0];
      taken.word(2 * index + 1) = bits[1];
    }
    return taken;
  }

 private:
  // Each 128 registers have a tree of their own, so that a node is one vector in most modes.
  static constexpr int kTreeRegisters = 128;
  using Bits = uint64_t __attribute__((vector_size(kTreeRegisters / 8)));
  static constexpr int kFanOutLog2 = 4;
  static constexpr int kFanOut = 1 << kFanOutLog2;

  struct Tree {
    // Registers that are taken somewhere under each node, unless the `all` of an ancestor says so.
    std::vector<Bits> any;
    // Registers that are taken in all the ticks of each node. Leaves have no entry.
    std::vector<Bits> all;
  };

  // Calls `inside(first, last)` for the runs of nodes that make up the ticks, and `above(first, last)` for the
  // two ancestors of the end ticks on each level.
  template <typename Inside, typename Above>
  void ForEachNode(Segment ticks, Inside inside, Above above) const;
  template <typename Visit>
  void ForEachTree(int first, int count, Visit visit);
  Bits TakenIn(const Tree& tree, Segment ticks) const;
  void Clear(Tree& tree, int level, int first, Segment ticks, Bits bits);

  // The first node of each level, from the leaves up. The leaves are stored last.
  std::vector<int> levels_;
  std::array<Tree, RegisterSet::kSize / kTreeRegisters> trees_;
  int tree_count_ = 0;
};

}  // namespace spillway::spill
