// What is known at the border between two blocks, and the meet of that knowledge where paths join.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "regalloc/check/unit_sets.h"

namespace spillway::regalloc::check {

// If a unit of the value in `mask` is defined, the place holds it, `shift` bytes further up.
struct Holding {
  ValueId value;
  PlaceId place;
  int shift = 0;
  uint64_t mask = 0;

  friend bool operator==(const Holding&, const Holding&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Holding& holding) {
    return H::combine(std::move(state), holding.value, holding.place, holding.shift, holding.mask);
  }
};

inline bool Precedes(const Holding& a, const Holding& b) {
  if (a.value != b.value) return a.value < b.value;
  return a.place != b.place ? a.place < b.place : a.shift < b.shift;
}

// All that is known about one value.
struct Whereabouts {
  uint64_t defined = 0;                    // the units that may be defined and needed; the others are held everywhere
  absl::InlinedVector<Holding, 2> copies;  // sorted by Precedes

  friend bool operator==(const Whereabouts&, const Whereabouts&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Whereabouts& whereabouts) {
    return H::combine(std::move(state), whereabouts.defined, whereabouts.copies);
  }
};

using ValueMap = Trie<struct ValueMapTag>;

struct Snapshot {
  ValueMap values;
  std::vector<Holding> symbols;  // sorted by Precedes; they are few, and always defined

  friend bool operator==(const Snapshot&, const Snapshot&) = default;
};

// The store of all snapshots of one proof.
class Snapshots {
 public:
  struct Entry {
    ValueId value;
    uint32_t number = 0;

    int key() const { return value.index(); }
  };

  explicit Snapshots(UnitSets& sets) : sets_(sets), forest_(sets.forest()) {}

  Entry EntryOf(ValueId value, const Whereabouts& whereabouts) { return {value, known_.NumberOf(whereabouts)}; }
  // Valid until the store next changes.
  const Whereabouts& At(ValueMap map, ValueId value) const { return known_[forest_.At(map, value.index())]; }
  // The entries are sorted by value, one to a value.
  ValueMap With(ValueMap map, std::span<const Entry> entries);
  // Only what concerns the units in the set.
  ValueMap Keep(ValueMap map, UnitSet units);
  // Only what concerns the other units.
  ValueMap Drop(ValueMap map, UnitSet units);
  // What is true after either path.
  Snapshot Meet(const Snapshot& a, const Snapshot& b);

  // Calls `visit(value, whereabouts in after)` for each value in which the maps differ. It must not change the store.
  template <typename Visit>
  void ForEachChange(ValueMap before, ValueMap after, Visit visit) const {
    forest_.ForEachChange(before, after, [&](int key, uint32_t number) {
      visit(ValueId(key), known_[number]);
      return true;
    });
  }

 private:
  uint32_t Restrict(uint32_t number, uint64_t mask);

  UnitSets& sets_;
  Forest& forest_;
  Numbering<Whereabouts> known_;
};

}  // namespace spillway::regalloc::check
