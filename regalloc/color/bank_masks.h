// The registers that would conflict with a read of each register, and a counter of conflicts.
#pragma once

#include <optional>
#include <vector>

#include "visa/support/bit_set.h"
#include "visa/support/id.h"
#include "visa/target/stalls.h"

namespace spillway::regalloc {

class BankMasks {
 public:
  // It does nothing if it was last set up for the same.
  void SetUp(const visa::ReadGeometry& geometry, int registers) {
    if (geometry == geometry_ && registers <= Count(places_)) return;
    geometry_ = geometry;
    banks_.assign(geometry.banks, {});
    bundles_.assign(geometry.bundles, {});
    counter_.emplace(geometry, registers);
    places_.resize(registers);
    for (int reg = 0; reg < registers; ++reg) {
      places_[reg] = {BankOf(geometry, reg), BundleOf(geometry, reg)};
      banks_[places_[reg].first].Set(reg);
      bundles_[places_[reg].second].Set(reg);
    }
  }

  visa::ConflictCounter& counter() { return *counter_; }

  // Two reads in one bundle always conflict. Two in one bank only do with a third.
  template <typename Set>
  Set SameBankAs(int reg) const {
    return Set(banks_[places_[reg].first]);
  }
  template <typename Set>
  Set SameBundleAs(int reg) const {
    return SameBankAs<Set>(reg) & Set(bundles_[places_[reg].second]);
  }

 private:
  visa::ReadGeometry geometry_;
  std::optional<visa::ConflictCounter> counter_;
  std::vector<RegisterSet> banks_;
  std::vector<RegisterSet> bundles_;
  std::vector<std::pair<int, int>> places_;  // the bank and the bundle of each register
};

}  // namespace spillway::regalloc
