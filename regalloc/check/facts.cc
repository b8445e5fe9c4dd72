#include "regalloc/check/facts.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace spillway::regalloc::check {

Facts::Facts(const RowTable& rows, const Needs& needs)
    : rows_(rows), needs_(needs), values_(rows.value_count()), places_(rows.register_count()) {}

void Facts::Start(BlockId block, Damage* damage) {
  for (const Fact& fact : facts_) places_[fact.place] = FactId();
  for (const ValueId value : touched_) values_[value] = {};
  facts_.Clear();
  touched_.clear();
  block_ = block;
  damage_ = damage;
}

Facts::ValueState& Facts::Touch(ValueId value) {
  if (value.index() >= values_.size()) values_.Resize(value.index() + 1);
  ValueState& state = values_[value];
  if (!std::exchange(state.touched, true)) touched_.push_back(value);
  return state;
}

Facts::Fact* Facts::Find(ValueId value, PlaceId place, int shift) {
  Fact* found = nullptr;
  ForEachAt(place, [&](Fact& fact) {
    if (fact.value == value && fact.shift == shift) found = &fact;
  });
  return found;
}

void Facts::Insert(Fact fact) {
  if ((fact.on | fact.off) == 0) return;
  if (const ValueState& state = Touch(fact.value); fact.lanes == state.lanes) fact.off |= fact.on & state.off_dead;
  if (Fact* known = Find(fact.value, fact.place, fact.shift)) {
    if (fact.on != fact.off) Relane(*known, fact.lanes);
    known->on |= fact.on;
    known->off |= fact.off;
  } else {
    Link(fact);
  }
}

void Facts::Link(const Fact& fact) {
  if (fact.place.index() >= places_.size()) places_.Resize(fact.place.index() + 1);
  const FactId id = facts_.Add(fact);
  facts_[id].next_of_value = std::exchange(Touch(fact.value).first, id);
  facts_[id].next_at_place = std::exchange(places_[fact.place], id);
}

void Facts::Load(const Holding& holding) {
  if (holding.place.valid())
    return Link({holding.value, holding.place, holding.shift, kNoLanes, holding.mask, holding.mask});
  Touch(holding.value).defined = holding.mask;
}

void Facts::Hold(const Holding& holding, int lanes) {
  Insert({holding.value, holding.place, holding.shift, lanes, holding.mask, lanes == kNoLanes ? holding.mask : 0});
}

// Under another lane map, only what is right both on and off stays right.
void Facts::Relane(Fact& fact, int lanes) {
  if (std::exchange(fact.lanes, lanes) != lanes) fact.on = fact.off = fact.on & fact.off;
}

// The units that are right for the channels that are on under `lanes`.
uint64_t Facts::RightFor(const Fact& fact, int lanes) {
  return lanes != kNoLanes && lanes == fact.lanes ? fact.on : fact.on & fact.off;
}

uint64_t Facts::Readable(const Fact& fact, int lanes) const {
  const ValueState& state = values_[fact.value];
  return RightFor(fact, lanes) | (fact.lanes == state.lanes ? fact.on & state.off_hidden : 0);
}

uint64_t Facts::Missing(const Step& read) {
  const Fact* fact = Find(read.value, read.place, read.shift);
  return read.mask & values_[read.value].defined &
         ~(fact != nullptr ? Readable(*fact, read.for_all ? kNoLanes : read.lanes) : 0);
}

bool Facts::IsOver(ValueId value) const {
  if (rows_.IsSymbol(value) || !step_.valid() || needs_.TraitsOf(value).last_step >= step_) return false;
  const Need need = needs_.At(value, block_);
  return (need.out | need.parked) == 0;
}

void Facts::NoteDamage(PlaceId place, uint64_t mask, int lanes) {
  Damage::Row& row = damage_->rows.try_emplace(place, Damage::Row{0, lanes}).first->second;
  const Damage::Row merged{row.mask | mask, row.lanes == lanes ? lanes : kNoLanes};
  damage_->grew |= merged.mask != row.mask || merged.lanes != row.lanes;
  row = merged;
}

// The loss of the watched unit matters most if the read looks for it here, or if there is no other copy.
void Facts::NoteLoss(const Fact& fact) {
  int copies = 0;
  for (FactId id = values_[fact.value].first; id.valid(); id = facts_[id].next_of_value) {
    copies += (facts_[id].off & watch_->mask) != 0 ? 1 : 0;
  }
  const bool decisive = copies == 1 || fact.place == watch_->place;
  if (!decisive && watch_->decisive && watch_->destroyer.valid()) return;
  watch_->decisive = decisive;
  watch_->destroyer = inst_;
  watch_->destroyed_place = fact.place;
  watch_->destroyed_byte = std::countr_zero(watch_->mask) / (rows_.CountsBits(fact.value) ? 8 : 1) + fact.shift;
}

void Facts::Clobber(PlaceId place, uint64_t mask, int lanes) { Overwrite(place, mask, lanes, nullptr); }

// Leaves the writer's own fact to Define.
void Facts::Overwrite(PlaceId place, uint64_t mask, int lanes, const Step* writer) {
  const bool bits = rows_.CountsBits(place);
  if (damage_ != nullptr) NoteDamage(place, mask, lanes);
  if (watch_ != nullptr && watch_->place == place && (mask & Translate(1, false, watch_->byte, bits)) != 0) {
    watch_->last_writer = inst_;
  }
  ForEachAt(place, [&](Fact& fact) {
    if (writer != nullptr && fact.value == writer->value && fact.shift == writer->shift) return;
    const bool value_bits = rows_.CountsBits(fact.value);
    const uint64_t lost = Translate(mask, bits, -fact.shift, value_bits) & (fact.on | fact.off);
    if (lost == 0) return;
    if (watch_ != nullptr && watch_->value == fact.value && (lost & fact.off & watch_->mask) != 0) NoteLoss(fact);
    const int own_lanes = TranslateLanes(lanes, bits, -fact.shift, value_bits);
    if (own_lanes != kNoLanes) Relane(fact, own_lanes);
    fact.on &= ~lost;
    if (own_lanes == kNoLanes) fact.off &= ~lost;
  });
}

void Facts::Copy(const Extent& to, const Extent& from, bool masked) {
  arriving_.clear();
  to.ForEachPiece(from, [&](const Piece& piece) {
    if (piece.other_row < 0) return;
    ForEachAt(PlaceId(piece.other_row), [&](Fact& fact) {
      // Dropping these keeps a long chain of copies from piling up facts.
      if (IsOver(fact.value)) fact.on = fact.off = 0;
      const bool value_bits = rows_.CountsBits(fact.value);
      const int shift = fact.shift - piece.shift;
      const uint64_t mask = Translate(piece.mask, to.bits, -shift, value_bits);
      const int lanes = TranslateLanes(piece.lanes, to.bits, -shift, value_bits);
      const PlaceId place(piece.row);
      if (!masked) arriving_.push_back({fact.value, place, shift, fact.lanes, fact.on & mask, fact.off & mask});
      if (lanes != kNoLanes) arriving_.push_back({fact.value, place, shift, lanes, RightFor(fact, lanes) & mask, 0});
    });
  });
  to.ForEachRow([&](const Piece& piece) { Clobber(PlaceId(piece.row), piece.mask, piece.lanes); });
  for (const Fact& fact : arriving_) Insert(fact);
}

// Gives the units in `mask` new contents, which the places in `arriving_` have received for the units in `on`.
void Facts::Define(const Step& write, uint64_t mask) {
  ValueState& state = Touch(write.value);
  const bool split = write.lanes != kNoLanes;
  const bool kills = write.masked && !write.conditional && needs_.TraitsOf(write.value).masked_write_kills;
  if (write.masked && (!split || state.lanes != write.lanes)) state.off_dead = state.off_hidden = 0;
  if (write.masked) {
    state.lanes = write.lanes;
    state.off_dead |= mask & (~state.defined | (kills ? ~needs_.At(write.value, block_).parked : 0));
    state.off_hidden |= state.off_dead | (kills ? mask : 0);
  } else {
    state.off_dead &= ~mask;
    state.off_hidden &= ~mask;
  }
  // The units that are right whatever the place held before.
  const uint64_t fresh_on = write.conditional ? ~state.defined : kWholeRow;
  const uint64_t fresh_off = write.masked ? state.off_dead : fresh_on;
  for (Fact& arrival : arriving_) {
    Fact old;
    if (const Fact* known = Find(write.value, arrival.place, arrival.shift)) old = *known;
    Relane(old, write.lanes);
    arrival.lanes = write.lanes;
    arrival.off = arrival.on & (old.off | fresh_off);
    arrival.on &= old.on | fresh_on;
    if (!split) arrival.on = arrival.off = arrival.on & arrival.off;
  }
  ForEachOf(write.value, [&](Fact& fact) {
    if (((fact.on | fact.off) & mask) == 0) return;
    if (split) Relane(fact, write.lanes);
    fact.on &= ~mask;
    fact.off &= split ? ~(mask & state.off_dead) : ~mask;
  });
  state.defined |= mask;
  for (const Fact& arrival : arriving_) Insert(arrival);
  const bool watched = watch_ != nullptr && watch_->value == write.value;
  if (watched && (watch_->mask & mask & fresh_on & fresh_off) != 0) watch_->destroyer = InstId();
}

void Facts::Write(const Step& write) {
  arriving_.clear();
  if (write.place.valid()) {
    const bool value_bits = rows_.CountsBits(write.value);
    const bool bits = rows_.CountsBits(write.place);
    if (!write.executed) {
      Overwrite(write.place, Translate(write.mask, value_bits, write.shift, bits),
                TranslateLanes(write.lanes, value_bits, write.shift, bits), &write);
    }
    arriving_.push_back({write.value, write.place, write.shift, kNoLanes, write.mask});
  }
  Define(write, write.mask);
}

void Facts::Alias(const Step& alias) {
  const bool bits = rows_.CountsBits(alias.value);
  const uint64_t mask = alias.mask & Translate(values_[alias.source].defined, bits, -alias.shift, bits);
  const int lanes = TranslateLanes(alias.lanes, bits, alias.shift, bits);
  arriving_.clear();
  ForEachOf(alias.source, [&](const Fact& fact) {
    const uint64_t held = mask & Translate(Readable(fact, lanes), bits, -alias.shift, bits);
    if (held != 0) arriving_.push_back({alias.value, fact.place, fact.shift + alias.shift, kNoLanes, held});
  });
  for (const Fact& arrival : arriving_) {
    ForEachAt(arrival.place, [&](Fact& fact) {
      if (IsOver(fact.value)) fact.on = fact.off = 0;
    });
  }
  Define(alias, mask);
  // A copy of undefined units is undefined, except where the old contents show through.
  if (alias.conditional || (alias.masked && !needs_.TraitsOf(alias.value).masked_write_kills)) return;
  Forget(alias.value, alias.mask & ~mask & (alias.masked ? ~needs_.At(alias.value, block_).parked : kWholeRow));
}

void Facts::Forget(ValueId value, uint64_t mask) {
  if ((values_[value].defined & mask) == 0) return;
  values_[value].defined &= ~mask;
  ForEachOf(value, [&](Fact& fact) {
    fact.on &= ~mask;
    fact.off &= ~mask;
  });
}

void Facts::Recompute(const Step& step) {
  if (!step.place.valid()) return;
  const ValueState& state = values_[step.value];
  uint64_t mask = step.mask & state.defined;
  if (step.masked && step.lanes == kNoLanes) mask &= state.lanes == kNoLanes ? state.off_dead : 0;
  Hold({step.value, step.place, step.shift, mask}, step.masked ? step.lanes : kNoLanes);
}

void Facts::Collapse(ValueId value, uint64_t live, uint64_t parked, Snapshot& snapshot) {
  const bool symbol = rows_.IsSymbol(value);
  const uint64_t needed = symbol ? kWholeRow : values_[value].defined & (live | parked);
  if (needed == 0) return;
  if (!symbol) snapshot.push_back({value, PlaceId(), 0, needed});
  const int owners = symbol ? kNoLanes : needs_.TraitsOf(value).owners;
  const int first = Count(snapshot);
  ForEachOf(value, [&](const Fact& fact) {
    // A unit that only its owner reads may be wrong for an owner that does not need it.
    const bool owned = owners != kNoLanes && owners == fact.lanes;
    const uint64_t right = needed & (owned ? (fact.on | ~live) & (fact.off | ~parked) : fact.on & fact.off);
    if (right != 0) snapshot.push_back({value, fact.place, fact.shift, right});
  });
  if (Count(snapshot) > first + 1) std::sort(snapshot.begin() + first, snapshot.end(), Precedes);
}

Snapshot Facts::Finish(BlockId next) {
  const auto unsorted = std::ranges::is_sorted_until(touched_);
  std::sort(unsorted, touched_.end());
  std::inplace_merge(touched_.begin(), unsorted, touched_.end());
  Snapshot snapshot;
  snapshot.reserve(2 * std::min<size_t>(touched_.size(), places_.size()));
  for (const ValueId value : touched_) {
    Need need = rows_.IsSymbol(value) ? Need() : needs_.At(value, block_);
    if (next.valid() && !rows_.IsSymbol(value)) need.out = needs_.At(value, next).in;
    Collapse(value, need.out, need.parked, snapshot);
  }
  return snapshot;
}

}  // namespace spillway::regalloc::check
