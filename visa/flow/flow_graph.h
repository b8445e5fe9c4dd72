// The control flow of a kernel or a problem, in its two forms.
//
// A *channel* follows the logical edges: it takes one side of a branch. The *thread* follows the physical edges:
// it runs both sides in layout order, while the channels that went the other way are parked at a later block.
// Liveness is about channels. Spill code, which ignores the execution mask, is about the thread.
//
// Both forms stay inside one routine: a call has an edge to the block after it. Passes that follow a value into
// a subroutine use `callee` and the routine's call sites.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/flow/waits.h"
#include "visa/support/lists.h"

namespace spillway::visa {

using RoutineId = Id<struct RoutineTag>;

// The kernel's own code, which is routine 0, or a subroutine.
struct Routine {
  IdRange<BlockId> blocks;
  std::vector<BlockId> call_sites;
  std::vector<BlockId> returns;
  std::vector<RoutineId> callers;
  std::vector<RoutineId> callees;
};

struct FlowBlock {
  RoutineId routine;
  RoutineId callee;  // if the block ends in a call
  // If channels may wait at this block: the first block that can run while they do.
  BlockId waits_from;
  // If the thread can arrive here with no channel to wake: the next block at which it looks for one. The jump
  // happens at the join, before anything else in this block.
  BlockId skips_to;
  // No block before this one can run after this block has.
  BlockId earliest;
  bool divergent = false;      // some channel may be parked while it runs
  bool repeats = false;        // it may run more than once
  bool stack_call = false;     // it ends in one
  bool optional_call = false;  // it ends in a predicated subroutine call
  bool exit = false;           // it ends the thread or the function
};

// What the edges do not say about a block.
struct BlockShape {
  BlockId callee;  // the first block of the subroutine that it ends by calling
  bool starts_routine = false;
  bool optional_call = false;
  bool stack_call = false;
  bool returns = false;  // from a subroutine
  bool exit = false;
  bool needs_all_channels = false;  // none may be waiting when it ends
};

// Puts an error in the words of whoever described the blocks.
struct BlockNames {
  std::function<std::string(BlockId)> name_of;
  // The block is invalid for an error about the whole.
  std::function<absl::Status(BlockId, std::string_view cause)> refuse;
};

class FlowGraph {
 public:
  // Fails for recursion, for branches between routines, and for jumps that would strand parked channels.
  static absl::StatusOr<FlowGraph> Build(const IdVector<BlockId, BlockShape>& shapes, std::vector<FlowEdge> edges,
                                         const BlockNames& names);

  int size() const { return blocks_.size(); }
  IdRange<BlockId> ids() const { return blocks_.ids(); }
  const FlowBlock& operator[](BlockId block) const { return blocks_[block]; }

  std::span<const BlockId> successors(BlockId block) const { return successors_[block]; }
  std::span<const BlockId> predecessors(BlockId block) const { return predecessors_[block]; }
  std::span<const BlockId> physical_successors(BlockId block) const { return physical_successors_[block]; }

  const std::vector<FlowEdge>& edges() const { return edges_; }
  const IdVector<RoutineId, Routine>& routines() const { return routines_; }
  // Every routine comes before its callers.
  const std::vector<RoutineId>& callees_first() const { return callees_first_; }

 private:
  friend class FlowGraphBuilder;

  IdVector<BlockId, FlowBlock> blocks_;
  std::vector<FlowEdge> edges_;
  Lists<BlockId, BlockId> successors_;
  Lists<BlockId, BlockId> predecessors_;
  Lists<BlockId, BlockId> physical_successors_;
  IdVector<RoutineId, Routine> routines_;
  std::vector<RoutineId> callees_first_;
};

}  // namespace spillway::visa
