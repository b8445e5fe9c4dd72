#include "spill/plan/range_max.h"

#include <algorithm>
#include <bit>

namespace spillway::spill {
namespace {

constexpr int kVeryLow = -(1 << 29);

}  // namespace

// Position i is leaf i + 1, so that every range has a leaf on either side of it.
void RangeMax::Reset(std::span<const int> values) {
  leaves_ = static_cast<int>(std::bit_ceil(values.size() + 2));
  nodes_.assign(2 * static_cast<size_t>(leaves_), 0);
  std::ranges::copy(values, nodes_.begin() + leaves_ + 1);
  for (int node = leaves_ - 1; node >= 1; --node) Refresh(node);
}

void RangeMax::Refresh(int node) {
  const int larger = std::max(nodes_[2 * node], nodes_[2 * node + 1]);
  nodes_[2 * node] -= larger;
  nodes_[2 * node + 1] -= larger;
  nodes_[node] += larger;
}

void RangeMax::Add(int begin, int end, int amount) {
  int left = leaves_ + begin;
  int right = leaves_ + end + 1;
  for (; (left ^ right) != 1; left /= 2, right /= 2) {
    if (left % 2 == 0) nodes_[left + 1] += amount;
    if (right % 2 == 1) nodes_[right - 1] += amount;
    Refresh(left / 2);
    Refresh(right / 2);
  }
  for (left /= 2; left >= 1; left /= 2) Refresh(left);
}

int RangeMax::Max(int begin, int end) const {
  int left = leaves_ + begin;
  int right = leaves_ + end + 1;
  int from_left = kVeryLow;
  int from_right = kVeryLow;
  for (; (left ^ right) != 1; left /= 2, right /= 2) {
    from_left += nodes_[left];
    from_right += nodes_[right];
    if (left % 2 == 0) from_left = std::max(from_left, nodes_[left + 1]);
    if (right % 2 == 1) from_right = std::max(from_right, nodes_[right - 1]);
  }
  int largest = std::max(from_left + nodes_[left], from_right + nodes_[right]);
  for (left /= 2; left >= 1; left /= 2) largest += nodes_[left];
  return largest;
}

}  // namespace spillway::spill
