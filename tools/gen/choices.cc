#include "tools/gen/choices.h"

#include <algorithm>

#include "visa/ir/forms.h"
#include "visa/support/units.h"

namespace spillway::gen {
namespace {

template <typename Enum>
Enum AnyFrom(Enum first, Enum last, Random& random) {
  return static_cast<Enum>(random.Between(static_cast<int>(first), static_cast<int>(last)));
}

}  // namespace

Opcode AnyArithmetic(Random& random) {
  for (;;) {
    const Opcode opcode = kOpcodes[random.Below(Count(kOpcodes))].opcode;
    if (IsArithmetic(opcode)) return opcode;
  }
}

Type AnyStoredType(Random& random) {
  return random.Percent(5) ? AnyFrom(Type::kTF32, Type::kE2M1, random) : AnyFrom(Type::kUB, Type::kDF, random);
}

Condition AnyCondition(Random& random) { return AnyFrom(Condition::kZ, Condition::kUn, random); }

Operand AnyConstant(Random& random) {
  if (random.Percent(10)) {
    const Type packed = random.OneOf({Type::kV, Type::kUV, Type::kVF});
    return Operand::Immediate(random.Next() & LowBits(32), packed);
  }
  const Type type = AnyStoredType(random);
  return Operand::Immediate(random.Percent(15) ? 0 : random.Next() & LowBits(8 * SizeOf(type)), type);
}

Operand AnySpecialRegister(Random& random) {
  const Special special = AnyFrom(Special::kCr0, Special::kS0, random);
  return Operand::SpecialRegister(special, special == Special::kIp ? 0 : 4 * random.Below(2), Type::kUD);
}

Operand WithAnyRegion(const Operand& source, int lanes, Random& random) {
  const auto horizontal = random.OneOf<uint8_t>({0, 1, 1, 1, 2, 4});
  Operand operand = source.AsSource(Region::Strided(horizontal));
  switch (random.Below(8)) {
    case 0:
      operand.style = RegionStyle::kStride;
      break;
    case 1:
      operand = source.AsPayload();
      break;
    case 2:
      operand.style = RegionStyle::kVerticalHorizontal;
      if (horizontal != 0) operand.region = {static_cast<uint8_t>(2 * horizontal), 2, horizontal};
      break;
    case 3:
    case 4:
      operand.region.vertical = random.OneOf<uint8_t>({0, 1, 2, 4, 8, 16, 32});
      operand.region.width = static_cast<uint8_t>(std::min(lanes, random.OneOf({1, 2, 4, 8, 16})));
      operand.region.horizontal = horizontal;
      break;
    default:
      break;
  }
  return operand;
}

void ChooseFunction(Instruction& inst, Random& random) {
  inst.function = inst.opcode == Opcode::kBfn ? static_cast<uint8_t>(random.Below(256)) : 0;
  if (inst.opcode == Opcode::kMath)
    inst.function = static_cast<uint8_t>(AnyFrom(MathFunction::kInv, MathFunction::kSigm, random));
  if (FormCountOf(inst.opcode) != 0) inst.function = static_cast<uint8_t>(random.Below(FormCountOf(inst.opcode)));
}

Precisions AnyPrecisions(Random& random) {
  const Precision src1 = AnyFrom(Precision::kU1, Precision::kE2m1, random);
  return {src1, InfoOf(src1).is_integer ? AnyFrom(Precision::kU1, Precision::kS8, random) : src1};
}

}  // namespace spillway::gen
