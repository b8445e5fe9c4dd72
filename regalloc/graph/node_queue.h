// The waiting nodes of a graph colouring, the most urgent first.
//
// A node's urgency rises once for each coloured neighbour, which is most of the work on a large graph. So the heap
// holds each node once and raises it in place, and its keys are single words, to stay in the cache.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "visa/support/id.h"

namespace spillway::regalloc {

// Nodes are known by their ranks, which break ties: the higher wins.
class NodeQueue {
 public:
  explicit NodeQueue(int ranks) : place_of_(ranks, kAbsent) {}

  bool empty() const { return keys_.empty(); }

  void Add(int rank, int urgency) {
    keys_.push_back(0);
    MoveUp(Count(keys_) - 1, KeyOf(rank, urgency));
  }

  void Prefetch(int rank) const { __builtin_prefetch(&place_of_[rank]); }

  // Does nothing for a node that is not in the queue.
  void Raise(int rank, int urgency) {
    if (place_of_[rank] != kAbsent) MoveUp(place_of_[rank], KeyOf(rank, urgency));
  }

  int Pop() {
    const int rank = RankOf(keys_.front());
    const uint64_t last = keys_.back();
    keys_.pop_back();
    if (!keys_.empty()) MoveDown(last);
    place_of_[rank] = kAbsent;
    return rank;
  }

 private:
  static constexpr int kAbsent = -1;
  static constexpr int kChildren = 8;  // one cache line

  static uint64_t KeyOf(int rank, int urgency) { return uint64_t{static_cast<uint32_t>(urgency)} << 32 | rank; }
  static int RankOf(uint64_t key) { return static_cast<int>(static_cast<uint32_t>(key)); }

  void Put(int place, uint64_t key) {
    keys_[place] = key;
    place_of_[RankOf(key)] = place;
  }

  void MoveUp(int place, uint64_t key) {
    for (; place > 0 && keys_[(place - 1) / kChildren] < key; place = (place - 1) / kChildren)
      Put(place, keys_[(place - 1) / kChildren]);
    Put(place, key);
  }

  void MoveDown(uint64_t key) {
    int place = 0;
    for (int first = 1; first < Count(keys_); first = place * kChildren + 1) {
      const auto best =
          std::max_element(keys_.begin() + first, keys_.begin() + std::min(first + kChildren, Count(keys_)));
      if (*best < key) break;
      Put(place, *best);
      place = static_cast<int>(best - keys_.begin());
    }
    Put(place, key);
  }

  std::vector<uint64_t> keys_;
  std::vector<int> place_of_;
};

}  // namespace spillway::regalloc
