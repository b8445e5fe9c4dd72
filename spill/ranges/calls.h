// The calls that a piece has to survive.
#pragma once

#include <algorithm>
#include <vector>

#include "spill/ranges/pieces.h"

namespace spillway::spill {

class CallSites {
 public:
  struct Site {
    int step = 0;
    RoutineId callee;  // invalid for a stack call
  };

  explicit CallSites(const Program& program);

  const std::vector<Site>& all() const { return sites_; }
  bool has_stack_calls() const { return has_stack_calls_; }

  // Calls `visit(site)` for each call during which the cell holds a value that the callee knows nothing of.
  template <typename Visit>
  void ForEachCrossed(const Values& values, CellId cell, Segment ticks, Visit visit) const {
    if (sites_.empty()) return;
    auto site = std::ranges::lower_bound(sites_, StepOfTick(ticks.begin), {}, &Site::step);
    for (; site != sites_.end() && WriteTick(site->step) < ticks.end; ++site) {
      if (!(site->callee.valid() ? values.liveness().IsUsedBy(cell, site->callee) : IsResult(values, cell, site->step)))
        visit(*site);
    }
  }

 private:
  static bool IsResult(const Values& values, CellId cell, int step);

  std::vector<Site> sites_;
  bool has_stack_calls_ = false;
};

}  // namespace spillway::spill
