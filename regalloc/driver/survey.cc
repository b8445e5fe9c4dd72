#include "regalloc/driver/survey.h"

#include <algorithm>
#include <string>
#include <utility>

#include "visa/ir/abi.h"
#include "visa/ir/footprint.h"
#include "visa/ir/port_set.h"
#include "visa/ir/validate.h"
#include "visa/legalize/legalize.h"
#include "visa/legalize/needs.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

using visa::Abi;
using visa::Builtin;
using visa::File;
using visa::InstId;
using visa::Instruction;
using visa::Kernel;
using visa::Operand;
using visa::Port;
using visa::VarId;

// The cause of a refusal, or an empty string.
std::string_view FaultOfShape(const Instruction& inst, const Abi& abi) {
  if (IsGeneralSend(inst.opcode) && !abi.version3) return "sendg needs the finalizer option -enableEfficient64b";
  if (inst.inserted() || IsScratchIntrinsic(inst.opcode) || (IsBranch(inst.opcode) && inst.dst().present()))
    return "this is code that an allocator adds, so the kernel is allocated already";
  const Operand& first = inst.src(0);
  if (IsReturn(inst.opcode) && first.is_storage())
    return "a return takes no operand before allocation, which adds the return address";
  if (inst.opcode == visa::Opcode::kStackCall && first.is_storage() &&
      (SizeOf(first.type) != abi.target_bytes() || first.negate || first.absolute || !IsAllocated(first.file)))
    return abi.version3 ? "version 3 of the stack-call ABI has 64 bits for the target of a call, so it must be a qword "
                          "variable with no modifier"
                        : "the stack-call ABI has 32 bits for the target of a call, so it must be a dword variable "
                          "with no modifier";
  if (IsWideProduct(inst.opcode) && inst.dst().is_storage() &&
      (SizeOf(inst.dst().type) != 4 || (inst.exec_size > 1 && inst.dst().region != visa::Region::Strided(1))))
    return "madw and mullh write dwords with a stride of 1";
  return {};
}

class Surveyor {
 public:
  explicit Surveyor(const Kernel& kernel)
      : kernel_(kernel),
        abi_(kernel),
        row_bytes_(kernel.grf_bytes()),
        has_calls_(kernel.HasStackCalls()),
        has_stack_(has_calls_ || kernel.IsFunction()) {}

  absl::StatusOr<Survey> Run() {
    SPILLWAY_RETURN_IF_ERROR(NoteVariables());
    declared_ = survey_.pre_assigned;
    for (const InstId id : kernel_.instructions.ids()) {
      const Instruction& inst = kernel_.instructions[id];
      if (const std::string_view fault = FaultOfShape(inst, abi_); !fault.empty())
        return BadInput(Where(kernel_, inst), ": ", fault);
      // Nearly all operands are GRF variables with no place yet, which tell nothing.
      const auto is_of_note = [&](const Operand& each) {
        if (!each.is_variable()) return each.is_storage() || each.kind == visa::OperandKind::kAddressOf;
        return each.indirect || is_of_note_[each.variable()] != 0 || !IsArithmetic(inst.opcode);
      };
      SPILLWAY_RETURN_IF_ERROR(CheckBank(inst, Port::kFlag));
      for (const Port port : PortsWhere(inst, is_of_note)) {
        SPILLWAY_RETURN_IF_ERROR(CheckBank(inst, port));
        SPILLWAY_RETURN_IF_ERROR(NoteOperand(id, port));
      }
    }
    if (addresses_placed_) SPILLWAY_RETURN_IF_ERROR(NoteIndirectOperands());
    return std::move(survey_);
  }

 private:
  absl::Status CheckBank(const Instruction& inst, Port port) const {
    return NeedOf(inst, port) == visa::Need::kNothing ? absl::OkStatus() : RefuseBank(kernel_, inst, port);
  }

  RegisterSet RowsOf(int begin, int end) const {
    return RegisterSet::Range(begin / row_bytes_, CeilDiv(end, row_bytes_));
  }

  // Whether the bytes are in the copy of r0, the spill header or the linkage.
  bool BelongsToAbi(int begin, int end) const {
    if (!has_stack_) return false;
    const int first = (abi_.r0_copy == 0 && !abi_.version3 ? abi_.header : abi_.first_reserved) * row_bytes_;
    return ((end > first && begin < abi_.frame_register * row_bytes_ + abi_.linkage_bytes()) ||
            RowsOf(begin, end).Test(abi_.header));
  }

  absl::Status NoteVariables() {
    const bool is_function = kernel_.IsFunction();
    is_of_note_.Resize(kernel_.variables.size());
    for (const VarId id : kernel_.variables.ids()) {
      const visa::Variable& variable = kernel_.variables[id];
      is_of_note_[id] = variable.placed() || variable.builtin == Builtin::kR0Copy || variable.file != File::kGrf;
      if (!IsAllocated(variable.file) || variable.alias.valid()) continue;
      const bool is_area = variable.builtin == Builtin::kArg || variable.builtin == Builtin::kRetval;
      if (variable.file != File::kGrf || !variable.placed() || is_area) continue;
      placed_.push_back(id);
      const int end = variable.location + variable.size_bytes;
      survey_.pre_assigned |= RowsOf(variable.location, end);
      if (variable.output) survey_.outputs |= RowsOf(variable.location, end);
      const bool restored = is_function && (RowsOf(variable.location, end) & abi_.CalleeSave()).Any();
      if (variable.output && (restored || BelongsToAbi(variable.location, end))) {
        return BadInput(kernel_.path, ": '", kernel_.NameOf(id),
                        "' is an output in a register that the stack-call ABI keeps or restores");
      }
    }
    return absl::OkStatus();
  }

  absl::Status NoteOperand(InstId id, Port port) {
    const Instruction& inst = kernel_.instructions[id];
    const Operand& operand = inst[port];
    survey_.writes_surface |= port == Port::kDst && WritesScratchSurfaceInS0(inst);
    if (!IsAllocated(operand.file)) return absl::OkStatus();
    survey_.has_indirect_operands |= operand.indirect;
    if (operand.file != File::kGrf || OnlyNames(inst.opcode)) return absl::OkStatus();
    const visa::Footprint footprint = FootprintOf(inst, port, row_bytes_);
    const bool writes = Writes(inst, port) && !footprint.empty();
    if (operand.kind == visa::OperandKind::kRegister) {
      SPILLWAY_RETURN_IF_ERROR(CheckArea(inst, RowsOf(footprint.begin, footprint.end), writes));
      return NoteBytes(id, footprint.begin, footprint.end, writes, /*is_variable=*/false);
    }

    const visa::Variable& variable = kernel_.variables[operand.variable()];
    const bool whole = !operand.is_variable();
    addresses_placed_ |= whole && is_of_note_[operand.variable()] != 0;
    const bool overruns = footprint.end > RoundUp(variable.size_bytes, row_bytes_);
    if (overruns && !inst.end_of_thread) survey_.overrun.insert(operand.variable());
    if (variable.builtin == Builtin::kR0Copy) {
      survey_.writes_r0_copy |= writes;
      if (overruns) return BadInput(Where(kernel_, inst), ": the message runs past the copy of r0, which is one GRF");
    }
    if (!variable.placed()) return absl::OkStatus();
    if (whole) return NoteBytes(id, variable.location, variable.location + variable.size_bytes, false);
    if (writes && footprint.end > variable.size_bytes)
      SPILLWAY_RETURN_IF_ERROR(CheckResponse(inst, operand.variable(), footprint.end));
    return NoteBytes(id, variable.location + footprint.begin, variable.location + footprint.end, writes);
  }

  // The sizes of arguments and results are derived from the operands that name %arg and %retval.
  absl::Status CheckArea(const Instruction& inst, const RegisterSet& rows, bool writes) const {
    const RegisterSet area = RegisterSet::Range(abi_.first_argument, abi_.first_argument + abi_.argument_rows);
    if (!has_stack_ || (!writes && !has_calls_) || (rows & area & ~declared_).None()) return absl::OkStatus();
    return BadInput(Where(kernel_, inst), ": arguments and results must be named as %arg and %retval, not by register");
  }

  // What the pre-assigned variables undergo through their addresses.
  absl::Status NoteIndirectOperands() {
    const visa::PointsTo points_to(kernel_);
    for (const Instruction& inst : kernel_.instructions) {
      for (const Port port : PortsWhere(inst, [](const Operand& each) { return each.indirect; })) {
        for (const VarId id : points_to.TargetsOf(inst[port])) {
          const visa::Variable& target = kernel_.variables[id];
          const bool writes = port == Port::kDst;
          if (has_stack_ && (target.builtin == Builtin::kRetval || (writes && target.builtin == Builtin::kArg))) {
            return BadInput(Where(kernel_, inst), ": an indirect operand may reach '", kernel_.NameOf(id),
                            "', so the size of the arguments or results is unknown");
          }
          survey_.writes_r0_copy |= writes && target.builtin == Builtin::kR0Copy;
          if (writes && target.placed())
            survey_.written |= RowsOf(target.location, target.location + target.size_bytes);
        }
      }
    }
    return absl::OkStatus();
  }

  // A response may fill the rest of its variable's last GRF, if nothing else is there.
  absl::Status CheckResponse(const Instruction& inst, VarId id, int bytes) const {
    const visa::Variable& variable = kernel_.variables[id];
    const int own_end = variable.location + variable.size_bytes;
    const int end = variable.location + bytes;
    const auto is_hit = [&](VarId other) {
      const visa::Variable& neighbour = kernel_.variables[other];
      return neighbour.location >= own_end && neighbour.location < end && neighbour.size_bytes != 0;
    };
    if (end <= RoundUp(own_end, row_bytes_) && std::ranges::none_of(placed_, is_hit)) return absl::OkStatus();
    return BadInput(Where(kernel_, inst), ": the response runs past '", kernel_.NameOf(id),
                    "', which is pre-assigned, and would overwrite what lies after it");
  }

  absl::Status NoteBytes(InstId id, int begin, int end, bool writes, bool is_variable = true) {
    if (begin == end) return absl::OkStatus();
    if (BelongsToAbi(begin, end)) {
      return BadInput(Where(kernel_, kernel_.instructions[id]), ": an operand lies in r",
                      abi_.version3 ? Concat(abi_.header, " or r") : "", abi_.first_reserved, " to r",
                      abi_.frame_register, ", which the stack-call ABI keeps");
    }
    const int first = begin / row_bytes_;
    const int rows = std::min(RegisterSet::kSize, CeilDiv(end, row_bytes_)) - first;
    // With a stack, the argument area has rules of its own.
    const int area_end = abi_.first_argument + abi_.argument_rows;
    const bool in_area = has_stack_ && begin >= abi_.first_argument * row_bytes_ && end <= area_end * row_bytes_;
    if (!in_area || !is_variable) survey_.pre_assigned.SetRun(first, rows);
    if (writes) survey_.written.SetRun(first, rows);
    if (end - begin > 2 * row_bytes_) survey_.long_operands.push_back({id, RowsOf(begin, end)});
    return absl::OkStatus();
  }

  const Kernel& kernel_;
  Abi abi_;
  int row_bytes_;
  bool has_calls_;
  bool has_stack_;
  bool addresses_placed_ = false;
  RegisterSet declared_;
  IdVector<VarId, uint8_t> is_of_note_;
  std::vector<VarId> placed_;  // the GRF variables, without the argument area
  Survey survey_;
};

}  // namespace

absl::StatusOr<Survey> SurveyKernel(const Kernel& kernel) { return Surveyor(kernel).Run(); }

absl::Status CheckIndirectOperands(const Kernel& kernel, const visa::PointsTo& points_to) {
  for (const Instruction& inst : kernel.instructions) {
    for (const Port port : PortsWhere(inst, [](const Operand& each) { return each.indirect; })) {
      const std::span<const VarId> targets = points_to.TargetsOf(inst[port]);
      if (points_to.IsAbsolute(inst[port])) {
        return BadInput(Where(kernel, inst),
                        ": an indirect operand needs an address that comes from &VARIABLE, and this one does not");
      }
      const auto needs_row = [&](VarId id) { return !kernel.variables[id].placed(); };
      if (Count(targets) <= kernel.grf_count || std::ranges::count_if(targets, needs_row) <= kernel.grf_count) continue;
      return DoesNotFit(Where(kernel, inst), ": the indirect operand may reach ", targets.size(),
                        " variables, which all need registers here, and there are ", kernel.grf_count, " GRFs");
    }
  }
  return absl::OkStatus();
}

}  // namespace spillway::regalloc
