#include "visa/analysis/steps.h"

namespace spillway::visa {

void Steps::Number(const Kernel& kernel) {
  blocks_.Clear();
  block_at_.clear();
  block_at_.reserve(kernel.instructions.size() + 2 * kernel.blocks.size());
  for (const BlockId block : kernel.blocks.ids()) {
    const IdRange<InstId> range = kernel.blocks[block].instructions;
    const int joins = !range.empty() && IsJoin(kernel.instructions[range.first].opcode) ? 1 : 0;
    const int branches = kernel.TerminatorOf(block) != nullptr ? 1 : 0;
    blocks_.Add({count(), range.first.index() + joins - count() - 1, range.first});
    block_at_.insert(block_at_.end(), range.size() - joins - branches + 2, block);
  }
  blocks_.Add({count(), 0, InstId()});
}

}  // namespace spillway::visa
