#include "regalloc/driver/prepare.h"

#include <algorithm>

#include "visa/ir/abi.h"
#include "visa/ir/edits.h"
#include "visa/ir/footprint.h"
#include "visa/ir/validate.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

using visa::Abi;
using visa::BlockId;
using visa::Builtin;
using visa::File;
using visa::InstId;
using visa::Instruction;
using visa::Kernel;
using visa::Opcode;
using visa::Operand;
using visa::Type;
using visa::VarId;

class Preparer {
 public:
  Preparer(const visa::FlowGraph& graph, const AllocOptions& options, Kernel& kernel)
      : graph_(graph), options_(options), kernel_(kernel), abi_(kernel), row_bytes_(kernel.grf_bytes()) {}

  absl::StatusOr<Layout> Run() {
    layout_.is_function = kernel_.IsFunction();
    layout_.has_stack_calls = kernel_.HasStackCalls();
    SPILLWAY_RETURN_IF_ERROR(CheckOptions());
    SPILLWAY_RETURN_IF_ERROR(Survey());
    SPILLWAY_RETURN_IF_ERROR(SetRegistersAside());
    SPILLWAY_RETURN_IF_ERROR(PlanScratch());
    if (layout_.has_stack()) PlaceSurfaceVariable();
    ReserveForGuards();
    for (const BlockId block : graph_.ids()) CompleteTerminator(block);
    edits_.Apply(kernel_);
    return layout_;
  }

 private:
  absl::Status CheckOptions() const {
    if (options_.budget < 0 || options_.budget > kernel_.grf_count) {
      return BadInput(kernel_.path, ": a budget of ", options_.budget, " does not fit the ", kernel_.grf_count,
                      " GRFs of this mode");
    }
    if (layout_.has_stack() && abi_.first_argument + abi_.argument_rows > abi_.first_callee_save) {
      return DoesNotFit(kernel_.path, ": the stack-call ABI does not fit in ", kernel_.grf_count, " GRFs");
    }
    for (const VarId id : options_.force_spill) {
      if (!kernel_.variables.ids().contains(id))
        return BadInput(kernel_.path, ": a variable to spill is not this kernel's");
      if (kernel_.variables[kernel_.RootOf(id)].no_spill)
        return BadInput(kernel_.path, ": '", kernel_.NameOf(id), "' is NoSpill, so it cannot be forced to spill");
    }
    return absl::OkStatus();
  }

  absl::Status Survey() {
    for (const InstId id : kernel_.instructions.ids()) {
      Instruction& inst = kernel_.instructions[id];
      if (inst.inserted() || (IsBranch(inst.opcode) && inst.dst().present())) {
        return BadInput(Where(kernel_, inst),
                        ": this is code that an allocator adds, so the kernel is allocated already");
      }
      inst.origin = id;
      for (const visa::Port port : visa::kPorts) {
        const Operand& operand = inst[port];
        if (!operand.is_storage() || operand.file >= File::kAccumulator) continue;
        layout_.uses_file[static_cast<int>(operand.file)] = true;
        layout_.has_indirect_operands |= operand.indirect;
        if (operand.file == File::kGrf && !operand.is_variable())
          NotePreAssigned(operand.offset, FootprintOf(inst, port, row_bytes_).end);
      }
    }
    for (const visa::Variable& variable : kernel_.variables) {
      if (variable.file >= File::kAccumulator || variable.alias.valid()) continue;
      layout_.uses_file[static_cast<int>(variable.file)] |= variable.input || variable.output;
      const bool is_area = variable.builtin == Builtin::kArg || variable.builtin == Builtin::kRetval;
      if (variable.file == File::kGrf && variable.placed() && !is_area)
        NotePreAssigned(variable.location, variable.location + variable.size_bytes);
    }
    layout_.uses_file[static_cast<int>(File::kGrf)] = true;
    return absl::OkStatus();
  }

  void NotePreAssigned(int begin, int end) {
    layout_.pre_assigned |= RegisterSet::Range(begin / row_bytes_, CeilDiv(end, row_bytes_));
  }

  absl::Status SetRegistersAside() {
    const int grfs = kernel_.grf_count;
    layout_.tracked =
        RegisterSet::Range(kernel_.options.preemption ? 2 : 1, layout_.has_stack() ? abi_.first_reserved : grfs);
    if (kernel_.FindBuiltin(Builtin::kSp) || kernel_.FindBuiltin(Builtin::kFp))
      layout_.tracked.Reset(abi_.frame_register);
    for (const int reg : options_.reserved_grfs) {
      const bool in_area = reg >= abi_.first_argument && reg < abi_.first_argument + abi_.argument_rows;
      if (reg < 0 || reg >= grfs ||
          (layout_.has_stack() && (in_area || reg == abi_.first_callee_save - 1 || reg >= abi_.first_reserved))) {
        return BadInput(kernel_.path, ": r", reg,
                        " cannot be reserved: it does not exist, or the stack-call ABI uses it");
      }
      layout_.tracked.Reset(reg);
    }
    SPILLWAY_RETURN_IF_ERROR(WithholdPinned());
    layout_.grfs.pool = layout_.tracked & RegisterSet::Range(0, options_.budget == 0 ? grfs : options_.budget);
    // Nothing is ever placed in r1 under preemption, but an input that arrives there has to survive calls.
    if (layout_.has_stack_calls && kernel_.options.preemption) layout_.tracked.Set(1);
    if (layout_.has_stack()) {
      layout_.grfs.kept_by_callees = abi_.CalleeSave();
      if (layout_.is_function) layout_.grfs.cost_a_save = abi_.CalleeSave();
    }
    return PlaceR0Copy();
  }

  // A variable that is both pre-assigned and NoSpill has its registers to itself.
  absl::Status WithholdPinned() {
    for (const VarId id : kernel_.variables.ids()) {
      const visa::Variable& variable = kernel_.variables[id];
      if (variable.file != File::kGrf || !variable.placed() || !variable.no_spill || variable.alias.valid()) continue;
      const RegisterSet rows = RegisterSet::Range(variable.location / row_bytes_,
                                                  CeilDiv(variable.location + variable.size_bytes, row_bytes_));
      if (layout_.has_stack_calls && (rows & abi_.CallerSave()).Any()) {
        return DoesNotFit(kernel_.path, ": '", kernel_.NameOf(id),
                          "' is pinned to a register that stack calls overwrite");
      }
      layout_.tracked &= ~rows;
      layout_.pinned |= rows;
    }
    return absl::OkStatus();
  }

  // Without preemption r0 itself is kept, and stands for its copy.
  absl::Status PlaceR0Copy() {
    layout_.r0_copy = layout_.has_stack()          ? abi_.r0_copy
                      : kernel_.options.preemption ? (layout_.grfs.pool & ~layout_.pre_assigned).Last()
                                                   : 0;
    if (layout_.r0_copy < 0) return DoesNotFit(kernel_.path, ": no GRF is left for the copy of r0");
    layout_.tracked.Reset(layout_.r0_copy);
    layout_.grfs.pool.Reset(layout_.r0_copy);
    kernel_.variables[kernel_.RequireBuiltin(Builtin::kR0Copy)].location = layout_.r0_copy * row_bytes_;
    return absl::OkStatus();
  }

  absl::Status PlanScratch() {
    const int limit = kernel_.target->intel().max_scratch_bytes;
    if (options_.spill_offset_bytes < 0 || options_.spill_offset_bytes > (1 << 26))
      return BadInput("a spill offset is from 0 to 64 MB, and scratch has ", limit, " bytes");
    kernel_.private_bytes = RoundUp(std::max(kernel_.private_bytes, options_.spill_offset_bytes),
                                    layout_.has_stack() ? Abi::kFrameAlignment : row_bytes_);
    spill::ScratchAccess& scratch = layout_.scratch;
    scratch = {kernel_.target.get(), options_.message, layout_.has_stack(), {kernel_.private_bytes}, std::nullopt};
    if (layout_.has_stack()) {
      // A function's frame starts with its descriptor.
      scratch.base = {layout_.is_function ? row_bytes_ : 0};
      scratch.header = abi_.header;
    }
    const absl::Status status = scratch.Check();
    return status.ok() ? status : BadInput(kernel_.path, ": ", status.message());
  }

  // IGC's input works out the scratch surface into a variable that it means to be part of the spill header.
  void PlaceSurfaceVariable() {
    const Instruction& first = kernel_.instructions[InstId(0)];
    const Operand& from = first.src(0);
    if (first.opcode != Opcode::kAnd || first.exec_size != 1 || !first.no_mask || first.predicated() ||
        !first.dst().is_variable())
      return;
    if (!from.is_variable() || from.negate || kernel_.variables[from.variable()].builtin != Builtin::kR0Copy ||
        from.offset != Abi::kScratchPointerByte)
      return;
    visa::Variable& variable = kernel_.variables[first.dst().variable()];
    const auto writes_it = [&](const Instruction& inst) {
      return inst.dst().is_variable() && inst.dst().id == first.dst().id;
    };
    if (first.src(1) != Operand::Immediate(Abi::kSurfaceMask, Type::kUD) || !variable.output || variable.placed() ||
        variable.size_bytes != 4 || !kernel_.target->Has(visa::Message::kLsc) ||
        std::count_if(kernel_.instructions.begin(), kernel_.instructions.end(), writes_it) != 1) {
      return;
    }
    variable.location = abi_.header * row_bytes_ + Abi::kSurfaceByte;
  }

  // The fused-EU workaround borrows a flag, and needs somewhere to keep it.
  void ReserveForGuards() {
    const auto is_tagged = [](const visa::Block& block) { return block.Has(visa::BlockTag::kNoMaskWa); };
    if (!kernel_.target->intel().fused_eus || std::none_of(kernel_.blocks.begin(), kernel_.blocks.end(), is_tagged))
      return;
    for (const VarId id : kernel_.variables.ids()) {
      const visa::Variable& variable = kernel_.variables[id];
      if (variable.input && variable.output && variable.no_spill && variable.size_bytes >= 8 &&
          kernel_.NameOf(id).starts_with("WAFlag"))
        return;
    }
    visa::Variable& added = kernel_.variables[kernel_.AddVariable("WAFlag_guard", File::kGrf, Type::kUD, 8, 2)];
    added.input = added.output = added.no_spill = true;
  }

  VarId ReturnAddressOf(visa::RoutineId routine) {
    return_addresses_.Resize(graph_.routines().size());
    VarId& variable = return_addresses_[routine];
    if (!variable.valid())
      variable = kernel_.AddVariable(Concat("RET_", routine.index(), "_loc"), File::kGrf, Type::kUD, 8, 4);
    return variable;
  }

  void CompleteTerminator(BlockId block) {
    if (kernel_.TerminatorOf(block) == nullptr) return;
    const InstId id = kernel_.blocks[block].instructions.last.previous();
    Instruction& inst = kernel_.instructions[id];
    const Operand linkage =
        Operand::Register(File::kGrf, abi_.frame_register * row_bytes_ + Abi::kReturnAddressByte, Type::kUD);
    if (inst.opcode == Opcode::kCall) {
      inst.exec_size = 2;
      inst.dst() = Operand::Variable(ReturnAddressOf(graph_[block].callee), File::kGrf, 0, Type::kUD).AsDst();
    } else if (inst.opcode == Opcode::kReturn) {
      inst.exec_size = 2;
      inst.dst() = Operand::Null().AsDst();
      inst.src(0) =
          Operand::Variable(ReturnAddressOf(graph_[block].routine), File::kGrf, 0, Type::kUD).AsSource({0, 2, 1});
    } else if (inst.opcode == Opcode::kStackReturn) {
      inst.src(0) = linkage.AsSource({2, 2, 1});
    } else if (inst.opcode == Opcode::kStackCall) {
      inst.dst() = linkage.AsDst();
      if (!inst.src(0).is_storage()) return;
      edits_.Insert(block, id,
                    Serving(inst, visa::Role::kFrame, MakeNoMask(Opcode::kMov, 1, linkage, inst.src(0).As(Type::kUD))));
      inst.src(0) = linkage.As(inst.src(0).type == Type::kD ? Type::kD : Type::kUD);
    } else if (inst.end_of_thread && kernel_.target->intel().eot_grfs != 0) {
      CopyIfWithheld(block, id, visa::Port::kSrc0, inst.src0_rows);
      CopyIfWithheld(block, id, visa::Port::kSrc1, inst.src1_rows);
    }
  }

  // The payload that ends the thread must be in the last GRFs, so it cannot stay in a register that never moves.
  void CopyIfWithheld(BlockId block, InstId id, visa::Port port, int rows) {
    Instruction& inst = kernel_.instructions[id];
    Operand& payload = inst[port];
    if (rows == 0 || (payload.is_variable() && !kernel_.variables[payload.variable()].placed())) return;
    const int first =
        (payload.offset + (payload.is_variable() ? kernel_.variables[payload.variable()].location : 0)) / row_bytes_;
    if (first >= kernel_.grf_count - kernel_.target->intel().eot_grfs || layout_.tracked.RunStarts(rows).Test(first))
      return;
    const VarId copy = kernel_.AddVariable(Concat("EOT_", kernel_.variables.size(), "_payload"), File::kGrf, Type::kUD,
                                           rows * row_bytes_, row_bytes_ / 2);
    for (int row = 0; row < rows; ++row) {
      const Operand to = Operand::Variable(copy, File::kGrf, row * row_bytes_, Type::kUD);
      edits_.Insert(
          block, id,
          Serving(inst, visa::Role::kMove,
                  MakeNoMask(Opcode::kMov, row_bytes_ / 4, to, payload.Plus(row * row_bytes_).As(Type::kUD))));
    }
    payload = Operand::Variable(copy, File::kGrf, 0, payload.type).AsPayload();
  }

  const visa::FlowGraph& graph_;
  const AllocOptions& options_;
  Kernel& kernel_;
  Abi abi_;
  int row_bytes_;
  Layout layout_;
  visa::Edits edits_;
  IdVector<visa::RoutineId, VarId> return_addresses_;
};

}  // namespace

bool Layout::ReserveHeader() {
  const int reg = (grfs.pool & ~pre_assigned).Last();
  if (reg < 0) return false;
  grfs.pool.Reset(reg);
  scratch.header = reg;
  return true;
}

absl::StatusOr<Layout> Prepare(const visa::FlowGraph& graph, const AllocOptions& options, Kernel& kernel) {
  return Preparer(graph, options, kernel).Run();
}

}  // namespace spillway::regalloc
