// Converts between a flag's bits and one number for each channel: 0 or 1, or for a signed type 0 or -1.

#include "visa/legalize/emitter.h"
#include "visa/legalize/needs.h"
#include "visa/legalize/passes.h"

namespace spillway::visa {
namespace {

// Only the second source of a select can be an immediate.
void SelectBooleans(const Operand& dst, const Operand& flag, Emitter& emit) {
  const Type type = IsSigned(flag.type) ? Type::kW : Type::kUW;
  const Operand truth = emit.Temp("true", File::kGrf, type);
  emit.Add(MakeNoMask(Opcode::kMov, 1, truth, Operand::Immediate(type == Type::kW ? 0xFFFF : 1, type)));
  Instruction select = emit.OnChannels(Opcode::kSel, dst, truth, Operand::Immediate(0, type));
  select.predicate = Predicate::kPerChannel;
  select.flag() = Unmodified(flag).As(Type::kUW).AsSource(Region::Scalar());
  emit.Add(select);
}

// Whether the select can write the instruction's destination itself.
bool OnlyWidens(const Instruction& inst) {
  const Operand& dst = inst.dst();
  const bool plain =
      inst.opcode == Opcode::kMov && !inst.flag().present() && !inst.saturate && !inst.writes_accumulator;
  return plain && inst.src(0) == Unmodified(inst.src(0)) && dst.is_direct(File::kGrf) && IsInteger(dst.type) &&
         (SizeOf(dst.type) == 2 || SizeOf(dst.type) == 4);
}

void RewriteBooleans(Instruction inst, Emitter& emit) {
  if (NeedOf(inst, Port::kSrc0) == Need::kBooleans && OnlyWidens(inst))
    return SelectBooleans(inst.dst(), inst.src(0), emit);
  for (int i = 0; i < Count(inst.sources()); ++i) {
    if (NeedOf(inst, SourcePort(i)) != Need::kBooleans) continue;
    const Operand numbers =
        emit.Temp("bool", File::kGrf, IsSigned(inst.src(i).type) ? Type::kW : Type::kUW, inst.exec_size);
    SelectBooleans(numbers, inst.src(i), emit);
    inst.src(i) = WithModifiersOf(inst.src(i), Lanes(numbers));
  }
  if (NeedOf(inst, Port::kDst) != Need::kBooleans) return emit.Add(inst);

  if (inst.writes_conditionally()) return emit.Refuse("booleans cannot be written to a flag under a predicate");
  const Operand flag = inst.dst();
  const Operand numbers = emit.Temp("bool", File::kGrf, Type::kUW, inst.exec_size);
  inst.dst() = numbers.AsDst();
  emit.Add(inst);
  // The lowest bit is the boolean, so that `not` works on 0 and 1 as it does on 0 and -1.
  Instruction test = emit.Compare(Condition::kNe, flag, Lanes(numbers), Operand::Immediate(1, Type::kUW));
  test.opcode = Opcode::kAnd;
  emit.Add(test);
}

}  // namespace

absl::StatusOr<Kernel> WidenBooleans(const Kernel& kernel) { return RewriteEach(kernel, RewriteBooleans); }

}  // namespace spillway::visa
