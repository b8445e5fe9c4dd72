// Chooses among the registers that a node may take.
#pragma once

#include "regalloc/color/board.h"

namespace spillway::regalloc {

class Preferences {
 public:
  explicit Preferences(const Board& board) : board_(board) {}

  // For a tight fit, on natural boundaries. Leaves at least one start.
  Direction Narrow(const Node& node, RegisterSet& starts) const;

  // The one of them that makes the hottest copy vanish. Negative if there is none.
  int StartForCopy(const Node& node, const RegisterSet& starts) const;

 private:
  template <typename Set>
  Direction NarrowIn(const Node& node, Set& starts) const;
  template <typename Set>
  void PreferHoles(const Node& node, Set& starts) const;
  bool FromTop(const Node& node) const;

  const Board& board_;
};

}  // namespace spillway::regalloc
