// An array of integers with additions to a range and the maximum of a range, both in logarithmic time.
#pragma once

#include <span>
#include <vector>

namespace spillway::spill {

class RangeMax {
 public:
  void Reset(std::span<const int> values);
  void Add(int begin, int end, int amount);
  // The range must not be empty.
  int Max(int begin, int end) const;

 private:
  void Refresh(int node);

  // A segment tree. A node holds its maximum less that of its parent, so an addition needs no pushing down.
  int leaves_ = 0;
  std::vector<int> nodes_;
};

}  // namespace spillway::spill
