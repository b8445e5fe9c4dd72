// Chooses among the registers that a node may take.
#pragma once

#include "regalloc/color/bank_masks.h"
#include "regalloc/color/board.h"

namespace spillway::regalloc {

class Preferences {
 public:
  explicit Preferences(const Board& board) : board_(board) {}

  // For a tight fit, on natural boundaries. Leaves at least one start.
  Direction Narrow(const Node& node, RegisterSet& starts) const;

  bool PreferCopies(const Node& node, RegisterSet& starts) const;
  void AvoidBankConflicts(const BankMasks& banks, const Node& node, RegisterSet& starts) const;

 private:
  void PreferHoles(const Node& node, RegisterSet& starts) const;
  bool FromTop(const Node& node) const;

  const Board& board_;
};

}  // namespace spillway::regalloc
