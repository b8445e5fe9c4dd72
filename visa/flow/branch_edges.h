// The edges that the branches of an Intel GPU give, for its channels and for its thread.
#pragma once

#include <span>
#include <vector>

#include "visa/flow/waits.h"

namespace spillway::visa {

// Where the last instruction of a block sends a channel.
struct BlockExit {
  BlockId block;
  BlockId target;  // if it branches
  bool falls_through = true;
  bool ends_routine = false;
};

// If the branch diverges, channels wait at its target if that lies ahead, and otherwise after it.
void AddChannelEdges(const BlockExit& exit, bool diverges, std::vector<FlowEdge>& edges);

// A *stop* is a block at which a thread with no active channel may land, and `from` gives each the start of its range.
// When one of the `divergent` branches, which are in layout order, leaves no channel active, the thread visits stop
// after stop until it finds some.
void AddThreadEdges(const IdVector<BlockId, BlockId>& from, std::span<const BlockExit> divergent,
                    std::vector<FlowEdge>& edges);

}  // namespace spillway::visa
