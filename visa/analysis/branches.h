// Where each block's last instruction sends a channel.
#pragma once

#include "visa/ir/kernel.h"
#include "visa/support/lists.h"

namespace spillway::visa {

struct Branch {
  // Where a channel that takes the branch goes on. For a call, the subroutine's first block.
  BlockId target;
  // Whether a channel may go on in the next block, which it does after a call.
  bool falls_through = true;
};

Branch BranchOf(const Kernel& kernel, BlockId block);

// The edges as a dump lists them: a call leads to its subroutine, and a return to every block that follows a call.
struct PrintedEdges {
  Lists<BlockId, BlockId> successors;
  Lists<BlockId, BlockId> predecessors;
};

PrintedEdges EdgesForPrinting(const Kernel& kernel);

}  // namespace spillway::visa
