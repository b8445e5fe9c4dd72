// Where channels wait, and what can run while they do.
//
// Channels cannot pass the block that they wait at, so everything that runs meanwhile lies in one range of the layout.
#pragma once

#include <cstdint>
#include <span>

#include "visa/flow/block_id.h"

namespace spillway::visa {

// Who takes an edge. The values are those of host::EdgeKind.
enum class Passage : uint8_t {
  kBoth,      // the thread, with all its active channels
  kChannels,  // channels, which wait at its end; it leads to a later block
  kThread,    // the thread, with no channel active
  kSkip,      // the same, from the join of the block
};

struct FlowEdge {
  BlockId from;
  BlockId to;
  Passage passage = Passage::kBoth;
};

struct Waits {
  // For a block at which channels may wait: the first block that can run while they do.
  IdVector<BlockId, BlockId> from;
  // For each block: no block before this one can run after it has.
  IdVector<BlockId, BlockId> earliest;
};

Waits FindWaits(int blocks, std::span<const FlowEdge> edges);

// Some blocks have a range, from `from[block]` up to the block. Gives each block the nearest one whose range holds it.
IdVector<BlockId, BlockId> FindNextStops(const IdVector<BlockId, BlockId>& from);

inline void LowerTo(BlockId& bound, BlockId block) { bound = bound.valid() && bound < block ? bound : block; }

}  // namespace spillway::visa
