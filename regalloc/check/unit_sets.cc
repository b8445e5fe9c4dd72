#include "regalloc/check/unit_sets.h"

namespace spillway::regalloc::check {

UnitSet UnitSets::Edited(UnitSet set, std::span<const Edit> edits) {
  return forest_.Update(set, edits, [this](uint32_t old, const Edit& edit) {
    const uint64_t mask = (masks_[old] & ~edit.removed) | edit.added;
    return mask == masks_[old] ? old : masks_.NumberOf(mask);
  });
}

UnitSet UnitSets::Union(UnitSet a, UnitSet b) {
  return forest_.Combine<Operation::kUniteSets>(
      a, b, [this](uint32_t x, uint32_t y) { return masks_.NumberOf(masks_[x] | masks_[y]); });
}

UnitSet UnitSets::Intersection(UnitSet a, UnitSet b) {
  return forest_.Combine<Operation::kIntersectSets>(
      a, b, [this](uint32_t x, uint32_t y) { return masks_.NumberOf(masks_[x] & masks_[y]); });
}

UnitSet UnitSets::Difference(UnitSet a, UnitSet b) {
  return forest_.Combine<Operation::kSubtractSets>(
      a, b, [this](uint32_t x, uint32_t y) { return masks_.NumberOf(masks_[x] & ~masks_[y]); });
}

}  // namespace spillway::regalloc::check
