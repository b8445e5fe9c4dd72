// Sets of units of values, as maps from a value to a mask.
#pragma once

#include <cstdint>
#include <span>

#include "regalloc/check/forest.h"
#include "regalloc/check/rows.h"

namespace spillway::regalloc::check {

using UnitSet = Trie<struct UnitSetTag>;

class UnitSets {
 public:
  struct Edit {
    ValueId value;
    uint64_t added = 0;
    uint64_t removed = 0;  // before the others are added

    int key() const { return value.index(); }
  };

  explicit UnitSets(int value_count) : forest_(value_count) {}

  // Other maps from values live here too, so that they can be combined with sets.
  Forest& forest() { return forest_; }
  uint64_t MaskOf(uint32_t number) const { return masks_[number]; }
  uint64_t At(UnitSet set, ValueId value) const { return masks_[forest_.At(set, value.index())]; }

  // The edits are sorted by value, one to a value.
  UnitSet Edited(UnitSet set, std::span<const Edit> edits);
  UnitSet Union(UnitSet a, UnitSet b);
  UnitSet Intersection(UnitSet a, UnitSet b);
  UnitSet Difference(UnitSet a, UnitSet b);

  // Calls `visit(value, mask)`, which must not change the store.
  template <typename Visit>
  void ForEach(UnitSet set, Visit visit) const {
    forest_.ForEachChange({}, set, [&](int key, uint32_t number) {
      visit(ValueId(key), MaskOf(number));
      return true;
    });
  }

 private:
  Forest forest_;
  Numbering<uint64_t> masks_;
};

}  // namespace spillway::regalloc::check
