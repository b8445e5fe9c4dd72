// Union-find in one array. The smallest member names each set, which callers rely on for a stable
// order; boost::disjoint_sets picks by rank and needs a second array.
#pragma once

#include <numeric>
#include <vector>

namespace spillway {

class DisjointSets {
 public:
  void Reset(int count) {
    parent_.resize(count);
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  int Find(int member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  void Unite(int a, int b) {
    a = Find(a);
    b = Find(b);
    if (a < b) {
      parent_[b] = a;
    } else {
      parent_[a] = b;
    }
  }

 private:
  std::vector<int> parent_;
};

}  // namespace spillway
