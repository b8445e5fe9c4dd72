#include "visa/asm/lowering_steps.h"

#include "visa/ir/edits.h"
#include "visa/ir/fence.h"

namespace spillway::visa {

void WaitForFences(Kernel& kernel) {
  constexpr int kDwordsRead = 8;
  Edits edits;
  for (const BlockId block : kernel.blocks.ids()) {
    for (const InstId id : kernel.blocks[block].instructions) {
      const Instruction& fence = kernel.instructions[id];
      if (!MayBeFence(fence)) continue;
      const Operand response = Operand::Register(File::kGrf, fence.dst().offset, Type::kUD);
      edits.Insert(block, id.next(),
                   Serving(fence, Role::kHardware, MakeNoMask(Opcode::kMov, kDwordsRead, Operand::Null(), response)));
    }
  }
  edits.Apply(kernel);
}

}  // namespace spillway::visa
