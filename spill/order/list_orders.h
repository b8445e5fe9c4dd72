// Orders of a block's nodes that want few registers. Each is greedy, and each suits other code.
#pragma once

#include <vector>

#include "spill/order/block_graph.h"

namespace spillway::spill {

// From the end: what frees room goes as late as it can. Failing that, the best of the last `choices` nodes that are
// ready goes next.
std::vector<int> OrderBackward(const BlockGraph& graph, int choices);

// From the start: what takes room waits until something needs it, and what frees room goes as soon as it can.
std::vector<int> OrderForward(const BlockGraph& graph);

// The room that is wanted after each position.
std::vector<int> RoomAlong(const BlockGraph& graph, std::span<const int> order);

// Moves each load up by its latency, with what computes its address, as far as that wants no more than `room`.
void RaiseLoads(const BlockGraph& graph, int room, std::vector<int>& order);

}  // namespace spillway::spill
