#include "visa/lower/branch_predicates.h"

#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

Operand AddDword(File file, Type type, Kernel& out) {
  const VarId id = out.AddVariable(Concat("lowered", out.variables.size()), file, type, 4, 2);
  return Operand::Variable(id, file, 0, Type::kUD);
}

void PredicateOn(const Operand& flag, Instruction& jump) {
  jump.flag() = flag.As(Type::kUW);
  jump.predicate = Predicate::kPerChannel;
  jump.predicate_group = 0;
}

// Every channel gets the one outcome.
void SpreadPredicate(Instruction& jump, Kernel& out) {
  const Operand spread = AddDword(File::kFlag, Type::kUW, out);
  const Instruction clear = MakeNoMask(Opcode::kMov, 1, spread, Operand::Immediate(0, Type::kUD));
  Instruction set = MakeNoMask(Opcode::kMov, 1, spread, Operand::Immediate(UINT32_MAX, Type::kUD));
  set.flag() = jump.flag();
  set.predicate = jump.predicate;
  set.predicate_group = jump.predicate_group;
  set.mask_offset = jump.mask_offset;
  out.instructions.Add(Serving(jump, Role::kSource, clear));
  out.instructions.Add(Serving(jump, Role::kSource, set));
  PredicateOn(spread, jump);
}

// The hardware leaves the channels above a narrow goto out of its decision. Here each follows one of those that take
// part, so the thread runs the same blocks.
void RepeatPredicate(Instruction& jump, Kernel& out) {
  const Operand bits = AddDword(File::kGrf, Type::kUD, out);
  const Operand repeated = AddDword(File::kFlag, Type::kUW, out);
  const auto add = [&](const Instruction& inst) { out.instructions.Add(Serving(jump, Role::kSource, inst)); };
  const uint64_t own = LowBits(jump.exec_size);
  add(MakeNoMask(Opcode::kAnd, 1, bits, jump.flag().AsSource(Region::Scalar()), Operand::Immediate(own, Type::kUW)));
  add(MakeNoMask(Opcode::kMul, 1, bits, bits, Operand::Immediate(UINT32_MAX / own, Type::kUD)));
  add(MakeNoMask(Opcode::kMov, 1, repeated, bits));
  PredicateOn(repeated, jump);
}

}  // namespace

void WidenBranch(Instruction& jump, Kernel& out) {
  const bool uniform = jump.opcode == Opcode::kJmpi;
  const bool narrow = !uniform && out.attributes.cm && jump.mask_offset == 0 && jump.exec_size < out.simd_size;
  if (!uniform && !narrow) return;
  if (narrow && out.inexact_lowering.empty()) out.inexact_lowering = Concat("'goto' on line ", jump.line);
  if (narrow && jump.predicate == Predicate::kPerChannel) {
    RepeatPredicate(jump, out);
  } else if (jump.predicated() &&
             (out.attributes.cm || out.variables[jump.flag().variable()].flag_bits < out.simd_size)) {
    // Other compilers write a uniform predicate to all of its bits, so there one that has enough serves as it is.
    SpreadPredicate(jump, out);
  }
  jump.exec_size = static_cast<uint8_t>(out.simd_size);
  jump.mask_offset = 0;
}

}  // namespace spillway::visa
