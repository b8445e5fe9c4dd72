#include "spillway/result.h"

#include <algorithm>

#include "regalloc/api/access.h"
#include "regalloc/driver/debug_info.h"
#include "regalloc/driver/verify.h"
#include "visa/analysis/cycles.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/asm/assembly.h"
#include "visa/ir/forms.h"
#include "visa/support/status.h"

namespace spillway {
namespace {

static_assert(api::Twins(Relocation::Kind::kDistance, visa::RelocationKind::kDistance));
static_assert(kNoAccumulator == visa::Operand::kNoAcc);

InstructionRange ToRange(IdRange<visa::InstId> range) { return {range.first.index(), range.last.index()}; }

void DescribeRegister(const visa::Kernel& kernel, const visa::Operand& operand, MachineOperand& out) {
  const int register_bytes = operand.file == visa::File::kFlag ? visa::kFlagRegisterBytes : kernel.grf_bytes();
  const bool special = operand.file == visa::File::kSpecial;
  out.file = static_cast<File>(operand.file);
  out.number = special ? operand.id : operand.offset / register_bytes;
  out.byte = special ? operand.offset : operand.offset % register_bytes;
  out.region = {operand.region.vertical, operand.region.width, operand.region.horizontal};
  out.negate = operand.negate;
  out.absolute = operand.absolute;
  out.indirect = operand.indirect;
  out.displacement = operand.displacement;
}

MachineOperand ToMachineOperand(const visa::Kernel& kernel, const visa::Operand& operand) {
  using Kind = MachineOperand::Kind;
  MachineOperand out;
  out.type = static_cast<Type>(operand.type);
  if (operand.macro_acc != visa::Operand::kPlain) out.macro_accumulator = int{operand.macro_acc};
  switch (operand.kind) {
    case visa::OperandKind::kNone:
    case visa::OperandKind::kVariable:  // none is left after allocation
      break;
    case visa::OperandKind::kNull:
      out.kind = Kind::kNull;
      break;
    case visa::OperandKind::kRegister:
      out.kind = Kind::kRegister;
      DescribeRegister(kernel, operand, out);
      break;
    case visa::OperandKind::kImmediate:
      out.kind = Kind::kImmediate;
      out.bits = operand.bits();
      break;
    case visa::OperandKind::kAddressOf:
      out.kind = Kind::kImmediate;
      out.bits = static_cast<uint16_t>(operand.offset + operand.displacement);
      break;
    case visa::OperandKind::kLabel:
      out.kind = Kind::kLabel;
      out.block = operand.label().index();
      break;
    case visa::OperandKind::kSymbol:
      out.kind = Kind::kSymbol;
      out.symbol = kernel.text[operand.symbol()];
      break;
  }
  return out;
}

Instruction ToInstruction(const visa::Kernel& kernel, const visa::Instruction& inst) {
  Instruction out{.opcode = static_cast<Opcode>(inst.opcode),
                  .role = static_cast<Role>(inst.role),
                  .tag = inst.source_id,
                  .exec_size = inst.exec_size,
                  .mask_offset = inst.mask_offset,
                  .no_mask = inst.no_mask,
                  .saturate = inst.saturate,
                  .writes_accumulator = inst.writes_accumulator,
                  .end_of_thread = inst.end_of_thread,
                  .predicate = static_cast<Predicate>(inst.predicate),
                  .predicate_inverted = inst.predicate_inverted,
                  .predicate_group = inst.predicate_group,
                  .condition = static_cast<Condition>(inst.condition),
                  .repeat_count = inst.repeat_count,
                  .dst_rows = inst.dst_rows,
                  .src0_rows = inst.src0_rows,
                  .src1_rows = inst.src1_rows,
                  .message_offset = inst.message_offset,
                  .flag = ToMachineOperand(kernel, inst.flag()),
                  .dst = ToMachineOperand(kernel, inst.dst()),
                  .atomic = inst.atomic,
                  .no_compact = inst.no_compact,
                  .input_instruction = inst.origin.index(),
                  .input_line = inst.line};
  if (inst.opcode == visa::Opcode::kMath) out.math_function = static_cast<MathFunction>(inst.function);
  if (inst.opcode == visa::Opcode::kBfn) out.truth_table = inst.function;
  if (IsSend(inst.opcode)) out.shared_function = static_cast<SharedFunction>(inst.function);
  if (FormCountOf(inst.opcode) != 0) out.form = NameOfForm(inst.opcode, inst.function);
  for (const visa::Hint hint : visa::kHints) {
    if (inst.Has(hint)) out.hints.push_back(static_cast<Hint>(hint));
  }
  if (IsDpas(inst.opcode)) {
    out.systolic_depth = inst.function;
    out.precisions = kernel.PrecisionsOf(inst);
  }
  for (const visa::Operand& operand : inst.sources()) out.sources.push_back(ToMachineOperand(kernel, operand));
  if (const int rows = SpillRowsOf(inst); rows != 0) out.slot = Slot{inst.frame_relative, inst.scratch_offset, rows};
  return out;
}

}  // namespace

const Kernel& Result::input() const { return impl_->input; }
const Kernel& Result::output() const { return impl_->output; }
const Statistics& Result::statistics() const { return impl_->statistics; }
int Result::scratch_bytes() const { return impl_->scratch_bytes; }
int Result::frame_bytes() const { return impl_->frame_bytes; }
std::optional<int> Result::spill_header_grf() const { return impl_->header_grf; }

std::vector<int> Result::reserved_grfs() const {
  std::vector<int> grfs;
  const RegisterSet& reserved = impl_->reserved_grfs;
  for (int grf = reserved.First(); grf >= 0; grf = reserved.First(grf + 1)) grfs.push_back(grf);
  return grfs;
}

absl::StatusOr<double> Result::EstimateCycles() const {
  const visa::Kernel& kernel = api::Access::Of(output());
  SPILLWAY_ASSIGN_OR_RETURN(const visa::FlowGraph graph, visa::BuildFlowGraph(kernel));
  SPILLWAY_ASSIGN_OR_RETURN(const visa::LoopForest loops, visa::FindLoops(kernel, graph));
  return visa::EstimateCycles(kernel, loops);
}

std::vector<Instruction> Result::Instructions() const {
  const visa::Kernel& kernel = api::Access::Of(output());
  std::vector<Instruction> instructions;
  instructions.reserve(kernel.instructions.size());
  const std::vector<g4::MovedBytes>& moved = impl_->moved_bytes;
  for (const visa::Instruction& inst : kernel.instructions) {
    Instruction& added = instructions.emplace_back(ToInstruction(kernel, inst));
    if (!inst.inserted() || impl_->stage != Stage::kIntrinsics) continue;
    for (auto each = std::ranges::lower_bound(moved, inst.note, {}, &g4::MovedBytes::note);
         each != moved.end() && each->note == inst.note; ++each)
      added.moved.push_back(
          {{each->variable.index(), api::Access::OwnerOf(input())}, each->offset, each->size, each->at});
  }
  return instructions;
}

std::vector<Block> Result::Blocks() const {
  const visa::Kernel& kernel = api::Access::Of(output());
  std::vector<Block> blocks;
  for (const visa::BlockId id : kernel.blocks.ids())
    blocks.push_back({kernel.NameOf(id), ToRange(kernel.blocks[id].instructions), kernel.blocks[id].builder_label});
  return blocks;
}

std::vector<Location> Result::LocationsOf(Variable variable) const {
  const visa::Kernel& kernel = api::Access::Of(input());
  if (!api::Has(input(), variable)) return {};
  const visa::VarId root = kernel.RootOf(visa::VarId(variable.id));
  const auto owner = [](const regalloc::Location& each) { return each.span.variable; };
  const std::span<const regalloc::Location> of_root(std::ranges::lower_bound(impl_->locations, root, {}, owner),
                                                    std::ranges::upper_bound(impl_->locations, root, {}, owner));

  // An alias is a window on its root.
  const visa::Variable& window = kernel.variables[visa::VarId(variable.id)];
  std::vector<Location> locations;
  for (const regalloc::Location& each : impl_->output_index.Translate(of_root)) {
    const int begin = std::max(each.span.byte_offset, window.alias_offset);
    const int end = std::min(each.span.byte_offset + each.span.size_bytes, window.alias_offset + window.size_bytes);
    if (begin >= end) continue;
    locations.push_back({begin - window.alias_offset, end - begin, ToRange(each.span.instructions),
                         static_cast<Location::Kind>(each.kind), static_cast<File>(each.file),
                         each.byte + begin - each.span.byte_offset});
  }
  return locations;
}

absl::Status Result::Verify() const {
  return regalloc::Verify(api::Access::Of(input()), api::Access::Of(output()),
                          {impl_->stage, impl_->budget, impl_->scratch_bytes});
}

absl::StatusOr<Result> Result::LowerForAssembly() const {
  if (impl_->stage == Stage::kAssembly) return *this;
  const visa::Kernel& kernel = api::Access::Of(output());
  if (impl_->stage == Stage::kIntrinsics)
    return BadInput(kernel.path, ": intrinsics have no assembly; allocate with Stage::kG4 or Stage::kAssembly");
  SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel lowered, visa::LowerForAssembly(kernel));
  Impl changed = *impl_;
  if (!changed.locations.empty()) changed.output_index = regalloc::OutputIndex(lowered);
  changed.output = api::Access::Derive(output(), std::move(lowered));
  changed.stage = Stage::kAssembly;
  return api::Access::Make<Result>(std::move(changed));
}

absl::StatusOr<Assembly> Result::ToAssembly(std::string_view dpas_precisions) const {
  SPILLWAY_ASSIGN_OR_RETURN(const Result lowered, LowerForAssembly());
  const visa::Kernel& kernel = api::Access::Of(lowered.output());
  SPILLWAY_ASSIGN_OR_RETURN(visa::Assembly printed, visa::PrintAssembly(kernel, {std::string(dpas_precisions)}));
  Assembly assembly{std::move(printed.text), kernel.target->intel().assembler_platform, {}};
  for (const visa::Relocation& each : printed.relocations)
    assembly.relocations.push_back(
        {static_cast<Relocation::Kind>(each.kind), each.symbol, each.instruction, each.line});
  return assembly;
}

}  // namespace spillway
