#include "visa/analysis/steps.h"

namespace spillway::visa {

void Steps::Number(const Kernel& kernel) {
  blocks_.Clear();
  block_at_.resize(kernel.instructions.size() + 2 * kernel.blocks.size());
  int step = 0;
  for (const BlockId block : kernel.blocks.ids()) {
    const IdRange<InstId> range = kernel.blocks[block].instructions;
    const int joins = !range.empty() && IsJoin(kernel.instructions[range.first].opcode) ? 1 : 0;
    const int branches = kernel.TerminatorOf(block) != nullptr ? 1 : 0;
    const int steps = range.size() - joins - branches + 2;
    blocks_.Add({step, range.first.index() + joins - step - 1, range.first});
    std::fill_n(block_at_.begin() + step, steps, block);
    step += steps;
  }
  block_at_.resize(step);
  blocks_.Add({step, 0, InstId()});
}

}  // namespace spillway::visa
