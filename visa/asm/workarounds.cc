#include "visa/asm/lowering_steps.h"

#include <algorithm>
#include <vector>

#include "visa/ir/edits.h"

namespace spillway::visa {
namespace {

Instruction IdleSelect(const Kernel& kernel, Type type, int element) {
  constexpr int kChannels = 4;
  const Operand place = Operand::Register(File::kGrf, kernel.grf_bytes() + element * SizeOf(type), type);
  Instruction select = MakeNoMask(Opcode::kCsel, kChannels, place, place, place);
  select.src(2) = select.src(0);
  select.condition = Condition::kEq;
  return select;
}

std::vector<Instruction> CodeBeforeEnd(const Kernel& kernel) {
  constexpr int kAccumulatorChannels = 16;
  constexpr int kSmallModeGrfs = 128;
  std::vector<Instruction> code;
  if (kernel.target->Has(Workaround::kClearAccumulatorAtEnd)) {
    code.push_back(MakeNoMask(Opcode::kMov, kAccumulatorChannels, Operand::Register(File::kAccumulator, 0, Type::kF),
                              Operand::Immediate(0, Type::kF)));
  }
  if (kernel.target->Has(Workaround::kCselBeforeEnd) && kernel.grf_count > kSmallModeGrfs) {
    code.push_back(IdleSelect(kernel, Type::kW, 0));
    code.push_back(IdleSelect(kernel, Type::kF, 4));
  }
  return code;
}

bool MayDiverge(const Instruction& inst) {
  if (IsSend(inst.opcode)) return inst.predicated() && inst.dst().is_storage();
  return IsSimdBranch(inst.opcode) && inst.opcode != Opcode::kElse;
}

// Nothing may come between an Atomic message and the next.
InstId StartOfChain(const Kernel& kernel, BlockId block, InstId id) {
  while (id > kernel.blocks[block].instructions.first) {
    const Instruction& previous = kernel.instructions[id.previous()];
    if (!previous.atomic || !IsSend(previous.opcode)) break;
    id = id.previous();
  }
  return id;
}

}  // namespace

void AddWorkarounds(Kernel& kernel) {
  const std::vector<Instruction> before_end = CodeBeforeEnd(kernel);
  const bool before_divergence = kernel.target->Has(Workaround::kCselBeforeDivergence);
  Edits edits;
  for (const BlockId block : kernel.blocks.ids()) {
    for (const InstId id : kernel.blocks[block].instructions) {
      const Instruction& inst = kernel.instructions[id];
      const auto add = [&](const Instruction& added) {
        edits.Insert(block, StartOfChain(kernel, block, id), Serving(inst, Role::kHardware, added));
      };
      if (inst.end_of_thread) std::ranges::for_each(before_end, add);
      if (before_divergence && MayDiverge(inst)) add(IdleSelect(kernel, Type::kW, 0));
    }
  }
  edits.Apply(kernel);
}

}  // namespace spillway::visa
