#include "regalloc/driver/prepare.h"

#include <algorithm>

#include "regalloc/driver/settings.h"
#include "regalloc/driver/survey.h"
#include "visa/ir/abi.h"
#include "visa/ir/edits.h"
#include "visa/ir/footprint.h"
#include "visa/ir/port_set.h"
#include "visa/ir/validate.h"
#include "visa/support/limits.h"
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
  Preparer(const visa::FlowGraph& graph, const Options& options, Kernel& kernel)
      : graph_(graph), options_(options), kernel_(kernel), abi_(kernel), row_bytes_(kernel.grf_bytes()) {}

  absl::StatusOr<Layout> Run() {
    layout_.is_function = kernel_.IsFunction();
    layout_.has_stack_calls = kernel_.HasStackCalls();
    SPILLWAY_RETURN_IF_ERROR(CheckSettings(kernel_));
    SPILLWAY_RETURN_IF_ERROR(CheckOptions());
    SPILLWAY_ASSIGN_OR_RETURN(survey_, SurveyKernel(kernel_));
    layout_.writes_r0_copy = survey_.writes_r0_copy;
    layout_.writes_surface = survey_.writes_surface;
    layout_.has_indirect_operands = survey_.has_indirect_operands;
    layout_.pre_assigned = survey_.pre_assigned;
    for (const InstId id : kernel_.instructions.ids()) kernel_.instructions[id].origin = id;
    SPILLWAY_RETURN_IF_ERROR(SetRegistersAside());
    SPILLWAY_RETURN_IF_ERROR(CheckWithheld());
    SPILLWAY_RETURN_IF_ERROR(PlanScratch());
    ReserveForGuards();
    if (layout_.has_stack()) PlaceOutputsOfStackUnit();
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
    return absl::OkStatus();
  }

  absl::Status CheckWithheld() const {
    for (const PlacedOperand& operand : survey_.long_operands) {
      const RegisterSet tracked = operand.rows & layout_.tracked;
      if (tracked.None() || tracked == RegisterSet::Range(tracked.First(), tracked.Last() + 1)) continue;
      return BadInput(Where(kernel_, kernel_.instructions[operand.inst]), ": r", (~tracked).First(tracked.First()),
                      " is reserved or pinned, but lies in the middle of an operand whose other GRFs are not");
    }
    for (const spillway::Variable variable : options_.force_spill)
      SPILLWAY_RETURN_IF_ERROR(CheckMaySpill(kernel_, layout_, VarId(variable.id)));
    return absl::OkStatus();
  }

  absl::Status SetRegistersAside() {
    const int grfs = kernel_.grf_count;
    layout_.tracked =
        RegisterSet::Range(kernel_.options.withholds_r1 ? 2 : 1, layout_.has_stack() ? abi_.first_reserved : grfs);
    if (kernel_.FindBuiltin(Builtin::kSp) || kernel_.FindBuiltin(Builtin::kFp))
      layout_.tracked.Reset(abi_.frame_register);
    if (layout_.has_stack()) layout_.tracked.Reset(abi_.header);
    if (const int null_grf = kernel_.target->intel().null_grf; null_grf != 0) layout_.tracked.Reset(null_grf);
    RegisterSet reserved;
    std::vector<int> numbers = options_.reserved_grfs;
    GrfsReservedByOptions(kernel_).ForEach([&](int reg) { numbers.push_back(reg); });
    for (const int reg : numbers) {
      const bool in_area = reg >= abi_.first_argument && reg < abi_.first_argument + abi_.argument_rows;
      if (reg < 0 || reg >= grfs ||
          (layout_.has_stack() && (in_area || reg == abi_.first_callee_save - 1 || reg >= abi_.first_reserved))) {
        return BadInput(kernel_.path, ": r", reg,
                        " cannot be reserved: it does not exist, or the stack-call ABI uses it");
      }
      layout_.tracked.Reset(reg);
      reserved.Set(reg);
    }
    // A function has to restore these too.
    layout_.pinned |= reserved & survey_.written;
    SPILLWAY_RETURN_IF_ERROR(WithholdPinned());
    layout_.pool = layout_.tracked & RegisterSet::Range(0, options_.budget == 0 ? grfs : options_.budget);
    // Nothing is placed in a reserved GRF, or in r1 under preemption, but what the input has there must survive calls.
    if (kernel_.options.withholds_r1) reserved.Set(1);
    if (layout_.has_stack_calls) layout_.tracked |= reserved & abi_.CallerSave() & layout_.pre_assigned;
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

  // Without preemption r0 itself is kept, and stands for its copy as long as neither is written.
  absl::Status PlaceR0Copy() {
    const bool writes_r0 = survey_.written.Test(0);
    if (layout_.has_stack() && (survey_.writes_r0_copy || (writes_r0 && (layout_.is_function || abi_.r0_copy == 0)))) {
      return BadInput(kernel_.path, ": the code may write r0 or its copy, which the stack-call ABI needs unchanged");
    }
    const bool apart = kernel_.options.preemption || writes_r0 || survey_.writes_r0_copy;
    layout_.r0_copy = layout_.has_stack() ? abi_.r0_copy : apart ? (layout_.pool & ~layout_.pre_assigned).Last() : 0;
    // A message may not read r0 under preemption.
    layout_.thread_header = !survey_.writes_r0_copy                   ? layout_.r0_copy
                            : writes_r0 || kernel_.options.preemption ? -1
                                                                      : 0;
    if (layout_.r0_copy < 0) return DoesNotFit(kernel_.path, ": no GRF is left for the copy of r0");
    layout_.tracked.Reset(layout_.r0_copy);
    layout_.pool.Reset(layout_.r0_copy);
    kernel_.variables[kernel_.RequireBuiltin(Builtin::kR0Copy)].location = layout_.r0_copy * row_bytes_;
    return absl::OkStatus();
  }

  absl::Status PlanScratch() {
    const int limit = kernel_.target->intel().max_scratch_bytes;
    if (options_.spill_offset_bytes < 0 || options_.spill_offset_bytes > visa::kMaxScratchBytes)
      return BadInput("a spill offset is from 0 to 64 MB, and scratch has ", limit, " bytes");
    kernel_.private_bytes = RoundUp(std::max(kernel_.private_bytes, options_.spill_offset_bytes),
                                    layout_.has_stack() ? Abi::kFrameAlignment : row_bytes_);
    g4::ScratchAccess& scratch = layout_.scratch;
    const std::optional<visa::Message> message = MessageOf(options_);
    scratch = {kernel_.target.get(),    message,      layout_.has_stack(),
               {kernel_.private_bytes}, std::nullopt, options_.spill_sizes};
    scratch.needs_lsc = kernel_.needs_lsc_spills();
    if (layout_.has_stack()) {
      // A function's frame starts with its descriptor.
      scratch.base = {layout_.is_function ? row_bytes_ : 0};
      scratch.header = abi_.header;
    }
    const absl::Status status = scratch.Check();
    return status.ok() ? status : BadInput(kernel_.path, ": ", status.message());
  }

  bool ComputesSurface(const Instruction& inst) const {
    const Operand& from = inst.src(0);
    return inst.opcode == Opcode::kAnd && inst.exec_size == 1 && inst.no_mask && !inst.flag().present() &&
           !inst.saturate && !inst.touches_accumulator() && !from.absolute && inst.dst().type == Type::kUD &&
           from.is_variable() && !from.indirect && !from.negate && from.type == Type::kUD &&
           kernel_.variables[from.variable()].builtin == Builtin::kR0Copy && from.offset == Abi::kScratchPointerByte &&
           inst.src(1) == Operand::Immediate(Abi::kSurfaceMask, Type::kUD);
  }

  template <typename Predicate>
  bool EveryUseIs(VarId id, Predicate accept) const {
    const auto names_it = [id](const Operand& operand) {
      return (operand.is_variable() || operand.kind == visa::OperandKind::kAddressOf) && operand.variable() == id;
    };
    return std::all_of(kernel_.instructions.begin(), kernel_.instructions.end(), [&](const Instruction& inst) {
      return std::ranges::none_of(inst.operands, names_it) || accept(inst);
    });
  }

  // IGC's input has two kinds of output that are not values. One is the scratch surface, which is part of the spill
  // header. The other only reserves space for code that is added later, so a call may overwrite it.
  void PlaceOutputsOfStackUnit() {
    std::vector<VarId> reserved;
    const auto computes_surface = [this](const Instruction& inst) { return ComputesSurface(inst); };
    for (const VarId id : kernel_.variables.ids()) {
      visa::Variable& variable = kernel_.variables[id];
      if (!variable.output || variable.placed() || variable.file != File::kGrf || variable.alias.valid()) continue;
      if (!variable.input && variable.size_bytes == 4 && variable.align_words <= 2 &&
          kernel_.target->Has(visa::Message::kLsc) && !abi_.version3 && EveryUseIs(id, computes_surface)) {
        variable.location = abi_.header * row_bytes_ + Abi::kSurfaceByte;
      } else if (IsReservedSpace(kernel_, id)) {
        reserved.push_back(id);
      }
    }
    std::stable_partition(reserved.begin(), reserved.end(), [this](VarId id) { return HoldsGuardFlag(kernel_, id); });
    PlaceReservedSpace(reserved);
  }

  // Under a budget that ends in the argument area, the last spare GRF may lie in the middle of the pool, and split it.
  int SpareAtEdge() const {
    const RegisterSet spare = layout_.SpareCallerSave({}, abi_, /*during_calls=*/true);
    if (spare.None() || spare.Last() >= abi_.first_argument) return spare.Last();
    const bool first_is_nearer = spare.First() - layout_.pool.First() < layout_.pool.Last() - spare.Last();
    return first_is_nearer ? spare.First() : spare.Last();
  }

  // As much as fits shares one spare GRF with the linkage. The rest takes spare GRFs of its own, while there are any.
  void PlaceReservedSpace(std::span<const VarId> reserved) {
    int used_bytes = 0;
    for (const VarId id : reserved) {
      visa::Variable& variable = kernel_.variables[id];
      const int alignment = std::max(4, 2 * variable.align_words);
      const int at = RoundUp(used_bytes, alignment);
      if (alignment > row_bytes_ || variable.size_bytes > row_bytes_) continue;
      const bool shares = at + variable.size_bytes <= row_bytes_ - abi_.linkage_bytes();
      const int row = shares && used_bytes != 0 ? layout_.reserved_space_grf : SpareAtEdge();
      if (row < 0) continue;
      layout_.tracked.Reset(row);
      layout_.pool.Reset(row);
      variable.location = row * row_bytes_ + (shares ? at : 0);
      if (!shares) continue;
      layout_.reserved_space_grf = row;
      used_bytes = at + variable.size_bytes;
    }
  }

  // The fused-EU workaround borrows a flag, and needs somewhere to keep it.
  void ReserveForGuards() {
    const auto is_tagged = [](const visa::Block& block) { return block.Has(visa::BlockTag::kNoMaskWa); };
    if (!kernel_.target->intel().fused_eus || std::none_of(kernel_.blocks.begin(), kernel_.blocks.end(), is_tagged))
      return;
    for (const VarId id : kernel_.variables.ids()) {
      if (HoldsGuardFlag(kernel_, id)) return;
    }
    visa::Variable& added =
        kernel_.variables[kernel_.AddVariable(Concat(visa::kGuardFlagPrefix, "_guard"), File::kGrf, Type::kUD, 8, 2)];
    added.input = added.output = added.no_spill = added.reserved_space = added.for_guard_flag = true;
  }

  VarId ReturnAddressOf(visa::RoutineId routine) {
    return_addresses_.Resize(graph_.routines().size());
    VarId& variable = return_addresses_[routine];
    if (!variable.valid())
      variable = kernel_.AddVariable(Concat("RET_", routine.index(), "_loc"), File::kGrf, Type::kUD,
                                     abi_.return_address_bytes(), abi_.return_address_alignment() / 2);
    return variable;
  }

  void CompleteTerminator(BlockId block) {
    if (kernel_.TerminatorOf(block) == nullptr) return;
    const InstId id = kernel_.blocks[block].instructions.last.previous();
    Instruction& inst = kernel_.instructions[id];
    const Operand linkage =
        Operand::Register(File::kGrf, abi_.frame_register * row_bytes_ + abi_.return_address_byte(), Type::kUD);
    if (inst.opcode == Opcode::kCall) {
      inst.dst() = Operand::Variable(ReturnAddressOf(graph_[block].callee), File::kGrf, 0, Type::kUD).AsDst();
    } else if (inst.opcode == Opcode::kReturn) {
      inst.dst() = Operand::Null().AsDst();
      inst.src(0) =
          Operand::Variable(ReturnAddressOf(graph_[block].routine), File::kGrf, 0, Type::kUD).AsSource({0, 2, 1});
    } else if (inst.opcode == Opcode::kStackReturn) {
      inst.src(0) = linkage.AsSource({2, 2, 1});
    } else if (inst.opcode == Opcode::kStackCall) {
      inst.dst() = linkage.AsDst();
      if (!inst.src(0).is_storage()) return;
      const Type bits = abi_.target_bytes() == 8 ? Type::kUQ : Type::kUD;
      edits_.Insert(
          block, id,
          Serving(inst, visa::Role::kFrame, MakeNoMask(Opcode::kMov, 1, linkage.As(bits), inst.src(0).As(bits))));
      inst.src(0) = linkage.As(IsSigned(inst.src(0).type) ? inst.src(0).type : bits);
    } else if (inst.end_of_thread && kernel_.target->intel().eot_grfs != 0) {
      CopyIfWithheld(block, id, visa::Port::kSrc0, inst.src0_rows);
      CopyIfWithheld(block, id, visa::Port::kSrc1, inst.src1_rows);
    }
  }

  // The payload that ends the thread must be in the last GRFs. So it cannot stay in a register that never moves, and
  // under a budget it must not draw the rows of longer operands there.
  bool NeedsCopyToEnd(const Operand& payload, int rows) const {
    const int base = payload.is_variable() ? kernel_.variables[payload.variable()].location : 0;
    if (base == visa::Variable::kUnplaced) return options_.budget != 0 && survey_.overrun.contains(payload.variable());
    const int first = (base + payload.offset) / row_bytes_;
    const RegisterSet movable = layout_.tracked & ~survey_.outputs;
    return first < kernel_.grf_count - kernel_.target->intel().eot_grfs &&
           (options_.budget != 0 || !movable.RunStarts(rows).Test(first));
  }

  void CopyIfWithheld(BlockId block, InstId id, visa::Port port, int rows) {
    Instruction& inst = kernel_.instructions[id];
    Operand& payload = inst[port];
    if (rows == 0 || !NeedsCopyToEnd(payload, rows)) return;
    // The copy lies as the payload did in a variable that is aligned to several GRFs.
    const int alignment =
        std::max(row_bytes_, payload.is_variable() ? 2 * kernel_.variables[payload.variable()].align_words : 0);
    const int skipped = payload.offset % alignment;
    const VarId copy = kernel_.AddVariable(Concat("EOT_", kernel_.variables.size(), "_payload"), File::kGrf, Type::kUD,
                                           skipped + rows * row_bytes_, alignment / 2);
    for (int row = 0; row < rows; ++row) {
      const Operand to = Operand::Variable(copy, File::kGrf, skipped + row * row_bytes_, Type::kUD);
      edits_.Insert(
          block, id,
          Serving(inst, visa::Role::kMove,
                  MakeNoMask(Opcode::kMov, row_bytes_ / 4, to, payload.Plus(row * row_bytes_).As(Type::kUD))));
    }
    payload = Operand::Variable(copy, File::kGrf, skipped, payload.type).AsPayload();
  }

  const visa::FlowGraph& graph_;
  const Options& options_;
  Kernel& kernel_;
  Abi abi_;
  int row_bytes_;
  Survey survey_;
  Layout layout_;
  visa::Edits edits_;
  IdVector<visa::RoutineId, VarId> return_addresses_;
};

}  // namespace

RegisterSet Layout::SpareCallerSave(const RegisterSet& taken, const Abi& abi, bool during_calls) const {
  const RegisterSet area =
      RegisterSet::Range(abi.first_argument, abi.first_argument + (during_calls ? abi.argument_rows : abi.result_rows));
  return pool & abi.CallerSave() & ~area & ~pre_assigned & ~taken;
}

void Layout::SetHeader(int grf) {
  tracked.Reset(grf);
  pool.Reset(grf);
  scratch.header = grf;
}

absl::Status CheckMaySpill(const visa::Kernel& kernel, const Layout& layout, VarId id) {
  if (!kernel.variables.ids().contains(id)) return BadInput(kernel.path, ": a variable to spill is not this kernel's");
  const visa::Variable& root = kernel.variables[kernel.RootOf(id)];
  const auto refuse = [&](std::string_view cause) {
    return BadInput(kernel.path, ": '", kernel.NameOf(id), "' is ", cause, ", so it cannot be forced to spill");
  };
  if (root.no_spill) return refuse("NoSpill");
  const bool withheld =
      root.file == File::kGrf && root.placed() && !layout.tracked.Contains(root.location / kernel.grf_bytes());
  if (withheld || !IsAllocated(root.file) || kernel.target->StorageOf(root.file).route == visa::Storage::Route::kNever)
    return refuse("in a register that is never spilled");
  return absl::OkStatus();
}

absl::StatusOr<Layout> Prepare(const visa::FlowGraph& graph, const Options& options, Kernel& kernel) {
  return Preparer(graph, options, kernel).Run();
}

}  // namespace spillway::regalloc
