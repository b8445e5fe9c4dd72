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

  bool Find() {
    bool found = false;
    for (const Instruction& inst : kernel_.instructions) {
      found |= HasOddOperand(inst);
      for (const Port port : visa::kPorts) found |= IsMisplaced(inst, port);
    }
    if (found || (has_stack_ && (writes_copy_ || writes_r0_))) return true;
    return std::any_of(kernel_.variables.begin(), kernel_.variables.end(),
                       [this](const visa::Variable& variable) { return IsLostOutput(variable); });
  }

  // After Find.
  bool spoils_header() const { return !abi_.version3 && writes_copy_ && (writes_r0_ || kernel_.options.preemption); }

 private:
  bool HasOddOperand(const Instruction& inst) const {
    if (IsGeneralSend(inst.opcode)) return !abi_.version3;
    const Operand& first = inst.src(0);
    if (inst.opcode == visa::Opcode::kStackCall)
      return first.is_storage() &&
             (SizeOf(first.type) != abi_.target_bytes() || first.negate || first.absolute || !IsAllocated(first.file));
    if (IsWideProduct(inst.opcode))
      return SizeOf(inst.dst().type) != 4 || inst.dst().region != visa::Region::Strided(1);
    return IsReturn(inst.opcode) && first.present();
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

  bool IsMisplaced(const Instruction& inst, Port port) {
    const Operand& operand = inst[port];
    const bool address = operand.kind == visa::OperandKind::kAddressOf;
    if (operand.indirect && points_to_.IsAbsolute(operand)) return true;
    if (!address && !operand.is_direct(File::kGrf)) return false;
    const bool physical = operand.kind == visa::OperandKind::kRegister;
    const visa::Variable variable = physical ? visa::Variable{.location = 0} : kernel_.variables[operand.variable()];
    const visa::Footprint bytes = address ? visa::Footprint{.end = variable.size_bytes} : FootprintOf(inst, port, row_);
    const bool writes = !bytes.empty() && (address || Writes(inst, port));
    const bool overruns = !physical && bytes.end > variable.size_bytes;
    if (variable.builtin == visa::Builtin::kR0Copy) {
      writes_copy_ |= writes;
      return overruns;
    }
    if (!variable.placed() || bytes.empty()) return false;
    const int begin = variable.location + bytes.begin;
    const int end = variable.location + bytes.end;
    writes_r0_ |= writes && begin < row_;
    const bool in_area = end > abi_.first_argument * row_ && begin < (abi_.first_argument + abi_.argument_rows) * row_;
    if (has_stack_ && in_area && (physical || (address && variable.builtin != visa::Builtin::kNone))) return true;
    const RegisterSet middle = RegisterSet::Range(begin / row_ + 1, CeilDiv(end, row_) - 1);
    return (writes && overruns) || IsInAbiGrfs(begin, end) || (middle & withheld_).Any();
  }

  const visa::Kernel& kernel_;
  RegisterSet withheld_;
  visa::Abi abi_;
  int row_;
  bool has_stack_;
  visa::PointsTo points_to_{kernel_};
  bool writes_r0_ = false;
  bool writes_copy_ = false;
};

}  // namespace

bool HasUnsupportedForm(const visa::Kernel& kernel, const RegisterSet& withheld) {
  return FormFinder(kernel, withheld).Find();
}

bool SpoilsThreadHeader(const visa::Kernel& kernel) {
  FormFinder finder(kernel, {});
  finder.Find();
  return finder.spoils_header();
}

}  // namespace spillway::stress
