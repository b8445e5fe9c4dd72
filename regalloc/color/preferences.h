// Chooses among the registers that a node may take.
#pragma once

#include <vector>

#include "regalloc/color/board.h"

namespace spillway::regalloc {

// The registers that would conflict with a read of each register.
class BankMasks {
 public:
  BankMasks(const visa::ReadGeometry& geometry, int registers);

  const RegisterSet& SameBankAs(int reg) const { return banks_[places_[reg].bank]; }
  RegisterSet SameBundleAs(int reg) const { return SameBankAs(reg) & bundles_[places_[reg].bundle]; }

 private:
  struct Place {
    int bank = 0;
    int bundle = 0;
  };

  std::vector<RegisterSet> banks_;
  std::vector<RegisterSet> bundles_;
  std::vector<Place> places_;
};

class Preferences {
 public:
  // Nodes of so many rows fill a file from its top.
  static constexpr int kWide = 3;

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
