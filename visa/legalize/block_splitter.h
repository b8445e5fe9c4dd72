// Rebuilds a kernel whose blocks may each become several, and keeps its labels and tags right.
#pragma once

#include <string_view>
#include <vector>

#include "visa/ir/kernel.h"

namespace spillway::visa {

class BlockSplitter {
 public:
  explicit BlockSplitter(const Kernel& kernel);

  // Instructions go to `out().instructions`.
  Kernel& out() { return out_; }

  // Starts the first piece of one of the kernel's blocks. Call it for each, in order.
  void Begin(BlockId original);
  // Starts another piece of the same block.
  BlockId Split(std::string_view label_stem);
  // The label of the piece that the `ahead`-th Split from now starts.
  Operand LabelAhead(int ahead) const;

  Kernel Finish();

 private:
  void CloseBlock();

  const Kernel& kernel_;
  Kernel out_;
  IdVector<BlockId, IdRange<BlockId>> pieces_;  // by original block
};

}  // namespace spillway::visa
