#include "tools/gen/statements.h"

namespace spillway::gen {
namespace {

// A source of the destination's own type if the sizes agree, and else an integer.
Operand SourceFor(Draft& draft, const Operand& dst, VarId written) {
  Operand source = draft.random.Percent(20) ? draft.AnyScalar() : draft.AnyComponent(draft.AnyVector(written));
  source = source.As(SizeOf(source.type) == SizeOf(dst.type) ? dst.type : BitsOf(source.type));
  source.negate = draft.random.Percent(5);
  return source;
}

// Each of these operations lets every source bit show in the result.
Instruction AnyOperation(Draft& draft, const Operand& dst, VarId written, const Operand& first) {
  Random& random = draft.random;
  const Operand second = random.Percent(15) ? draft.AnyImmediate(dst.type) : SourceFor(draft, dst, written);
  if (!second.is_immediate() && random.Percent(30)) {
    const Opcode opcode =
        IsInteger(dst.type) ? random.OneOf({Opcode::kMad, Opcode::kAdd3, Opcode::kBfe}) : Opcode::kMad;
    return draft.Make(opcode, dst, {first, second, SourceFor(draft, dst, written)});
  }
  const Opcode opcode = IsInteger(dst.type) ? random.OneOf({Opcode::kAdd, Opcode::kXor, Opcode::kAvg, Opcode::kRol})
                                            : random.OneOf({Opcode::kAdd, Opcode::kMul, Opcode::kMath, Opcode::kSel});
  Instruction inst = draft.Make(opcode, dst, {first, second});
  if (opcode == Opcode::kMath) inst.function = static_cast<uint8_t>(MathFunction::kPow);
  if (opcode == Opcode::kSel) inst.condition = Condition::kGe;
  inst.saturate = random.Percent(4);
  return inst;
}

Instruction FreshValue(Draft& draft, const Operand& dst, VarId written) {
  const Operand first = SourceFor(draft, dst, written);
  if (draft.random.Percent(10)) return draft.Make(Opcode::kMov, dst, {first});
  if (!draft.random.Percent(15)) return AnyOperation(draft, dst, written, first);
  const Instruction select = draft.Make(Opcode::kSel, dst, {first, SourceFor(draft, dst, written)});
  return draft.UnderAnyFlag(select);
}

void WriteAllOf(Draft& draft, const Vector& vector) {
  for (int i = 0; i < vector.components; ++i)
    draft.EmitInPieces(FreshValue(draft, draft.Component(vector, i), vector.id));
}

void Kill(Draft& draft, VarId id) {
  constexpr int kFromSourceProgram = 2;
  draft.Emit(MakeNoMask(Opcode::kPseudoKill, 1, draft.Name(id), Operand::Immediate(kFromSourceProgram, Type::kUD)));
}

Instruction AnyCompare(Draft& draft, const Operand& flag, bool uniform) {
  const Operand left = uniform ? draft.AnyScalar() : draft.AnyComponent(draft.AnyVector());
  const Operand right = draft.random.Percent(50) ? draft.AnyImmediate(left.type) : draft.AnyScalar();
  Instruction compare = draft.Make(Opcode::kCmp, Operand::Null(left.type), {left, right});
  compare.condition = draft.random.OneOf({Condition::kEq, Condition::kNe, Condition::kLt, Condition::kGe});
  compare.flag() = flag.As(Type::kUW);
  compare.no_mask = uniform;
  return compare;
}

}  // namespace

void DefineVector(Draft& draft) {
  const Type type = draft.AnyType();
  const Vector vector = draft.NewVector(type, draft.random.OneOf({1, 1, 1, 1, 2, 3}));
  if (draft.random.Percent(25)) Kill(draft, vector.id);
  WriteAllOf(draft, vector);
  draft.vectors.push_back(vector);
}

void UpdateVector(Draft& draft) {
  Random& random = draft.random;
  const Vector vector = draft.AnyWritable();
  const Operand dst = draft.AnyComponent(vector);
  Instruction inst = random.Percent(65) ? AnyOperation(draft, dst, vector.id, dst) : FreshValue(draft, dst, vector.id);
  if (inst.opcode != Opcode::kSel && random.Percent(30)) {
    inst = draft.UnderAnyFlag(inst);
    if (random.Percent(15)) inst.condition = Condition::kNz;
  }
  const int half = draft.simd() / 2;
  draft.EmitInPieces(random.Percent(12) ? Builder::PieceOf(inst, random.OneOf({0, half}), half) : inst);
}

// Writes one half of each element, through an alias with a stride of two.
void UpdateHalves(Draft& draft) {
  const Vector vector = draft.AnyWritable();
  if (SizeOf(vector.type) == 1) return;
  const Type half = SizeOf(vector.type) == 8 ? Type::kUD : SizeOf(vector.type) == 4 ? Type::kUW : Type::kUB;
  const VarId alias = draft.Declare("Half", File::kGrf, half, draft.BytesOf(vector));
  draft.kernel().variables[alias].alias = vector.id;
  const Operand dst = draft.AnyComponent(vector).As(half).Plus(draft.random.OneOf({0, SizeOf(half)})).AsDst(2);
  draft.EmitInPieces(FreshValue(draft, dst, vector.id));
}

void CopyVector(Draft& draft) {
  const Vector from = draft.AnyVector();
  const Vector to = draft.NewVector(from.type, from.components <= 2 ? from.components : 1);
  const int first = draft.random.Between(0, from.components - to.components);
  for (int i = 0; i < to.components; ++i) {
    draft.EmitInPieces(draft.Make(Opcode::kMov, draft.Component(to, i), {draft.Component(from, first + i)}));
  }
  draft.vectors.push_back(to);
}

// Ends one life of a vector and starts another.
void RestartVector(Draft& draft) {
  const Vector vector = draft.AnyWritable();
  if (vector.depth != draft.depth || vector.components > 3 || draft.kernel().variables[vector.id].placed()) return;
  StoreVector(draft, vector);
  Kill(draft, vector.id);
  WriteAllOf(draft, vector);
}

void DefineConstant(Draft& draft) {
  Random& random = draft.random;
  const bool ramp = random.Percent(25);
  Vector vector = draft.NewVector(ramp ? Type::kUW : draft.AnyType(), 1);
  vector.constant = true;
  const Operand dst = draft.Component(vector, 0);
  if (ramp) {
    constexpr int kRampLanes = 8;
    draft.Emit(MakeNoMask(Opcode::kMov, kRampLanes, dst, Operand::Immediate(0x76543210, Type::kV)));
    for (int first = kRampLanes; first < draft.simd(); first += kRampLanes) {
      draft.Emit(MakeNoMask(Opcode::kAdd, kRampLanes, dst.Plus(2 * first), dst, Operand::Immediate(first, Type::kUW)));
    }
  } else {
    Instruction inst = draft.Make(Opcode::kMov, dst, {draft.AnyImmediate(vector.type)});
    if (random.Percent(40)) inst = draft.Make(Opcode::kAdd, dst, {draft.AnyScalar(), inst.src(0)});
    inst.no_mask = random.Percent(40);
    draft.EmitInPieces(inst);
  }
  draft.vectors.push_back(vector);
}

// An immediate, or the next link of a chain that starts at one.
void DefineScalar(Draft& draft) {
  const Type type = BitsOf(draft.AnyType());
  const Operand scalar = draft.Name(draft.Declare("S", File::kGrf, type, SizeOf(type)));
  const Operand immediate = draft.AnyImmediate(type);
  const Operand earlier = draft.random.Percent(50) ? draft.scalars.back().operand : draft.AnyScalar();
  draft.Emit(draft.random.Percent(50) ? MakeNoMask(Opcode::kMov, 1, scalar, immediate)
                                      : MakeNoMask(draft.random.OneOf({Opcode::kAdd, Opcode::kXor, Opcode::kMul}), 1,
                                                   scalar, earlier, immediate));
  draft.scalars.push_back({scalar, draft.depth});
}

void UpdateScalar(Draft& draft) {
  const Operand scalar = draft.AnyScalar();
  draft.Emit(MakeNoMask(Opcode::kAdd, 1, scalar, scalar, draft.AnyImmediate(scalar.type)));
}

// A producer and its consumer, which nothing that writes the accumulator may separate.
void UseAccumulator(Draft& draft) {
  const Vector vector = draft.NewVector(Type::kUD, 1);
  const Operand dst = draft.Component(vector, 0);
  const Operand a = draft.AnyComponent(draft.AnyDwords()).As(Type::kUD);
  const Operand b = draft.AnyComponent(draft.AnyDwords()).As(Type::kUD);
  const Operand accumulator = PerChannel(Operand::Register(File::kAccumulator, 0, Type::kUD));
  const bool carry = draft.random.Percent(50);
  Instruction producer = draft.Make(carry ? Opcode::kAddc : Opcode::kMul, carry ? dst : accumulator, {a, b});
  producer.writes_accumulator = carry;
  const Instruction consumer =
      carry ? draft.Make(Opcode::kXor, dst, {accumulator, dst}) : draft.Make(Opcode::kMach, dst, {a, b});
  const int width = draft.rules().native_simd;
  for (int first = 0; first < draft.simd(); first += width) {
    draft.Emit(Builder::PieceOf(producer, first, width));
    draft.Emit(Builder::PieceOf(consumer, first, width));
  }
  draft.vectors.push_back(vector);
}

Operand Compare(Draft& draft, bool uniform) {
  const Operand flag = draft.NewFlag();
  draft.EmitInPieces(AnyCompare(draft, flag, uniform));
  return flag;
}

void DefineFlag(Draft& draft) {
  if (draft.random.Percent(75)) return draft.flags.push_back({Compare(draft, draft.random.Percent(20)), draft.depth});
  const Operand flag = draft.NewFlag();
  const Operand first = draft.AnyFlag();
  const Operand second = draft.AnyFlag();
  draft.Emit(MakeNoMask(draft.random.OneOf({Opcode::kAnd, Opcode::kOr, Opcode::kXor}), 1, flag, first, second));
  draft.flags.push_back({flag, draft.depth});
}

void UpdateFlag(Draft& draft) {
  const Operand flag = draft.AnyFlag();
  if (draft.random.Percent(25)) return draft.Emit(MakeNoMask(Opcode::kNot, 1, flag, flag));
  const Instruction compare = AnyCompare(draft, flag, false);
  draft.EmitInPieces(draft.random.Percent(50) ? Predicated(compare, flag, draft.random.Percent(50)) : compare);
}

void Absorb(Draft& draft, const Operand& value) {
  const Operand sum = draft.Component(draft.vectors[draft.random.Below(2)], 0).As(Type::kUD);
  draft.EmitInPieces(draft.Make(Opcode::kRol, sum, {sum, value.As(BitsOf(value.type))}));
}

void AbsorbFlag(Draft& draft, const Operand& flag) {
  const Operand sum = draft.Component(draft.vectors[draft.random.Below(2)], 0).As(Type::kUD);
  draft.EmitInPieces(Predicated(draft.Make(Opcode::kNot, sum, {sum}), flag, false));
}

}  // namespace spillway::gen
