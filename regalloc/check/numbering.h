// Gives each distinct item a number, so that items compare by number and are stored once.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"

namespace spillway::regalloc::check {

// Number 0 is `Item{}`.
template <typename Item>
class Numbering {
 public:
  Numbering() : known_(0, Hash{&items_}, Equal{&items_}) { NumberOf(Item{}); }
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;

  uint32_t NumberOf(const Item& item) {
    const auto add = [&](const auto& construct) {
      construct(Number{static_cast<uint32_t>(items_.size())});
      items_.push_back(item);
    };
    return known_.lazy_emplace(item, add)->index;
  }
  // Valid until the next NumberOf.
  const Item& operator[](uint32_t number) const { return items_[number]; }

 private:
  struct Number {
    uint32_t index;
  };
  struct Hash {
    using is_transparent = void;
    const std::vector<Item>* items;
    size_t operator()(const Item& item) const { return absl::Hash<Item>()(item); }
    size_t operator()(Number number) const { return (*this)((*items)[number.index]); }
  };
  struct Equal {
    using is_transparent = void;
    const std::vector<Item>* items;
    bool operator()(Number a, Number b) const { return a.index == b.index; }
    bool operator()(Number a, const Item& b) const { return (*items)[a.index] == b; }
    bool operator()(const Item& a, Number b) const { return (*this)(b, a); }
  };

  std::vector<Item> items_;
  absl::flat_hash_set<Number, Hash, Equal> known_;
};

}  // namespace spillway::regalloc::check
