// Chooses which channels take each branch in the input's runs.
//
// Most values in a run are hashes, so the flags alone would seldom end a loop or skip a block. An allocation must be
// right on every path, feasible or not, which leaves us free to pick the paths that cover most.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "visa/sim/memory.h"
#include "visa/sim/route.h"
#include "visa/sim/unit.h"
#include "visa/support/random.h"

namespace spillway::visa::sim {

// One visit to a conditional branch.
struct Fork {
  const Unit* unit;
  BlockId block;
  Channels active;
  Value wish;  // the channels that the flag sends to the target: all or none for a jump
};

class Steering {
 public:
  explicit Steering(uint64_t seed) : random_(seed) {}

  // Returns the dispatch mask. Even runs have every channel.
  Channels StartRun(int run, int simd_size);
  // Makes the next run take the route, which is in the first unit, before it goes its own way.
  void Follow(Route route);
  void Enter(BlockId block);
  // The channels that take the branch. With `hurry` they take the shortest way to the end.
  Channels Choose(const Fork& fork, bool hurry);

 private:
  using Place = std::pair<const Unit*, BlockId>;

  Channels AnyChoice(const Fork& fork);
  std::optional<Channels> KeepToRoute(const Fork& fork, BlockId target, int visits);
  Channels Explore(const Fork& fork, bool target_is_nearer_end);

  Random random_;
  Route route_;
  size_t next_stop_ = 0;
  absl::flat_hash_map<Place, int> visits_;  // in this run
  // The branches that some channel has taken, and that some channel has not, in any run.
  absl::flat_hash_set<Place> taken_;
  absl::flat_hash_set<Place> passed_;
};

}  // namespace spillway::visa::sim
