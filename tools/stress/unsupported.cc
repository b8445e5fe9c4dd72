#include "tools/stress/unsupported.h"

#include <algorithm>

#include "visa/analysis/points_to.h"
#include "visa/ir/abi.h"
#include "visa/ir/footprint.h"
#include "visa/support/units.h"

namespace spillway::stress {
namespace {

using visa::File;
using visa::Instruction;
using visa::Operand;
using visa::Port;

class FormFinder {
 public:
  FormFinder(const visa::Kernel& kernel, const RegisterSet& withheld)
      : kernel_(kernel),
        withheld_(withheld),
        abi_(kernel),
        row_(kernel.grf_bytes()),
        has_stack_(kernel.IsFunction() || kernel.HasStackCalls()) {}

  bool Has(Form form) && {
    for (const Instruction& inst : kernel_.instructions) {
      NoteShape(inst);
      for (const Port port : visa::kPorts) NoteOperand(inst, port);
    }
    for (const visa::Variable& variable : kernel_.variables) Note(Form::kLostOutput, IsLostOutput(variable));
    Note(Form::kWritesR0, has_stack_ && (writes_copy_ || writes_r0_));
    Note(Form::kSpoiltHeader, !abi_.version3 && writes_copy_ && (writes_r0_ || kernel_.options.preemption));
    return (found_ >> static_cast<int>(form) & 1) != 0;
  }

 private:
  void Note(Form form, bool is_present) { found_ |= uint64_t{is_present} << static_cast<int>(form); }

  void NoteShape(const Instruction& inst) {
    const Operand& first = inst.src(0);
    Note(Form::kSendg, IsGeneralSend(inst.opcode) && !abi_.version3);
    Note(Form::kCallTarget,
         inst.opcode == visa::Opcode::kStackCall && first.is_storage() &&
             (SizeOf(first.type) != abi_.target_bytes() || first.negate || first.absolute || !IsAllocated(first.file)));
    Note(Form::kWideProduct,
         IsWideProduct(inst.opcode) && (SizeOf(inst.dst().type) != 4 || inst.dst().region != visa::Region::Strided(1)));
    Note(Form::kReturnOperand, IsReturn(inst.opcode) && first.present());
    Note(Form::kSpoiltSurface, abi_.version3 && WritesScratchSurfaceInS0(inst));
  }

  bool IsInAbiGrfs(int begin, int end) const {
    const bool in_header = end > abi_.header * row_ && begin < (abi_.header + 1) * row_;
    return has_stack_ && (in_header || (end > abi_.first_reserved * row_ &&
                                        begin < abi_.frame_register * row_ + abi_.linkage_bytes()));
  }

  bool IsLostOutput(const visa::Variable& variable) const {
    if (!variable.output || !variable.placed() || variable.file != File::kGrf) return false;
    const int end = variable.location + variable.size_bytes;
    return IsInAbiGrfs(variable.location, end) || (kernel_.IsFunction() && end > abi_.first_callee_save * row_);
  }

  void NoteOperand(const Instruction& inst, Port port) {
    const Operand& operand = inst[port];
    const bool address = operand.kind == visa::OperandKind::kAddressOf;
    Note(Form::kAbsoluteAddress, operand.indirect && points_to_.IsAbsolute(operand));
    if (!address && !operand.is_direct(File::kGrf)) return;
    const bool physical = operand.kind == visa::OperandKind::kRegister;
    const visa::Variable variable = physical ? visa::Variable{.location = 0} : kernel_.variables[operand.variable()];
    const visa::Footprint bytes = address ? visa::Footprint{.end = variable.size_bytes} : FootprintOf(inst, port, row_);
    const bool writes = !bytes.empty() && (address || Writes(inst, port));
    const bool overruns = !physical && bytes.end > variable.size_bytes;
    if (variable.builtin == visa::Builtin::kR0Copy) {
      writes_copy_ |= writes;
      return Note(Form::kPastR0Copy, overruns);
    }
    if (!variable.placed() || bytes.empty()) return;
    const int begin = variable.location + bytes.begin;
    const int end = variable.location + bytes.end;
    writes_r0_ |= writes && begin < row_;
    const bool in_area = end > abi_.first_argument * row_ && begin < (abi_.first_argument + abi_.argument_rows) * row_;
    Note(Form::kAreaByRegister, has_stack_ && in_area && physical);
    Note(Form::kAreaByAddress, has_stack_ && in_area && address && variable.builtin != visa::Builtin::kNone);
    const RegisterSet middle = RegisterSet::Range(begin / row_ + 1, CeilDiv(end, row_) - 1);
    Note(Form::kLongResponse, writes && overruns);
    Note(Form::kInAbiGrfs, IsInAbiGrfs(begin, end));
    Note(Form::kWithheldMiddle, (middle & withheld_).Any());
  }

  const visa::Kernel& kernel_;
  RegisterSet withheld_;
  visa::Abi abi_;
  int row_;
  bool has_stack_;
  visa::PointsTo points_to_{kernel_};
  uint64_t found_ = 0;  // a bit for each Form
  bool writes_r0_ = false;
  bool writes_copy_ = false;
};

}  // namespace

bool HasForm(const visa::Kernel& kernel, const RegisterSet& withheld, Form form) {
  return FormFinder(kernel, withheld).Has(form);
}

}  // namespace spillway::stress
