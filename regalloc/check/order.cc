// Whether a kernel still does the same with its instructions in a new order.
#include "visa/ir/order.h"

#include "regalloc/check/finding.h"
#include "visa/flow/misplaced.h"
#include "visa/ir/footprint.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace check {
namespace {

// The owners of units are variables, and these.
constexpr int kMemoryOwner = -1;
constexpr int OwnerOfFile(File file) { return -2 - static_cast<int>(file); }

void TouchOperand(const Kernel& kernel, const Instruction& inst, Port port, OrderJudge& judge) {
  const Operand& operand = inst[port];
  const Variable* const variable = operand.is_variable() ? &kernel.variables[operand.variable()] : nullptr;
  const bool is_placed = variable == nullptr || variable->placed();
  const int scale = UnitsPerByte(operand.file);
  const int base = variable != nullptr && is_placed ? scale * variable->location : 0;
  const bool kills = inst.opcode == Opcode::kPseudoKill;
  if (kills ? is_placed : OnlyNames(inst.opcode)) return;
  const Footprint footprint =
      kills ? Footprint{.end = scale * variable->size_bytes} : FootprintOf(inst, port, kernel.grf_bytes());
  // Variables may be shorter than a footprint that is only a bound.
  const int end =
      variable != nullptr && MayBeShorter(inst, port) ? std::min(footprint.end, variable->size_bytes) : footprint.end;
  // Whole GRFs, since a message may overwrite the rest of its last. Elsewhere words.
  const int unit = operand.file == File::kGrf ? kernel.grf_bytes() : 2 * scale;
  for (int at = (base + footprint.begin) / unit; footprint.begin < end && at * unit < base + end; ++at)
    judge.Touch(is_placed ? OwnerOfFile(operand.file) : operand.variable().index(), at, kills || Writes(inst, port));
}

bool HoldsNext(const Kernel& kernel, InstId id) {
  const auto ends_here = [id](const Block& block) { return block.instructions.last == id.next(); };
  return id.next() < kernel.instructions.next_id() &&
         MustStayAfter(kernel.instructions[id], kernel.instructions[id.next()]) &&
         std::none_of(kernel.blocks.begin(), kernel.blocks.end(), ends_here);
}

OrderJudge JudgeOf(const Kernel& kernel) {
  OrderJudge judge;
  for (const Block& block : kernel.blocks) {
    for (const InstId id : block.instructions) {
      const Instruction& inst = kernel.instructions[id];
      const MemoryUse use = MemoryUseOf(inst);
      judge.AddInstruction(id == block.instructions.first, use.memory == Memory::kBarrier);
      if (use.memory == Memory::kBarrier) continue;
      if (use.memory != Memory::kNone) judge.Touch(kMemoryOwner, use.address_space, use.memory != Memory::kLoad);
      for (const Port port : kPorts) {
        if (inst[port].is_storage() && inst[port].file != File::kAccumulator) TouchOperand(kernel, inst, port, judge);
      }
    }
  }
  return judge;
}

}  // namespace
}  // namespace check

absl::StatusOr<visa::Kernel> InProvedOrder(const visa::Kernel& input, std::span<const int> order) {
  const visa::OrderJudge judge = check::JudgeOf(input);
  if (!judge.IsPermutation(order)) return WrongResult(input.path, ": the new order must have each instruction once");
  std::optional<int> misplaced = judge.FindMisplaced(order);
  for (int position = 0; position + 1 < Count(order) && !misplaced; ++position) {
    const visa::InstId id(order[position]);
    if (order[position + 1] != id.next().index() && check::HoldsNext(input, id)) misplaced = id.next().index();
  }
  if (!misplaced) return InOrder(input, order);
  const visa::Instruction& inst = input.instructions[visa::InstId(*misplaced)];
  return WrongResult(Where(input, inst), ": the new order moves ", check::Quote(input, inst),
                     " past an instruction that it must not pass");
}

}  // namespace spillway::regalloc
