// Splits 64-bit moves and logic. The halves of an element lie side by side, so each is a dword region with twice
// the stride.

#include <algorithm>

#include "visa/legalize/emitter.h"
#include "visa/legalize/needs.h"
#include "visa/legalize/passes.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kHalfBits = 32;
constexpr int kHalfBytes = 4;
constexpr int kMaxHorizontalStride = 4;
constexpr int kMaxVerticalStride = 32;

enum class Half : uint8_t { kLow, kHigh };

// Whether the doubled strides can be encoded. A destination keeps its stride in `vertical`.
bool CanDouble(const Operand& operand) {
  if (!IsInt64(operand.type) || !operand.is_storage()) return true;
  const int limit = operand.style == RegionStyle::kStride ? kMaxHorizontalStride : kMaxVerticalStride;
  const Region region = operand.region;
  return 2 * region.horizontal <= kMaxHorizontalStride &&
         (region.vertical == Region::kPerAddress || 2 * region.vertical <= limit);
}

Operand HalfOf(const Operand& wide, Half half) {
  const bool high = half == Half::kHigh;
  if (wide.is_immediate())
    return Operand::Immediate(wide.bits() >> (high ? kHalfBits : 0) & LowBits(kHalfBits), Type::kUD);
  Operand dwords = wide.As(Type::kUD);
  if (dwords.region.vertical != Region::kPerAddress) dwords.region.vertical *= 2;
  dwords.region.horizontal *= 2;
  if (high && dwords.indirect) dwords.displacement += kHalfBytes;
  return high && !dwords.indirect ? dwords.Plus(kHalfBytes) : dwords;
}

// The high half of a narrow source's extension: zeros, or copies of its sign.
Operand ExtensionOf(const Instruction& inst, const Operand& narrow, Emitter& emit) {
  if (narrow.is_immediate()) {
    const bool negative = IsSigned(narrow.type) && (narrow.bits() >> (8 * SizeOf(narrow.type) - 1) & 1) != 0;
    return Operand::Immediate(negative ? LowBits(kHalfBits) : 0, Type::kUD);
  }
  if (IsSigned(narrow.type)) {
    const Operand signs = emit.Temp("sign", File::kGrf, Type::kD, inst.exec_size);
    emit.Add(emit.OnChannels(Opcode::kAsr, signs, Unmodified(narrow), Operand::Immediate(kHalfBits - 1, Type::kW)));
    return WithModifiersOf(narrow, Lanes(signs));
  }
  const Operand zero = Operand::Immediate(0, Type::kUD);
  if (inst.opcode == Opcode::kMov) return zero;
  // An immediate takes no modifier, and cannot be the first of two sources.
  const Operand zeros = emit.Temp("zero", File::kGrf, Type::kUD);
  emit.Add(MakeNoMask(Opcode::kMov, 1, zeros, zero));
  return WithModifiersOf(narrow, zeros);
}

// The low instruction writes no high half, so it cannot disturb what the high one reads.
void SplitHalves(const Instruction& inst, Emitter& emit) {
  if (!std::ranges::all_of(inst.operands, CanDouble))
    return emit.Refuse("this stride is too large to split into dwords");
  const bool wide_result = IsInt64(inst.dst().type);
  Instruction low = inst;
  Instruction high = inst;
  for (int i = 0; i < Count(inst.sources()); ++i) {
    const Operand& source = inst.src(i);
    if (IsInt64(source.type)) low.src(i) = HalfOf(source, Half::kLow);
    if (wide_result) high.src(i) = IsInt64(source.type) ? HalfOf(source, Half::kHigh) : ExtensionOf(inst, source, emit);
  }
  if (!wide_result) return emit.Add(low);
  low.dst() = HalfOf(inst.dst(), Half::kLow);
  high.dst() = HalfOf(inst.dst(), Half::kHigh);
  emit.Add(low);
  emit.Add(high);
}

}  // namespace

absl::StatusOr<Kernel> SplitInt64(const Kernel& kernel) {
  if (!LacksInt64(kernel)) return kernel;
  return RewriteEach(kernel, [](const Instruction& inst, Emitter& emit) {
    UsesInt64(inst) && SplitsIntoHalves(inst) ? SplitHalves(inst, emit) : emit.Add(inst);
  });
}

}  // namespace spillway::visa
