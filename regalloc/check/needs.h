// The checker's own liveness: which units of each value some channel may still read.
//
// It works on one value at a time, backwards from the reads along the logical edges, and keeps only the blocks at
// which the answer changes. So its cost is the total length of the live ranges, and its memory much less.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "regalloc/check/script.h"

namespace spillway::regalloc::check {

struct Need {
  uint64_t in = 0;      // by the channels that run the block, at its start
  uint64_t out = 0;     // and at its end
  uint64_t parked = 0;  // by the channels that wait meanwhile

  friend bool operator==(const Need&, const Need&) = default;
};

// What holds for a value throughout the kernel.
struct Traits {
  // If not kNoLanes, each unit is read, and killed by a masked write, by one channel only, according to this map.
  int owners = kNoLanes;
  // Whether an unpredicated masked write ends the life of the old contents for the channels that run it.
  bool masked_write_kills = true;
  StepId last_step;
};

enum class CalleeUse : uint8_t { kNone, kReads, kChanges };

class Needs {
 public:
  Needs(const Subject& subject, const Script& script);

  Need At(ValueId value, BlockId block) const;
  const Traits& TraitsOf(ValueId value) const { return traits_[value]; }
  // What a subroutine does with the value, itself or through its callees.
  CalleeUse UseBy(RoutineId routine, ValueId value) const;

 private:
  friend class NeedSolver;

  struct Change {
    BlockId from;
    Need need;
  };

  void FindTraits(const Script& script);
  void FindCalleeUses(const FlowGraph& graph, const Script& script);

  IdVector<ValueId, Traits> traits_;
  IdVector<RoutineId, absl::flat_hash_map<ValueId, CalleeUse>> uses_;
  std::vector<Change> changes_;
  std::vector<int> first_changes_;  // by value, with one more for the end
};

}  // namespace spillway::regalloc::check
