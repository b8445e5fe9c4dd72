#include "regalloc/check/inserted_code.h"

#include <array>
#include <bit>
#include <cstdlib>

#include "visa/ir/abi.h"

namespace spillway::regalloc::check {
namespace {

using Kind = Symbol::Kind;

constexpr int kMostChannels = 32;

uint32_t Extend(uint32_t number, int bits, bool is_signed) {
  const auto low = static_cast<uint32_t>(LowBits(bits));
  return is_signed && ((number >> (bits - 1)) & 1) != 0 ? number | ~low : number & low;
}

bool IsSmallInteger(Type type) { return IsInteger(type) && SizeOf(type) <= 4; }

// SP is converted between its own unit and that of a message. Frames are aligned, so halving it loses nothing.
std::optional<Symbol> Scale(Symbol sp, int doublings) {
  constexpr int kMostDoublings = 6;
  static_assert(1 << kMostDoublings == Abi::kFrameAlignment);
  if (std::abs(sp.doublings + doublings) > kMostDoublings) return std::nullopt;
  if (doublings >= 0) return Symbol{sp.kind, sp.number << doublings, sp.doublings + doublings};
  if (static_cast<int32_t>(sp.number) < 0 || (sp.number & LowBits(-doublings)) != 0) return std::nullopt;
  return Symbol{sp.kind, sp.number >> -doublings, sp.doublings + doublings};
}

std::optional<Symbol> Combine(Opcode opcode, Symbol a, uint32_t b) {
  if (opcode == Opcode::kAdd && (a.kind == Kind::kConstant || a.kind == Kind::kStack || a.kind == Kind::kSurface))
    return Symbol{a.kind, a.number + b, a.doublings};
  if (opcode == Opcode::kAnd && a.kind == Kind::kScratchPointer && b == Abi::kSurfaceMask)
    return Symbol{Kind::kSurface};
  if (opcode == Opcode::kShr && a.kind == Kind::kSurface && b == Abi::kSurfaceShift)
    return Symbol{Kind::kDescriptor, a.number};
  if (a.kind == Kind::kStack && opcode == Opcode::kMul && std::has_single_bit(b)) return Scale(a, std::countr_zero(b));
  if (a.kind == Kind::kStack && (opcode == Opcode::kShl || opcode == Opcode::kShr) && b < 32)
    return Scale(a, opcode == Opcode::kShl ? static_cast<int>(b) : -static_cast<int>(b));
  if (a.kind != Kind::kConstant) return std::nullopt;
  if (opcode == Opcode::kShl && b < 32) return Symbol{a.kind, a.number << b};
  if (opcode == Opcode::kShr && b < 32 && static_cast<int32_t>(a.number) >= 0) return Symbol{a.kind, a.number >> b};
  return opcode == Opcode::kMul ? std::optional(Symbol{a.kind, a.number * b}) : std::nullopt;
}

// A masked compare of an integer with itself sets the bits of the channels that are on.
bool CapturesChannels(const Instruction& inst) {
  const bool equal = inst.condition == Condition::kEq || inst.condition == Condition::kZ;
  return inst.opcode == Opcode::kCmp && equal && !inst.no_mask && !inst.predicated() && inst.src(0) == inst.src(1) &&
         IsInteger(inst.src(0).type) && inst.mask_offset % 8 == 0 && inst.exec_size % 8 == 0;
}

}  // namespace

bool InsertedCode::IsGuard(const Instruction& inst) {
  const int channels = subject_.input.simd_size;
  if (inst.predicate != Predicate::kAny || inst.predicate_inverted || PredicatePicksSource(inst.opcode)) return false;
  if (inst.predicate_group < std::max(channels, inst.mask_offset + inst.exec_size)) return false;
  return symbols_.Holds({Kind::kChannels}, rows_.OfRegisters(File::kFlag, inst.flag().offset, CeilDiv(channels, 8)));
}

std::optional<Symbol> InsertedCode::SourceOf(const Instruction& inst, int source, int channel) {
  const Operand& operand = inst.src(source);
  const auto bits = static_cast<uint32_t>(operand.bits());
  if (operand.is_immediate() && (operand.type == Type::kV || operand.type == Type::kUV)) {
    return Symbol{Kind::kConstant, Extend(bits >> 4 * (channel % 8), 4, operand.type == Type::kV)};
  }
  if (!IsSmallInteger(operand.type) || operand.negate || operand.absolute) return std::nullopt;
  const int bytes = SizeOf(operand.type);
  std::optional<Symbol> symbol;
  if (operand.is_immediate()) symbol = Symbol{Kind::kConstant, bits};
  if (IsAllocated(operand)) {
    symbol = symbols_.NumberIn(ElementOf(rows_.OfOutput(inst, SourcePort(source)), channel, bytes, operand.region));
  }
  if (symbol) symbol->number = Extend(symbol->number, 8 * bytes, IsSigned(operand.type));
  return symbol;
}

std::optional<Symbol> InsertedCode::Evaluate(const Instruction& inst, int channel) {
  std::optional<Symbol> result = SourceOf(inst, 0, channel);
  if (result && inst.opcode != Opcode::kMov) {
    const std::optional<Symbol> second = SourceOf(inst, 1, channel);
    const bool constant = second && second->kind == Kind::kConstant;
    result = constant ? Combine(inst.opcode, *result, second->number) : std::nullopt;
  }
  return result && (result->kind == Kind::kConstant || SizeOf(inst.dst().type) == 4) ? result : std::nullopt;
}

void InsertedCode::Run(const Instruction& inst) {
  const Extent dst = rows_.OfOutput(inst, Port::kDst);
  const bool runs = !inst.predicated() || IsGuard(inst);
  if (runs && IsParallelCopy(inst)) return facts_.Copy(dst, rows_.OfOutput(inst, Port::kSrc0), !inst.no_mask);

  std::array<std::optional<Symbol>, kMostChannels> results;
  const bool lands = runs && (inst.no_mask || dst.footprint.pitch != 0);
  if (lands && IsSmallInteger(inst.dst().type) && !inst.saturate) {
    for (int channel = 0; channel < inst.exec_size; ++channel) results[channel] = Evaluate(inst, channel);
  }
  const auto clobber = [&](const Slice& slice) { facts_.Clobber(PlaceId(slice.row), slice.mask, slice.lanes); };
  dst.ForEachRow(clobber);
  for (int channel = 0; channel < inst.exec_size; ++channel) {
    if (results[channel])
      symbols_.Put(*results[channel], ElementOf(dst, channel, SizeOf(inst.dst().type), inst.dst().region));
  }
  if (!inst.writes_flag()) return;
  rows_.OfOutput(inst, Port::kFlag).ForEachRow(clobber);
  if (!CapturesChannels(inst)) return;
  const int skipped = inst.mask_offset / 8;
  symbols_.Put({Kind::kChannels}, rows_.OfRegisters(File::kFlag, inst.flag().offset + skipped, inst.exec_size / 8),
               skipped);
}

}  // namespace spillway::regalloc::check
