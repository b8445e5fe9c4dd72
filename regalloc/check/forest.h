// Immutable maps from small integers to numbers, which share whatever they have in common.
//
// Each map is a trie of fixed depth, and equal subtries are stored once, as in a binary decision diagram. So equal maps
// have the same root, and an operation costs as much as its operands differ from each other or from those of an earlier
// one. That keeps a value which only passes through a block from costing anything there.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "regalloc/check/numbering.h"
#include "visa/support/random.h"

namespace spillway::regalloc::check {

// A key that is not in the map has the number 0. `Tag` says what the other numbers stand for.
template <typename Tag>
struct Trie {
  uint32_t root = 0;

  bool empty() const { return root == 0; }
  friend bool operator==(Trie, Trie) = default;
};

// How Forest::Combine treats two maps. Results are remembered by operation, so each has one meaning in a forest.
enum class Operation : uint8_t {
  kUniteSets,
  kIntersectSets,
  kSubtractSets,
  kMeetHoldings,
  kKeepHoldings,
  kDropHoldings,
  kUniteDamage
};

class Forest {
 public:
  explicit Forest(int key_count)
      : results_(std::bit_ceil(static_cast<size_t>(std::clamp(key_count, kFewestResults, kMostResults)))) {
    while (int64_t{kFanOut} << top_shift_ < key_count) top_shift_ += kLevelBits;
  }

  template <typename Tag>
  uint32_t At(Trie<Tag> map, int key) const {
    uint32_t number = map.root;
    for (int shift = top_shift_; shift >= 0 && number != 0; shift -= kLevelBits)
      number = nodes_[number][SlotOf(key, shift)];
    return number;
  }

  // Gives the key of each item the number `change(old number, item)`. The items are sorted by `key()`, one to a key.
  template <typename Tag, typename Item, typename Change>
  Trie<Tag> Update(Trie<Tag> map, std::span<const Item> items, Change change) {
    return {items.empty() ? map.root : UpdateNode(map.root, top_shift_, items, change)};
  }

  // Calls `combine` for the keys that both maps have. The operation says what becomes of the others.
  template <Operation kOperation, typename Tag, typename OtherTag, typename Leaf>
  Trie<Tag> Combine(Trie<Tag> a, Trie<OtherTag> b, Leaf combine) {
    return {CombineNodes<kOperation>(a.root, b.root, top_shift_, combine)};
  }

  // Calls `visit(key, number in after)` where the maps differ, in order, until it returns false. True if it never did.
  template <typename Tag, typename Visit>
  bool ForEachChange(Trie<Tag> before, Trie<Tag> after, Visit visit) const {
    return VisitChanges(before.root, after.root, top_shift_, 0, visit);
  }

 private:
  static constexpr int kLevelBits = 3;
  static constexpr int kFanOut = 1 << kLevelBits;
  static constexpr int kFewestResults = 1 << 9;
  static constexpr int kMostResults = 1 << 20;

  using Node = std::array<uint32_t, kFanOut>;
  struct Result {
    uint32_t a = 0;
    uint32_t b = 0;
    uint32_t task = 0;  // the operation and the level
    uint32_t node = 0;
  };

  static int SlotOf(int key, int shift) { return key >> shift & (kFanOut - 1); }

  template <typename Item, typename Change>
  uint32_t UpdateNode(uint32_t number, int shift, std::span<const Item> items, Change& change) {
    Node node = nodes_[number];
    for (size_t first = 0, last = 0; first < items.size(); first = last) {
      const int slot = SlotOf(items[first].key(), shift);
      while (last < items.size() && SlotOf(items[last].key(), shift) == slot) ++last;
      node[slot] = shift == 0 ? change(node[slot], items[first])
                              : UpdateNode(node[slot], shift - kLevelBits, items.subspan(first, last - first), change);
    }
    return node == nodes_[number] ? number : nodes_.NumberOf(node);
  }

  // Below the last level, `a` and `b` are the numbers of one key.
  template <Operation kOperation, typename Leaf>
  uint32_t CombineNodes(uint32_t a, uint32_t b, int shift, Leaf& combine) {
    constexpr bool kUnites = kOperation == Operation::kUniteSets || kOperation == Operation::kMeetHoldings ||
                             kOperation == Operation::kUniteDamage;
    constexpr bool kNeedsBoth = kOperation == Operation::kIntersectSets || kOperation == Operation::kKeepHoldings;
    if (a == 0) return kUnites ? b : 0;
    if (b == 0) return kNeedsBoth ? 0 : a;
    if (a == b && (kUnites || kOperation == Operation::kIntersectSets)) return a;
    if (shift < 0) return combine(a, b);
    const uint32_t task = static_cast<uint32_t>(kOperation) << 8 | static_cast<uint32_t>(shift);
    Result& known = results_[Mix(uint64_t{a} << 32 | b, uint64_t{task} << 48) & (results_.size() - 1)];
    if (known.a == a && known.b == b && known.task == task) return known.node;
    Node node = nodes_[a];
    const Node other = nodes_[b];
    for (int slot = 0; slot < kFanOut; ++slot)
      node[slot] = CombineNodes<kOperation>(node[slot], other[slot], shift - kLevelBits, combine);
    known = {a, b, task, node == nodes_[a] ? a : nodes_.NumberOf(node)};
    return known.node;
  }

  template <typename Visit>
  bool VisitChanges(uint32_t before, uint32_t after, int shift, int key, Visit& visit) const {
    if (before == after) return true;
    if (shift < 0) return visit(key, after);
    for (int slot = 0; slot < kFanOut; ++slot) {
      if (!VisitChanges(nodes_[before][slot], nodes_[after][slot], shift - kLevelBits, key | slot << shift, visit))
        return false;
    }
    return true;
  }

  int top_shift_ = 0;
  Numbering<Node> nodes_;
  std::vector<Result> results_;  // a cache: a later result replaces one that has the same slot
};

}  // namespace spillway::regalloc::check
