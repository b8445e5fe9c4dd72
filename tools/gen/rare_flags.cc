#include <algorithm>
#include <bit>

#include "tools/gen/choices.h"
#include "tools/gen/rare.h"
#include "tools/gen/statements.h"

namespace spillway::gen {
namespace {

// A word of the flag, or all of it, as a plain operand.
Operand AnyPartOf(Draft& draft, const Operand& flag) {
  if (draft.BytesIn(flag.variable()) < 4 || draft.random.Percent(40)) return flag;
  return flag.As(Type::kUW).Plus(2 * draft.random.Below(2));
}

// A variable of any width, a variable with a register, or a register. The second is how many bits it has.
std::pair<Operand, int> NewOddFlag(Draft& draft) {
  Random& random = draft.random;
  const int bits = random.OneOf({1, 2, 4, 8, 16, 32, random.Between(1, 32)});
  const int bytes = bits > 16 ? 4 : 2;
  const int file_bytes = draft.kernel().target->FileBytes(File::kFlag, draft.kernel().grf_count);
  const int place = bytes * random.Below(file_bytes / bytes);
  if (random.Percent(15)) return {Operand::Register(File::kFlag, place, Type::kUW), bits};
  const VarId id = draft.Declare("Q", File::kFlag, Type::kUW, bytes);
  draft.kernel().variables[id].flag_bits = static_cast<uint8_t>(bits);
  if (random.Percent(15)) draft.kernel().variables[id].location = place;
  return {draft.Name(id), bits};
}

Instruction AnyShapeWithin(Draft& draft, Opcode opcode, int bits) {
  Instruction inst = AnyShape(draft, opcode, static_cast<int>(std::bit_floor(static_cast<unsigned>(bits))));
  if (inst.mask_offset + inst.exec_size > bits) inst.mask_offset = 0;
  return inst;
}

}  // namespace

// Written in parts, kept while other flags are in demand, and read in other parts.
void UseOddFlag(Draft& draft) {
  Random& random = draft.random;
  const std::pair<Operand, int> made = NewOddFlag(draft);
  const int bits = made.second;
  const Operand whole = made.first.As(bits > 16 ? Type::kUD : Type::kUW);
  const auto any_half = [&] { return bits == 32 && random.Percent(40) ? 2 : 0; };
  if (random.Percent(70)) draft.Emit(MakeNoMask(Opcode::kMov, 1, whole, draft.AnyScalar()));
  for (int count = random.Between(1, 2); count > 0; --count) {
    const int half = any_half();
    Instruction compare = AnyShapeWithin(draft, random.OneOf({Opcode::kCmp, Opcode::kAnd}), bits - 8 * half);
    compare.dst() = Operand::Null().AsDst();
    for (int i = 0; i < 2; ++i) compare.src(i) = AnyGrfSource(draft, compare.exec_size);
    compare.condition = AnyCondition(random);
    compare.flag() = made.first.Plus(half);
    if (random.Percent(25)) PredicateAnyhow(draft, made.first.Plus(half), compare);
    draft.Emit(compare);
  }
  for (int count = random.Below(3); count > 0; --count) UpdateFlag(draft);
  const int half = any_half();
  Instruction use = AnyShapeWithin(draft, Opcode::kMov, bits - 8 * half);
  const VarId result = NewBlob(draft, 2 * use.exec_size);
  use.dst() = draft.Name(result).As(Type::kUW).AsDst();
  use.src(0) = random.Percent(30) ? whole : draft.AnyImmediate(Type::kUW);
  PredicateAnyhow(draft, made.first.Plus(half), use);
  draft.Emit(use);
  KeepOrSend(draft, result);
}

// Flags as plain operands, up to four in one instruction.
void MoveFlagBits(Draft& draft) {
  Random& random = draft.random;
  const auto any_source = [&] { return random.Percent(75) ? AnyPartOf(draft, draft.AnyFlag()) : draft.AnyScalar(); };
  const Opcode opcode = random.OneOf({Opcode::kMov, Opcode::kNot, Opcode::kCbit, Opcode::kAnd, Opcode::kOr,
                                      Opcode::kXor, Opcode::kSel, Opcode::kShl, Opcode::kAdd});
  const bool to_flag = random.Percent(65);
  const Operand dst = to_flag ? AnyPartOf(draft, draft.AnyFlag())
                              : draft.Name(draft.Declare("S", File::kGrf, Type::kUD, SizeOf(Type::kUD)));
  Instruction inst = MakeNoMask(opcode, 1, dst, any_source());
  if (InfoOf(opcode).max_sources == 2) inst.src(1) = any_source();
  inst.no_mask = random.Percent(90);
  if (opcode == Opcode::kSel || (to_flag && random.Percent(25))) PredicateAnyhow(draft, draft.AnyFlag(), inst);
  if (!to_flag && !inst.predicated() && random.Percent(25)) {
    inst.condition = AnyCondition(random);
    inst.flag() = draft.AnyFlag().As(Type::kUW);
  }
  draft.Emit(inst);
  if (!to_flag) draft.scalars.push_back({dst, draft.depth});
}

}  // namespace spillway::gen
