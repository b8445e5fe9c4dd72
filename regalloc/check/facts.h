// Which place holds which value, at one point inside a block.
//
// The execution mask is constant in a block, so each fact has two masks: the units that are right if their channel
// is on, and those that are right if it is off. A lane map says which channel that is. A masked write splits the
// two, and a masked store can bring them together again. At the end of the block they collapse into one.
//
// The facts stay from one block to the next, and only the values in which the two differ are loaded again.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regalloc/check/damage.h"
#include "regalloc/check/needs.h"
#include "regalloc/check/snapshot.h"

namespace spillway::regalloc::check {

// Where the immutable parts of one proof are kept.
struct Stores {
  explicit Stores(const Subject& subject)
      : sets(subject.rows.value_count()),
        snapshots(sets),
        damages(subject.graph.routines().size() == 1 ? 0 : subject.rows.place_count()) {}

  UnitSets sets;
  Snapshots snapshots;
  Damages damages;
};

// Follows one unit of a value to the place where a read misses it, to explain the miss.
struct Watch {
  ValueId value;
  uint64_t mask = 0;
  PlaceId place;
  int byte = 0;  // of the place

  InstId last_writer;     // of that byte
  InstId destroyer;       // of a copy of the unit
  bool decisive = false;  // that copy was the one in `place`, or the last
  PlaceId destroyed_place;
  int destroyed_byte = 0;
};

class Facts {
 public:
  Facts(const RowTable& rows, const Needs& needs, Stores& stores);

  // Starts a block with those facts. Its writes are added to `damage`, if there is one.
  void Start(BlockId block, const Snapshot& snapshot, Damage* damage);
  // What the end of the block hands on, or else what the channels that are on need at the start of `next`.
  Snapshot Finish(BlockId next = BlockId());

  void MoveTo(StepId step, InstId inst) {
    step_ = step;
    inst_ = inst;
  }
  void SetWatch(Watch* watch) { watch_ = watch; }

  // The units of a kRead step that may be defined and that its place may not hold.
  uint64_t Missing(const Step& read);
  void Write(const Step& write);
  void Alias(const Step& alias);
  void Forget(ValueId value, uint64_t mask);
  void Recompute(const Step& step);

  // `mask` and `lanes` are in the terms of the place.
  void Clobber(PlaceId place, uint64_t mask, int lanes);
  void Clobber(const Step& step) { Overwrite(step.place, step.mask, step.lanes, &step); }
  // Overwrites all that a callee does, and notes no damage of its own.
  void Suffer(Damage damage);
  void MarkDefined(ValueId value, uint64_t mask) { Touch(value).defined |= mask; }
  // Copies whatever `from` holds. A masked copy takes its lanes from `to`.
  void Copy(const Extent& to, const Extent& from, bool masked);
  // The units are right for the channels that are on, and with kNoLanes for all.
  void Hold(const Holding& holding, int lanes);

  // Calls `visit` with the Holding of each symbol in the place, for a read with those lanes of the place.
  template <typename Visit>
  void ForEachSymbolAt(PlaceId place, int lanes, Visit visit) {
    ForEachAt(place, [&](const Fact& fact) {
      if (!rows_.IsSymbol(fact.value)) return;
      const int own = TranslateLanes(lanes, rows_.CountsBits(place), -fact.shift, false);
      visit(Holding{fact.value, place, fact.shift, RightFor(fact, own)});
    });
  }

 private:
  using FactId = Id<struct FactTag>;

  // Each fact is in two lists: that of its value, and that of its place.
  struct Fact {
    ValueId value;
    PlaceId place;
    int shift = 0;
    int lanes = kNoLanes;  // in the terms of the value
    uint64_t on = 0;
    uint64_t off = 0;
    FactId next_of_value;
    FactId next_at_place;
  };

  struct ValueState {
    uint64_t defined = 0;
    // By `lanes`, the units whose contents for a channel that is off nobody will read, and those that nobody
    // can read before the channel is on again.
    uint64_t off_dead = 0;
    uint64_t off_hidden = 0;
    int lanes = kNoLanes;
    FactId first;
    int loaded = 0;        // its part of `loaded_`
    bool touched = false;  // it may differ from what was loaded
  };

  template <typename Visit>
  void Walk(FactId& head, FactId Fact::*next, Visit visit) {
    for (FactId* link = &head; link->valid();) {
      Fact& fact = facts_[*link];
      if ((fact.on | fact.off) == 0) {
        *link = fact.*next;
      } else {
        visit(fact);
        link = &(fact.*next);
      }
    }
  }
  template <typename Visit>
  void ForEachAt(PlaceId place, Visit visit) {
    if (places_.ids().contains(place)) Walk(places_[place], &Fact::next_at_place, visit);
  }
  template <typename Visit>
  void ForEachOf(ValueId value, Visit visit) {
    Walk(Touch(value).first, &Fact::next_of_value, visit);
  }

  static uint64_t RightFor(const Fact& fact, int lanes);
  static void Relane(Fact& fact, int lanes);
  uint64_t Readable(const Fact& fact, int lanes) const;
  ValueState& Touch(ValueId value);
  Fact* Find(ValueId value, PlaceId place, int shift);
  void Link(const Fact& fact);
  void Insert(Fact fact);
  void Overwrite(PlaceId place, uint64_t mask, int lanes, const Step* writer);
  void Define(const Step& write, uint64_t mask);
  void NoteLoss(const Fact& fact);
  void DropIfOver(Fact& fact);
  uint64_t ParkedUnits(ValueId value) const { return stores_.sets.At(needs_[block_].parked, value); }
  void Clear();
  void Reload(ValueId value, const Whereabouts& whereabouts);
  Whereabouts Collapse(ValueId value, uint64_t live, uint64_t parked);

  const RowTable& rows_;
  const Needs& needs_;
  Stores& stores_;
  ValueMap base_;   // what the values that are not touched are loaded from
  int loaded_ = 0;  // its values and their copies
  IdVector<FactId, Fact> facts_;
  IdVector<ValueId, ValueState> values_;
  IdVector<PlaceId, FactId> places_;
  std::vector<ValueId> touched_;
  std::vector<Fact> arriving_;
  BlockId block_;
  StepId step_;
  InstId inst_;
  Damage* damage_ = nullptr;
  Watch* watch_ = nullptr;
};

}  // namespace spillway::regalloc::check
