// Plans the ways that runs take to a block that is under suspicion.
//
// A fault shows only if the right things happen before the read: a write whose spill is missing, or a pass in which
// only some channels write. So each route goes through a few of the causes first, and may come round again.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "visa/sim/compare.h"
#include "visa/sim/unit.h"
#include "visa/support/lists.h"
#include "visa/support/random.h"

namespace spillway::visa::sim {

// The fewest blocks from each block to one of them.
using Distances = IdVector<BlockId, int>;
inline constexpr int kNoWay = std::numeric_limits<int>::max();

struct Route {
  std::vector<const Distances*> stops;  // each is reached at distance 0, and the last is the goal
  int direct_percent = 0;               // how often all channels take the shortest way
  int split_percent = 0;                // how often they part at random, whatever the flag says
};

class Routes {
 public:
  Routes(const Unit& input, const Focus& focus, uint64_t seed);

  // Valid as long as this is. It has no stops if the focus has no goal.
  Route Next();

 private:
  const Distances& To(BlockId stop);

  const Focus& focus_;
  IdRange<BlockId> blocks_;
  Random random_;
  Lists<BlockId, BlockId> predecessors_;  // through calls and returns
  absl::flat_hash_map<BlockId, const Distances*> known_;
  std::deque<Distances> distances_;
};

}  // namespace spillway::visa::sim
