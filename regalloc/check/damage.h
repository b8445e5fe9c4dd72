// The places that a subroutine overwrites, itself or through its callees.
#pragma once

#include <cstdint>
#include <utility>

#include "regalloc/check/forest.h"
#include "regalloc/check/rows.h"

namespace spillway::regalloc::check {

using Damage = Trie<struct DamageTag>;

// The store of all damage in one proof.
class Damages {
 public:
  struct Row {
    uint64_t mask = 0;
    int lanes = kNoLanes;  // unless all the writes are masked alike

    friend bool operator==(const Row&, const Row&) = default;
    template <typename H>
    friend H AbslHashValue(H state, const Row& row) {
      return H::combine(std::move(state), row.mask, row.lanes);
    }
  };

  explicit Damages(int place_count) : forest_(place_count) {}

  Row At(Damage damage, PlaceId place) const { return rows_[forest_.At(damage, place.index())]; }
  Damage With(Damage damage, PlaceId place, Row write);
  Damage Without(Damage damage, PlaceId place, uint64_t mask);
  Damage Union(Damage a, Damage b);

  // Calls `visit(place, row)` for each place, but for at most `limit`. True if that was all of them.
  template <typename Visit>
  bool ForEach(Damage damage, int limit, Visit visit) const {
    return forest_.ForEachChange(Damage(), damage, [&](int key, uint32_t number) {
      visit(PlaceId(key), rows_[number]);
      return --limit > 0;
    });
  }

 private:
  Damage Set(Damage damage, PlaceId place, Row row);

  Forest forest_;
  Numbering<Row> rows_;
};

}  // namespace spillway::regalloc::check
