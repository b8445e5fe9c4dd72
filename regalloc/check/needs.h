// The checker's own liveness: which units of each value some channel may still read.
//
// It is a backward dataflow along the logical edges, on sets that share what they have in common. So a block costs as
// much as it reads and writes, however many values are live through it.
#pragma once

#include <cstdint>

#include "regalloc/check/script.h"
#include "regalloc/check/unit_sets.h"

namespace spillway::regalloc::check {

struct BlockNeeds {
  UnitSet in;      // by the channels that run the block, at its start
  UnitSet out;     // and at its end
  UnitSet parked;  // by the channels that wait meanwhile
};

// What a subroutine does with values, itself or through its callees. A value is in a set with all its units.
struct CalleeUses {
  UnitSet used;
  // Those that are used, and those that its spill code may move because they are named or seem to be reached.
  UnitSet carried;
  // Only the units that get new contents, and those that may lose theirs.
  UnitSet written;
  UnitSet forgotten;
};

// What holds for a value throughout the kernel.
struct Traits {
  // If not kNoLanes, each unit is read, and killed by a masked write, by one channel only, according to this map.
  int owners = kNoLanes;
  // Whether an unpredicated masked write ends the life of the old contents for the channels that run it.
  bool masked_write_kills = true;
  StepId last_step;
};

class Needs {
 public:
  Needs(const Subject& subject, const Script& script, UnitSets& sets);

  const BlockNeeds& operator[](BlockId block) const { return blocks_[block]; }
  const Traits& TraitsOf(ValueId value) const { return traits_[value]; }
  const CalleeUses& UsesOf(RoutineId subroutine) const { return uses_[subroutine]; }

 private:
  friend class NeedSolver;

  void FindTraits(const Script& script);
  void FindCalleeUses(const Subject& subject, const Script& script, UnitSets& sets);

  IdVector<ValueId, Traits> traits_;
  IdVector<RoutineId, CalleeUses> uses_;
  IdVector<BlockId, BlockNeeds> blocks_;
};

}  // namespace spillway::regalloc::check
