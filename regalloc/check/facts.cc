#include "regalloc/check/facts.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace spillway::regalloc::check {

Facts::Facts(const RowTable& rows, const Needs& needs, Stores& stores)
    : rows_(rows), needs_(needs), stores_(stores), values_(rows.value_count()), places_(rows.register_count()) {}

void Facts::Clear() {
  for (const Fact& fact : facts_) places_[fact.place] = FactId();
  for (const ValueId value : touched_) values_[value] = {};
  stores_.snapshots.ForEachChange(base_, {}, [this](ValueId value, const Whereabouts&) { values_[value] = {}; });
  facts_.Clear();
  touched_.clear();
  base_ = {};
  loaded_ = 0;
}

void Facts::Reload(ValueId value, const Whereabouts& whereabouts) {
  ValueState& state = values_[value];
  for (FactId id = state.first; id.valid(); id = facts_[id].next_of_value) facts_[id].on = facts_[id].off = 0;
  loaded_ -= state.loaded;
  state = {.defined = whereabouts.defined, .loaded = (whereabouts.defined != 0 ? 1 : 0) + Count(whereabouts.copies)};
  loaded_ += state.loaded;
  for (const Holding& copy : whereabouts.copies) Link({value, copy.place, copy.shift, kNoLanes, copy.mask, copy.mask});
}

void Facts::Start(BlockId block, const Snapshot& snapshot, Damage* damage) {
  // Facts that have ended stay in the array, until they outnumber the others.
  constexpr int kSpareFacts = 1024;
  if (facts_.size() > 2 * loaded_ + kSpareFacts) Clear();
  stores_.snapshots.ForEachChange(base_, snapshot.values, [this](ValueId value, const Whereabouts& whereabouts) {
    if (!values_[value].touched) Reload(value, whereabouts);
  });
  base_ = snapshot.values;
  for (const ValueId value : touched_)
    rows_.IsSymbol(value) ? Reload(value, {}) : Reload(value, stores_.snapshots.At(base_, value));
  touched_.clear();
  for (const Holding& holding : snapshot.symbols) Hold(holding, kNoLanes);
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
  facts_[id].next_of_value = std::exchange(values_[fact.value].first, id);
  facts_[id].next_at_place = std::exchange(places_[fact.place], id);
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

// This keeps a long chain of copies from piling up facts.
void Facts::DropIfOver(Fact& fact) {
  if (rows_.IsSymbol(fact.value) || !step_.valid() || needs_.TraitsOf(fact.value).last_step >= step_) return;
  if ((stores_.sets.At(needs_[block_].out, fact.value) | ParkedUnits(fact.value)) != 0) return;
  Touch(fact.value);
  fact.on = fact.off = 0;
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

// It goes through the damaged places or through the facts, whichever are fewer.
void Facts::Suffer(Damage damage) {
  const auto clobber = [this](PlaceId place, Damages::Row row) {
    if (row.mask != 0) Clobber(place, row.mask, row.lanes);
  };
  if (stores_.damages.ForEach(damage, 2 * loaded_ + Count(touched_) + 1, clobber)) return;
  const auto clobber_copies = [&](ValueId value, const Whereabouts& /*loaded*/) {
    for (FactId id = values_[value].first; id.valid(); id = facts_[id].next_of_value)
      clobber(facts_[id].place, stores_.damages.At(damage, facts_[id].place));
  };
  for (int i = Count(touched_) - 1; i >= 0; --i) clobber_copies(touched_[i], {});
  stores_.snapshots.ForEachChange({}, base_, clobber_copies);
}

// Leaves the writer's own fact to Define.
void Facts::Overwrite(PlaceId place, uint64_t mask, int lanes, const Step* writer) {
  const bool bits = rows_.CountsBits(place);
  if (damage_ != nullptr) *damage_ = stores_.damages.With(*damage_, place, {mask, lanes});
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
    // What nobody will read goes too, or a register that is only written under the mask would keep all that it held.
    const ValueState& state = Touch(fact.value);
    fact.off &= ~(lost & (own_lanes == kNoLanes ? kWholeRow : own_lanes == state.lanes ? state.off_dead : 0));
  });
}

void Facts::Copy(const Extent& to, const Extent& from, bool masked) {
  arriving_.clear();
  to.ForEachSlice(from, [&](const Slice& slice) {
    if (slice.other_row < 0) return;
    ForEachAt(PlaceId(slice.other_row), [&](Fact& fact) {
      DropIfOver(fact);
      const bool value_bits = rows_.CountsBits(fact.value);
      const int shift = fact.shift - slice.shift;
      const uint64_t mask = Translate(slice.mask, to.bits, -shift, value_bits);
      const int lanes = TranslateLanes(slice.lanes, to.bits, -shift, value_bits);
      const PlaceId place(slice.row);
      if (!masked) arriving_.push_back({fact.value, place, shift, fact.lanes, fact.on & mask, fact.off & mask});
      if (lanes != kNoLanes) arriving_.push_back({fact.value, place, shift, lanes, RightFor(fact, lanes) & mask, 0});
    });
  });
  to.ForEachRow([&](const Slice& slice) { Clobber(PlaceId(slice.row), slice.mask, slice.lanes); });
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
    state.off_dead |= mask & (~state.defined | (kills ? ~ParkedUnits(write.value) : 0));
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
  const bool source_bits = rows_.CountsBits(alias.source);
  const uint64_t defined = values_[alias.source].defined;
  const uint64_t mask = alias.mask & Translate(defined, source_bits, -alias.shift, bits);
  const int lanes = TranslateLanes(alias.lanes, bits, alias.shift, source_bits);
  arriving_.clear();
  ForEachOf(alias.source, [&](const Fact& fact) {
    const uint64_t held = mask & ~Translate(defined & ~Readable(fact, lanes), source_bits, -alias.shift, bits);
    if (held != 0) arriving_.push_back({alias.value, fact.place, fact.shift + alias.shift, kNoLanes, held});
  });
  for (const Fact& arrival : arriving_) {
    ForEachAt(arrival.place, [this](Fact& fact) { DropIfOver(fact); });
  }
  Define(alias, mask);
  // A copy of undefined units is undefined, except where the old contents show through.
  if (alias.conditional || (alias.masked && !needs_.TraitsOf(alias.value).masked_write_kills)) return;
  Forget(alias.value, alias.mask & ~mask & (alias.masked ? ~ParkedUnits(alias.value) : kWholeRow));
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

Whereabouts Facts::Collapse(ValueId value, uint64_t live, uint64_t parked) {
  const bool symbol = rows_.IsSymbol(value);
  const int owners = symbol ? kNoLanes : needs_.TraitsOf(value).owners;
  // A first write under the mask gives the parked channels nothing to keep.
  if (owners != kNoLanes && owners == values_[value].lanes) parked &= ~values_[value].off_dead;
  Whereabouts result{symbol ? kWholeRow : values_[value].defined & (live | parked)};
  if (result.defined == 0) return result;
  ForEachOf(value, [&](const Fact& fact) {
    // A unit that only its owner reads may be wrong for an owner that does not need it.
    const bool owned = owners != kNoLanes && owners == fact.lanes;
    const uint64_t right = result.defined & (owned ? (fact.on | ~live) & (fact.off | ~parked) : fact.on & fact.off);
    if (right != 0) result.copies.push_back({value, fact.place, fact.shift, right});
  });
  std::sort(result.copies.begin(), result.copies.end(), Precedes);
  return result;
}

Snapshot Facts::Finish(BlockId next) {
  const UnitSet live = next.valid() ? needs_[next].in : needs_[block_].out;
  std::ranges::sort(touched_);
  Snapshot snapshot;
  std::vector<Snapshots::Entry> entries;
  for (const ValueId value : touched_) {
    if (rows_.IsSymbol(value)) {
      for (const Holding& holding : Collapse(value, 0, 0).copies) snapshot.symbols.push_back(holding);
    } else if (const Whereabouts now = Collapse(value, stores_.sets.At(live, value), ParkedUnits(value));
               now != stores_.snapshots.At(base_, value)) {
      entries.push_back(stores_.snapshots.EntryOf(value, now));
    }
  }
  snapshot.values =
      stores_.snapshots.Keep(stores_.snapshots.With(base_, entries), stores_.sets.Union(live, needs_[block_].parked));
  return snapshot;
}

}  // namespace spillway::regalloc::check
