#include "spill/code/chains.h"

#include <algorithm>

namespace spillway::spill {

StayChains::StayChains(const Values& values, std::span<const Stay> stays, std::vector<Wish> wishes) {
  for (const Stay& stay : stays) places_.push_back({Count(places_), 0, values.cell(stay.cell).rows});
  std::ranges::stable_sort(wishes, {}, [](const Wish& wish) { return std::pair(wish.low, wish.high); });
  for (size_t i = 1; i < wishes.size(); ++i) {
    if (wishes[i].low == wishes[i - 1].low && wishes[i].high == wishes[i - 1].high)
      wishes[i].weight += wishes[i - 1].weight;
  }
  std::ranges::stable_sort(wishes, std::greater(), &Wish::weight);
  for (const Wish& wish : wishes) {
    const int first = FirstOf(wish.low);
    const int rows = RowsOf(first);
    if (places_[wish.low].next >= 0 || FirstOf(wish.high) != wish.high || first == wish.high ||
        rows + RowsOf(wish.high) > values.space().settings->widest_spill)
      continue;
    places_[wish.low].next = wish.high;
    places_[first].rows += RowsOf(wish.high);
    for (int stay = wish.high; stay >= 0; stay = places_[stay].next) {
      places_[stay].first = first;
      places_[stay].row += rows;
    }
  }
}

}  // namespace spillway::spill
