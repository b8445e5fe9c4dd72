// Operands that are in the wrong register bank, in each of the ways that docs/legalization.md lists.
#include "tools/gen/choices.h"
#include "tools/gen/rare.h"
#include "tools/gen/statements.h"

namespace spillway::gen {
namespace {

Operand NewScalar(Draft& draft, File file, Type type, const Operand& value) {
  const Operand scalar = draft.Name(draft.Declare("W", file, type, SizeOf(type)));
  draft.Emit(MakeNoMask(Opcode::kMov, 1, scalar, value));
  return scalar;
}

// One instruction over a GRF of dwords, whose result goes out.
template <typename Complete>
void EmitOneRow(Draft& draft, Opcode opcode, Complete complete) {
  const Vector result = draft.NewVector(Type::kUD, 1);
  Instruction inst = draft.Make(opcode, draft.Component(result, 0), {});
  inst.exec_size = static_cast<uint8_t>(draft.row_dwords());
  inst.src(0) = draft.AnyComponent(draft.AnyDwords()).As(Type::kUD);
  complete(inst);
  draft.Emit(inst);
  StoreVector(draft, result);
}

void PredicateInGrf(Draft& draft) {
  const Operand bits = NewScalar(draft, File::kGrf, Type::kUD, draft.AnyScalar());
  EmitOneRow(draft, Opcode::kNot, [&](Instruction& inst) {
    inst.flag() = bits.As(Type::kUW).Plus(2 * draft.random.Below(2));
    if (draft.random.Percent(50)) inst.condition = AnyCondition(draft.random);
    if (!inst.writes_flag() || draft.random.Percent(50)) inst.predicate = Predicate::kPerChannel;
  });
  draft.scalars.push_back({bits, draft.depth});
}

void AddressInGrf(Draft& draft) {
  const Vector target = draft.AnyDwords();
  if (!draft.ClaimAddress(target.id)) return;
  const Operand address = NewScalar(draft, File::kGrf, Type::kUW, AddressOf(target.id));
  EmitOneRow(draft, Opcode::kMov,
             [&](Instruction& inst) { inst.src(0) = Indirect(address, Type::kUD, Region::Strided(1)); });
}

void BitsInThreeSources(Draft& draft) {
  const Operand bits =
      draft.random.Percent(50) ? draft.AnyFlag() : NewScalar(draft, File::kAddress, Type::kUW, draft.AnyScalar());
  EmitOneRow(draft, Opcode::kAdd3, [&](Instruction& inst) {
    inst.src(1) = bits;
    inst.src(2) = draft.AnyScalar();
  });
}

void FlagAsBooleans(Draft& draft) {
  const Operand flag = PerChannel(draft.AnyFlag().As(draft.random.OneOf({Type::kUW, Type::kW})));
  if (draft.kernel().variables[flag.variable()].placed()) return;
  if (draft.random.Percent(60)) return EmitOneRow(draft, Opcode::kAdd, [&](Instruction& inst) { inst.src(1) = flag; });
  Instruction inst = draft.Make(Opcode::kMov, flag, {draft.AnyComponent(draft.AnyDwords()).As(Type::kUD)});
  inst.exec_size = static_cast<uint8_t>(draft.row_dwords());
  draft.Emit(inst);
}

// A scalar, or one for each channel.
void DescriptorInGrf(Draft& draft) {
  const bool scalar = draft.random.Percent(50);
  const Operand descriptor = scalar ? NewScalar(draft, File::kGrf, Type::kUD, draft.AnyScalar())
                                    : draft.AnyComponent(draft.AnyDwords()).As(Type::kUD);
  EmitOneRow(draft, Opcode::kSend, [&](Instruction& send) {
    send.function = static_cast<uint8_t>(SharedFunction::kUgm);
    send.dst() = send.dst().AsPayload();
    send.src(0) = send.src(0).AsPayload();
    send.src(1) = descriptor;
    send.dst_rows = send.src0_rows = 1;
  });
}

}  // namespace

void UseWrongBank(Draft& draft) {
  if (!draft.rare.wrong_banks) return;
  draft.random.OneOf({PredicateInGrf, AddressInGrf, BitsInThreeSources, FlagAsBooleans, DescriptorInGrf})(draft);
}

}  // namespace spillway::gen
