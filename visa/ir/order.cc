#include "visa/ir/order.h"

#include <algorithm>

#include "visa/ir/message.h"
#include "visa/ir/timing.h"

namespace spillway::visa {
namespace {

// The accumulator is no variable, so it counts as an address space of its own.
enum Space : uint8_t { kGlobalSpace, kLocalSpace, kAccumulatorSpace };

MemoryUse UseOfMessage(const Instruction& send) {
  const Timing timing = TimingOfMessage(send, {});
  const SharedFunction unit = send.shared_function();
  const bool is_memory = IsLsc(unit) || unit == SharedFunction::kDc0 || unit == SharedFunction::kDc1 ||
                         unit == SharedFunction::kDcro || unit == SharedFunction::kSmpl;
  if (!is_memory || timing.memory == Memory::kBarrier || IsOrderedSend(send.opcode) ||
      !send.descriptor().is_immediate())
    return {Memory::kBarrier};
  // The older ports reach shared local memory as a surface.
  constexpr uint8_t kLocalSurface = 254;
  const bool is_local =
      unit == SharedFunction::kSlm || (!IsLsc(unit) && static_cast<uint8_t>(send.descriptor().bits()) == kLocalSurface);
  return {OnlyLoads(send) ? Memory::kLoad : Memory::kUpdate, is_local ? kLocalSpace : kGlobalSpace};
}

}  // namespace

MemoryUse MemoryUseOf(const Instruction& inst) {
  const auto is_unknown = [](const Operand& operand) { return operand.indirect || operand.is_direct(File::kSpecial); };
  if (inst.ends_block() || inst.hints != 0 || std::ranges::any_of(inst.operands, is_unknown)) return {Memory::kBarrier};
  if (IsSend(inst.opcode)) return UseOfMessage(inst);
  if (!IsArithmetic(inst.opcode) && !IsMarker(inst.opcode)) return {Memory::kBarrier};
  return inst.touches_accumulator() ? MemoryUse{Memory::kStore, kAccumulatorSpace} : MemoryUse();
}

bool MustStayAfter(const Instruction& previous, const Instruction& inst) {
  return previous.atomic || previous.Has(Hint::kFwd) ||
         (IsDpas(previous.opcode) && IsDpas(inst.opcode) && previous.src(1) == inst.src(1));
}

Kernel InOrder(const Kernel& kernel, std::span<const int> order) {
  Kernel reordered = kernel.WithoutInstructions();
  reordered.order.clear();
  for (const int index : order) {
    reordered.instructions.Add(kernel.instructions[InstId(index)]);
    reordered.order.push_back(kernel.order.size() == order.size() ? kernel.order[index] : index);
  }
  return reordered;
}

std::vector<int> OrderBetween(const Kernel& input, const Kernel& output) {
  if (input.order == output.order || output.order.empty()) return {};
  if (input.order.size() != output.order.size()) return output.order;
  std::vector<int> positions(input.order.size(), -1);
  const auto exists = [&](int index) { return index >= 0 && index < Count(positions); };
  for (int position = 0; position < Count(positions); ++position) {
    if (exists(input.order[position])) positions[input.order[position]] = position;
  }
  std::vector<int> order;
  order.reserve(output.order.size());
  for (const int index : output.order) order.push_back(exists(index) ? positions[index] : -1);
  return order;
}

}  // namespace spillway::visa
