#include "regalloc/check/damage.h"

#include <array>

namespace spillway::regalloc::check {
namespace {

Damages::Row BothWrites(Damages::Row a, Damages::Row b) {
  if (a.mask == 0 || b.mask == 0) return a.mask == 0 ? b : a;
  return {a.mask | b.mask, a.lanes == b.lanes ? a.lanes : kNoLanes};
}

struct PlaceKey {
  PlaceId place;

  int key() const { return place.index(); }
};

}  // namespace

Damage Damages::Set(Damage damage, PlaceId place, Row row) {
  if (row.mask == 0) row = {};
  if (row == At(damage, place)) return damage;
  const std::array keys = {PlaceKey{place}};
  return forest_.Update(damage, std::span<const PlaceKey>(keys),
                        [&](uint32_t /*old*/, PlaceKey /*key*/) { return rows_.NumberOf(row); });
}

Damage Damages::With(Damage damage, PlaceId place, Row write) {
  return Set(damage, place, BothWrites(At(damage, place), write));
}

Damage Damages::Without(Damage damage, PlaceId place, uint64_t mask) {
  const Row row = At(damage, place);
  return Set(damage, place, {row.mask & ~mask, row.lanes});
}

Damage Damages::Union(Damage a, Damage b) {
  return forest_.Combine<Operation::kUniteDamage>(
      a, b, [this](uint32_t x, uint32_t y) { return rows_.NumberOf(BothWrites(rows_[x], rows_[y])); });
}

}  // namespace spillway::regalloc::check
