// Puts stays in rows, so that those that most want to be neighbours in memory are.
#pragma once

#include <span>
#include <vector>

#include "spill/code/transfers.h"

namespace spillway::spill {

// That stay `high` should follow stay `low`. The same pair may be wished for many times.
struct Wish {
  int low;
  int high;
  double weight;
};

// A *chain* is some stays with consecutive slots. It is no longer than the widest message, since a longer one would
// only make slots harder to share.
class StayChains {
 public:
  StayChains(const Values& values, std::span<const Stay> stays, std::vector<Wish> wishes);

  int FirstOf(int stay) const { return places_[stay].first; }
  int RowOf(int stay) const { return places_[stay].row; }
  // Of the chain that starts with the stay.
  int RowsOf(int first) const { return places_[first].rows; }

 private:
  struct Place {
    int first = 0;
    int row = 0;
    int rows = 0;
    int next = -1;
  };

  std::vector<Place> places_;
};

}  // namespace spillway::spill
