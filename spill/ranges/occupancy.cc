#include "spill/ranges/occupancy.h"

#include <algorithm>

namespace spillway::spill {

void Occupancy::Reset(int ticks, int registers) {
  levels_.clear();
  for (int nodes = ticks + 1; levels_.size() < 2 || levels_.back() > kFanOut; nodes = CeilDiv(nodes, kFanOut))
    levels_.push_back(RoundUp(nodes, kFanOut));
  int total = 0;
  for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) total += std::exchange(*level, total);
  tree_count_ = CeilDiv(registers, kTreeRegisters);
  for (Tree& tree : std::span(trees_).first(tree_count_)) {
    tree.any.assign(total, Bits{});
    tree.all.assign(levels_.front(), Bits{});
  }
}

template <typename Inside, typename Above>
void Occupancy::ForEachNode(Segment ticks, Inside inside, Above above) const {
  int first = ticks.begin;
  int last = ticks.end - 1;
  // The two end leaves are inside the ticks. Their ancestors may reach beyond.
  int ends = 0;
  for (const int level : levels_) {
    if (ends != 0) above(level + first, level + last);
    if (first >> kFanOutLog2 != last >> kFanOutLog2) {
      inside(level + first + ends, level + (first | (kFanOut - 1)));
      inside(level + (last & -kFanOut), level + last - ends);
    } else if (first + ends <= last - ends) {
      inside(level + first + ends, level + last - ends);
    }
    first >>= kFanOutLog2;
    last >>= kFanOutLog2;
    ends = 1;
  }
}

template <typename Visit>
void Occupancy::ForEachTree(int first, int count, Visit visit) {
  for (int index = first / kTreeRegisters; index * kTreeRegisters < first + count; ++index) {
    const int low = first - index * kTreeRegisters;
    visit(trees_[index], Bits{BitRange(low, low + count), BitRange(low - 64, low + count - 64)});
  }
}

void Occupancy::Take(Segment ticks, int first, int count) {
  if (ticks.begin >= ticks.end) return;
  ForEachTree(first, count, [&](Tree& tree, const Bits bits) {
    Bits* const any = tree.any.data();
    if (ticks.length() <= kFanOut) {
      for (int tick = ticks.begin; tick < ticks.end; ++tick) any[levels_.front() + tick] |= bits;
      for (int level = 1; level < Count(levels_); ++level) {
        any[levels_[level] + (ticks.begin >> level * kFanOutLog2)] |= bits;
        any[levels_[level] + ((ticks.end - 1) >> level * kFanOutLog2)] |= bits;
      }
      return;
    }
    Bits* const all = tree.all.data();
    const auto inside = [=, leaves = levels_.front()](int low, int high) {
      for (int node = low; node <= high; ++node) any[node] |= bits;
      for (int node = low; node <= high && low < leaves; ++node) all[node] |= bits;
    };
    ForEachNode(ticks, inside, [=](int low, int high) {
      any[low] |= bits;
      any[high] |= bits;
    });
  });
}

void Occupancy::Release(Segment ticks, int first, int count) {
  ForEachTree(first, count, [&](Tree& tree, Bits bits) { Clear(tree, Count(levels_) - 1, 0, ticks, bits); });
}

// Clears the nodes of one level that have the same parent. It recurses once for each level, and there are at most six.
void Occupancy::Clear(Tree& tree, int level, int first, Segment ticks, Bits bits) {
  const int shift = level * kFanOutLog2;
  const int last = std::min(first + kFanOut - 1, (ticks.end - 1) >> shift);
  for (int position = std::max(first, ticks.begin >> shift); position <= last; ++position) {
    Bits& any = tree.any[levels_[level] + position];
    if (level == 0) {
      any &= ~bits;
      continue;
    }
    Bits& all = tree.all[levels_[level] + position];
    const Bits inherited = all & bits;
    const Bits elsewhere = bits & ~all;
    // What was taken for the whole node is not noted below it.
    if ((elsewhere[0] | elsewhere[1]) == 0 && position << shift >= ticks.begin &&
        (position + 1) << shift <= ticks.end) {
      all &= ~bits;
      any &= ~bits;
      continue;
    }
    const int children = levels_[level - 1] + position * kFanOut;
    for (int child = children; child < children + kFanOut && (inherited[0] | inherited[1]) != 0; ++child) {
      tree.any[child] |= inherited;
      if (level > 1) tree.all[child] |= inherited;
    }
    Clear(tree, level - 1, position * kFanOut, ticks, bits);
    Bits left = all &= ~bits;
    for (int child = children; child < children + kFanOut; ++child) left |= tree.any[child];
    any = left;
  }
}

Occupancy::Bits Occupancy::TakenIn(const Tree& tree, Segment ticks) const {
  const Bits* const any = tree.any.data();
  const Bits* const all = tree.all.data();
  Bits bits{};
  const auto inside = [&](int low, int high) {
    for (int node = low; node <= high; ++node) bits |= any[node];
  };
  if (ticks.length() > kFanOut) {
    ForEachNode(ticks, inside, [&](int low, int high) { bits |= all[low] | all[high]; });
    return bits;
  }
  inside(levels_.front() + ticks.begin, levels_.front() + ticks.end - 1);
  for (int level = 1; level < Count(levels_); ++level) {
    bits |= all[levels_[level] + (ticks.begin >> level * kFanOutLog2)] |
            all[levels_[level] + ((ticks.end - 1) >> level * kFanOutLog2)];
  }
  return bits;
}

}  // namespace spillway::spill
