#include "spill/ranges/occupancy.h"

#include <algorithm>

namespace spillway::spill {

void Occupancy::Reset(int slots, int registers) {
  levels_.clear();
  for (int nodes = slots + 1; levels_.size() < 2 || levels_.back() > kFanOut; nodes = CeilDiv(nodes, kFanOut))
    levels_.push_back(RoundUp(nodes, kFanOut));
  int total = 0;
  for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) total += std::exchange(*level, total);
  tree_count_ = CeilDiv(registers, Bits::kSize);
  for (Tree& tree : std::span(trees_).first(tree_count_)) {
    tree.any.assign(total, {});
    tree.all.assign(levels_.front(), {});
  }
}

template <typename Inside, typename Above>
void Occupancy::ForEachNode(visa::Segment slots, Inside inside, Above above) const {
  int first = slots.begin;
  int last = slots.end - 1;
  // The two end leaves are inside the slots. Their ancestors may reach beyond.
  int ends = 0;
  for (const int level : levels_) {
    if (ends != 0) above(level + first, level + last);
    if (first >> kFanOutLog2 == last >> kFanOutLog2) {
      inside(level + first + ends, level + last - ends);
    } else {
      inside(level + first + ends, level + (first | (kFanOut - 1)));
      inside(level + (last & -kFanOut), level + last - ends);
    }
    first >>= kFanOutLog2;
    last >>= kFanOutLog2;
    ends = 1;
  }
}

template <typename Visit>
void Occupancy::ForEachTree(int first, int count, Visit visit) {
  for (int index = first / Bits::kSize; index * Bits::kSize < first + count; ++index)
    visit(trees_[index], Bits::Range(first - index * Bits::kSize, first + count - index * Bits::kSize));
}

void Occupancy::Take(visa::Segment slots, int first, int count) {
  if (slots.begin >= slots.end) return;
  ForEachTree(first, count, [&](Tree& tree, const Bits bits) {
    Bits* const any = tree.any.data();
    Bits* const all = tree.all.data();
    const auto inside = [=, leaves = levels_.front()](int low, int high) {
      for (int node = low; node <= high; ++node) {
        any[node] |= bits;
        if (low < leaves) all[node] |= bits;
      }
    };
    ForEachNode(slots, inside, [=](int low, int high) {
      any[low] |= bits;
      any[high] |= bits;
    });
  });
}

void Occupancy::Release(visa::Segment slots, int first, int count) {
  const int top = Count(levels_) - 1;
  ForEachTree(first, count, [&](Tree& tree, const Bits& bits) {
    for (int position = 0; position < kFanOut; ++position) Clear(tree, top, position, slots, bits);
  });
}

// It recurses once for each level, and there are at most six.
void Occupancy::Clear(Tree& tree, int level, int position, visa::Segment slots, const Bits& bits) {
  const int shift = level * kFanOutLog2;
  const visa::Segment own{position << shift, (position + 1) << shift};
  const int node = levels_[level] + position;
  if (!own.Overlaps(slots) || (tree.any[node] & bits).None()) return;
  const Bits inherited = tree.all[node] & bits;
  tree.all[node] &= ~bits;
  tree.any[node] &= ~bits;
  Bits left;
  for (int child = position * kFanOut; child < (position + 1) * kFanOut; ++child) {
    Bits& any = tree.any[levels_[level - 1] + child];
    any |= inherited;
    if (level > 1) {
      tree.all[levels_[level - 1] + child] |= inherited;
      Clear(tree, level - 1, child, slots, bits);
    } else if (slots.Covers(child)) {
      any &= ~bits;
    }
    left |= any;
  }
  tree.any[node] |= left;
}

RegisterSet Occupancy::TakenIn(visa::Segment slots) const {
  RegisterSet taken;
  for (int index = 0; index < tree_count_ && slots.begin < slots.end; ++index) {
    const Bits* const any = trees_[index].any.data();
    const Bits* const all = trees_[index].all.data();
    Bits bits;
    const auto inside = [&](int low, int high) {
      for (int node = low; node <= high; ++node) bits |= any[node];
    };
    ForEachNode(slots, inside, [&](int low, int high) { bits |= all[low] | all[high]; });
    for (int word = 0; word < Bits::kWords; ++word) taken.word(index * Bits::kWords + word) = bits.word(word);
  }
  return taken;
}

}  // namespace spillway::spill
