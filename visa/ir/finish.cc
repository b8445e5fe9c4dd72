#include "visa/ir/finish.h"

#include <algorithm>
#include <bit>

#include "visa/ir/abi.h"
#include "visa/ir/validate.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

void DeriveSimdSize(Kernel& kernel) {
  int channels = std::max(kernel.simd_size, kernel.simd_size == 0 ? 8 : 1);
  for (const Instruction& inst : kernel.instructions) {
    if (!inst.no_mask) channels = std::max(channels, inst.mask_offset + inst.exec_size);
  }
  kernel.simd_size = std::min(32, static_cast<int>(std::bit_ceil(static_cast<unsigned>(channels))));
}

// Inputs arrive at the start of the first block, so that block must run only once.
void SeparateEntry(Kernel& kernel) {
  const Operand entry = Operand::Label(BlockId(0));
  const auto targets_entry = [&](const Instruction& inst) {
    return IsBranch(inst.opcode) && std::ranges::count(inst.operands, entry) != 0;
  };
  if (std::none_of(kernel.instructions.begin(), kernel.instructions.end(), targets_entry)) return;
  kernel.blocks.Add({});
  std::rotate(kernel.blocks.begin(), kernel.blocks.end() - 1, kernel.blocks.end());
  for (const BlockId id : kernel.blocks.ids()) kernel.blocks[id].number = id.index();
  for (Instruction& inst : kernel.instructions) {
    for (Operand& operand : inst.operands) {
      if (operand.kind == OperandKind::kLabel) ++operand.id;
    }
  }
}

void TagCalls(Kernel& kernel) {
  for (const BlockId id : kernel.blocks.ids()) {
    const Instruction* last = kernel.TerminatorOf(id);
    if (last == nullptr) continue;
    Block& block = kernel.blocks[id];
    if (last->opcode == Opcode::kReturn) block.Tag(BlockTag::kExit);
    if (last->opcode == Opcode::kStackCall && block.tags == 0) block.Tag(BlockTag::kStackCall);
    if (last->opcode != Opcode::kCall || last->src(0).kind != OperandKind::kLabel) continue;
    block.Tag(BlockTag::kCall);
    kernel.blocks[last->src(0).label()].Tag(BlockTag::kInit);
    if (id.next() < kernel.blocks.next_id()) kernel.blocks[id.next()].Tag(BlockTag::kReturn);
  }
}

// The one place that reads a meaning into a name. The name alone proves nothing: a variable that the code uses has a
// value.
void FindReservedSpace(Kernel& kernel) {
  bool any = false;
  for (const VarId id : kernel.variables.ids()) {
    Variable& variable = kernel.variables[id];
    variable.for_guard_flag = kernel.NameOf(id).starts_with(kGuardFlagPrefix);
    variable.reserved_space = variable.input && variable.output && variable.no_spill && variable.file == File::kGrf &&
                              !variable.alias.valid() &&
                              (variable.for_guard_flag || kernel.NameOf(id).starts_with(kGuardTemporaryPrefix));
    any |= variable.reserved_space;
  }
  if (!any) return;
  for (const Instruction& inst : kernel.instructions) {
    for (const Operand& operand : inst.operands) {
      const bool names = operand.is_variable() || operand.kind == OperandKind::kAddressOf;
      if (names && !IsMarker(inst.opcode)) kernel.variables[operand.variable()].reserved_space = false;
    }
  }
}

// Allocation gives a subroutine call the size of its return address, but the machine calls with all the channels.
void StateGroupsOfCalls(Kernel& kernel) {
  for (const Block& block : kernel.blocks) {
    if (block.instructions.empty()) continue;
    Instruction& last = kernel.instructions[block.instructions.last.previous()];
    if (IsCall(last.opcode) && last.predicate > Predicate::kPerChannel && last.predicate_group == 0)
      last.predicate_group = static_cast<uint8_t>(std::max(2, kernel.simd_size));
  }
}

}  // namespace

absl::Status FinishKernel(Kernel& kernel) {
  if (kernel.name.empty()) kernel.name = "kernel";
  kernel.private_bytes = std::max(kernel.private_bytes, kernel.options.spill_offset_bytes);
  DeriveSimdSize(kernel);
  StateGroupsOfCalls(kernel);
  SeparateEntry(kernel);
  TagCalls(kernel);
  SPILLWAY_RETURN_IF_ERROR(Validate(kernel));
  FindReservedSpace(kernel);
  return absl::OkStatus();
}

}  // namespace spillway::visa
