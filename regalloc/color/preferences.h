// Chooses among the registers that a node may take.
#pragma once

#include <vector>

#include "regalloc/color/board.h"

namespace spillway::regalloc {

enum class Style : uint8_t {
  // For a file with room to spare: avoid bank conflicts, and go round the registers to avoid false dependences.
  kSpread,
  // First fit, on natural boundaries.
  kTight,
};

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
  Preferences(const Board& board, Style style);

  // Leaves at least one start.
  Direction Narrow(const Node& node, RegisterSet& starts);
  void NotePlaced(const Node& node, int start) { cursor_ = start + node.rows; }

  bool PreferCopies(const Node& node, RegisterSet& starts) const;
  void AvoidBankConflicts(const Node& node, RegisterSet& starts) const;
  void PreferHoles(const Node& node, RegisterSet& starts) const;

 private:
  bool FromTop(const Node& node) const;

  const Board& board_;
  Style style_;
  BankMasks banks_;
  int cursor_ = 0;
};

}  // namespace spillway::regalloc
