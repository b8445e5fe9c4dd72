// Instructions whose sources are integers, or whose bits are only copied. They work on 64 bits, which the write cuts.
#include <algorithm>

#include "tools/emulate/code/descriptors.h"
#include "tools/emulate/machine/execute.h"

namespace spillway::tools::emulate {
namespace {

using IntegerSources = std::array<Lanes, 3>;

int64_t Signed(uint64_t value) { return static_cast<int64_t>(value); }
uint32_t Dword(uint64_t value) { return static_cast<uint32_t>(value); }

uint64_t CutTo(uint64_t value, Type type) {
  return IsSigned(type) ? SignExtend(value, BitsOf(type)) : value & LowBits(BitsOf(type));
}

void ReadIntegers(Thread& thread, const Operand& operand, int lanes, Mask enabled, Lanes& values) {
  ReadLanes(thread, operand, lanes, enabled, values);
  if (!operand.absolute && !operand.negate && !operand.invert) return;
  for (int lane = 0; lane < lanes; ++lane) {
    uint64_t& value = values[lane];
    if (operand.absolute && IsSigned(operand.type) && Signed(value) < 0) value = 0 - value;
    if (operand.negate) value = 0 - value;
    if (operand.invert) value = ~value;
  }
}

bool CompareIntegers(const Instruction& inst, uint64_t a, uint64_t b) {
  const bool is_unsigned = inst.src[0].type == Type::kUq || inst.src[1].type == Type::kUq;
  return is_unsigned ? Satisfies(inst.condition, a, b) : Satisfies(inst.condition, Signed(a), Signed(b));
}

uint64_t BooleanFunction(unsigned table, uint64_t a, uint64_t b, uint64_t c) {
  const auto entry = [table](int index) { return 0 - uint64_t{table >> index & 1}; };
  const auto pick = [](uint64_t by, uint64_t clear, uint64_t set) { return clear ^ (by & (clear ^ set)); };
  return pick(c, pick(b, pick(a, entry(0), entry(1)), pick(a, entry(2), entry(3))),
              pick(b, pick(a, entry(4), entry(5)), pick(a, entry(6), entry(7))));
}

uint64_t DotOfBytes(const Instruction& inst, uint64_t a, uint64_t b) {
  const Type a_type = IsSigned(inst.src[1].type) ? Type::kB : Type::kUb;
  const Type b_type = IsSigned(inst.src[2].type) ? Type::kB : Type::kUb;
  uint64_t sum = 0;
  for (int at = 0; at < 32; at += 8) sum += CutTo(a >> at, a_type) * CutTo(b >> at, b_type);
  return sum;
}

uint64_t RotateLeft(uint64_t value, uint64_t count, int bits) {
  const int by = static_cast<int>(count % bits);
  value &= LowBits(bits);
  return by == 0 ? value : value << by | value >> (bits - by);
}

uint64_t RareInteger(const Instruction& inst, uint64_t a, uint64_t b, uint64_t c) {
  switch (inst.opcode) {
    case Opcode::kAvg:
      return Signed(a + b + 1) >> 1;
    case Opcode::kQuotient:
      return b == 0 ? ~uint64_t{0} : Signed(b) == -1 ? 0 - a : static_cast<uint64_t>(Signed(a) / Signed(b));
    case Opcode::kRemainder:
      return b == 0 ? a : Signed(b) == -1 ? 0 : static_cast<uint64_t>(Signed(a) % Signed(b));
    case Opcode::kRol:
      return RotateLeft(a, b, BitsOf(inst.src[0].type));
    case Opcode::kRor:
      return RotateLeft(a, 0 - b, BitsOf(inst.src[0].type));
    case Opcode::kBfrev: {
      uint64_t reversed = 0;
      for (int bit = 0; bit < 32; ++bit) reversed |= (a >> bit & 1) << (31 - bit);
      return reversed;
    }
    case Opcode::kCbit:
      return std::popcount(a & LowBits(BitsOf(inst.src[0].type)));
    case Opcode::kLzd:
      return std::countl_zero(Dword(a));
    case Opcode::kFbl:
      return Dword(a) == 0 ? -1 : std::countr_zero(Dword(a));
    case Opcode::kFbh: {
      const uint32_t bits = Dword(IsSigned(inst.src[0].type) && Signed(a) < 0 ? ~a : a);
      return bits == 0 ? -1 : std::countl_zero(bits);
    }
    case Opcode::kBfe: {
      const int width = static_cast<int>(a & 31);
      const uint64_t field = Signed(CutTo(c, inst.dst.type)) >> (b & 31) & LowBits(width);
      return width != 0 && IsSigned(inst.dst.type) ? SignExtend(field, width) : field;
    }
    case Opcode::kBfi1:
      return LowBits(static_cast<int>(a & 31)) << (b & 31);
    case Opcode::kBfi2:
      return Dword(a) == 0 ? c : (b << std::countr_zero(a) & a) | (c & ~a);
    case Opcode::kCsel:
      return Satisfies(inst.condition, Signed(c), int64_t{0}) ? a : b;
    default:
      return a + DotOfBytes(inst, b, c);
  }
}

// Leaves the result in the first source.
void ComputeIntegers(const Instruction& inst, IntegerSources& sources) {
  auto& [a, b, c] = sources;
  const int lanes = inst.lanes;
  const auto each = [&sources, lanes](auto operation) {
    for (int lane = 0; lane < lanes; ++lane) sources[0][lane] = operation(sources[0][lane], sources[1][lane], lane);
  };
  const Lanes& third = c;
  const int bits = BitsOf(inst.src[0].type);
  const uint64_t count_mask = bits == 64 || BitsOf(inst.dst.type) == 64 ? 63 : 31;
  switch (inst.opcode) {
    case Opcode::kMov:
      return;
    case Opcode::kAdd:
      return each([](uint64_t x, uint64_t y, int) { return x + y; });
    case Opcode::kAdd3:
      return each([&](uint64_t x, uint64_t y, int lane) { return x + y + third[lane]; });
    case Opcode::kMul:
    case Opcode::kMullh:
      return each([](uint64_t x, uint64_t y, int) { return x * y; });
    case Opcode::kMad:
      return each([&](uint64_t x, uint64_t y, int lane) { return x + y * third[lane]; });
    case Opcode::kAnd:
      return each([](uint64_t x, uint64_t y, int) { return x & y; });
    case Opcode::kOr:
      return each([](uint64_t x, uint64_t y, int) { return x | y; });
    case Opcode::kXor:
      return each([](uint64_t x, uint64_t y, int) { return x ^ y; });
    case Opcode::kNot:
      for (int lane = 0; lane < lanes; ++lane) a[lane] = ~a[lane];
      return;
    case Opcode::kBfn:
      return each([&, table = inst.function](uint64_t x, uint64_t y, int lane) {
        return BooleanFunction(table, x, y, third[lane]);
      });
    case Opcode::kShl:
      return each([=](uint64_t x, uint64_t y, int) { return x << (y & count_mask); });
    case Opcode::kShr:
      return each([=](uint64_t x, uint64_t y, int) { return (x & LowBits(bits)) >> (y & count_mask); });
    case Opcode::kAsr:
      return each([=](uint64_t x, uint64_t y, int) { return SignExtend(x, bits) >> (y & count_mask); });
    default:
      for (int lane = 0; lane < lanes; ++lane) {
        a[lane] = RareInteger(inst, a[lane], inst.source_count > 1 ? b[lane] : 0, inst.source_count > 2 ? c[lane] : 0);
      }
  }
}

// `mach` and `macl` finish a product whose part with the low word of src1 is in the accumulator.
void ComputeWithAccumulator(Thread& thread, const Instruction& inst, Mask enabled, IntegerSources& sources) {
  auto& [a, b, sums] = sources;
  const Operand accumulator = ImplicitAccumulator(thread, inst);
  ReadLanes(thread, accumulator, inst.lanes, enabled, sums);
  for (int lane = 0; lane < inst.lanes; ++lane) {
    uint64_t& sum = sums[lane];
    if (inst.opcode == Opcode::kAddc || inst.opcode == Opcode::kSubb) {
      const uint64_t x = Dword(a[lane]);
      a[lane] = inst.opcode == Opcode::kAddc ? x + Dword(b[lane]) : x - Dword(b[lane]);
      sum = a[lane] >> 32 & 1;
    } else if (inst.opcode == Opcode::kMac) {
      a[lane] = sum += a[lane] * b[lane];
    } else {
      sum = Dword(sum) | uint64_t{thread.accumulator_high[(accumulator.ByteOf(lane) - kAccumulatorAt) / 4]} << 32;
      sum += a[lane] * (b[lane] & ~LowBits(16));
      a[lane] = inst.opcode == Opcode::kMach ? sum >> 32 : sum;
    }
  }
  if (inst.writes_accumulator || (inst.opcode != Opcode::kMacl && inst.opcode != Opcode::kMac))
    WriteLanes(thread, accumulator, inst.lanes, enabled, sums);
}

bool UsesAccumulator(Opcode opcode) {
  return opcode == Opcode::kMach || opcode == Opcode::kMacl || opcode == Opcode::kMac || opcode == Opcode::kAddc ||
         opcode == Opcode::kSubb;
}

void ConvertToFloats(Thread& thread, const Instruction& inst, Mask enabled, const Lanes& values) {
  FloatLanes floats;
  FloatLanes residues;
  const bool is_unsigned = inst.src[0].type == Type::kUq;
  for (int lane = 0; lane < inst.lanes; ++lane) {
    const uint64_t top = values[lane] & ~LowBits(32);
    const double high = is_unsigned ? static_cast<double>(top) : static_cast<double>(Signed(top));
    const double low = Dword(values[lane]);
    floats[lane] = high + low;
    residues[lane] = (high - floats[lane]) + low;
  }
  WriteFloats(thread, inst, enabled, floats, SizeOf(inst.src[0].type) == 8 ? &residues : nullptr);
}

uint64_t Saturated(const Instruction& inst, uint64_t value) {
  const Type type = inst.dst.type;
  const uint64_t most = LowBits(BitsOf(type) - (IsSigned(type) ? 1 : 0));
  if (inst.src[0].type == Type::kUq || Signed(value) >= 0) return std::min(value, most);
  return IsSigned(type) ? std::max(Signed(value), Signed(~most)) : 0;
}

void WriteIntegers(Thread& thread, const Instruction& inst, Mask enabled, Lanes& values) {
  if (inst.saturate) {
    for (int lane = 0; lane < inst.lanes; ++lane) values[lane] = Saturated(inst, values[lane]);
  }
  WriteLanes(thread, inst.dst, inst.lanes, enabled, values);
  if (inst.writes_accumulator && !UsesAccumulator(inst.opcode))
    WriteLanes(thread, ImplicitAccumulator(thread, inst), inst.lanes, enabled, values);
  if (inst.condition != Condition::kNone && inst.opcode != Opcode::kSel && inst.opcode != Opcode::kCsel) {
    Mask holds = 0;
    for (int lane = 0; lane < inst.lanes; ++lane)
      holds |= Mask{Satisfies(inst.condition, Signed(CutTo(values[lane], inst.dst.type)), int64_t{0})} << lane;
    WriteFlag(thread, inst, enabled, holds);
  }
  if (inst.opcode == Opcode::kMullh) {
    Operand high = inst.dst;
    high.byte += RoundUp(high.ByteOf(inst.lanes - 1) + 4 - high.byte, thread.grf_bytes);
    for (int lane = 0; lane < inst.lanes; ++lane) values[lane] >>= 32;
    WriteLanes(thread, high, inst.lanes, enabled, values);
  }
}

}  // namespace

void ExecuteInteger(Thread& thread, const Instruction& inst, Mask enabled) {
  IntegerSources sources;
  auto& [a, b, c] = sources;
  for (int index = 0; index < inst.source_count; ++index)
    ReadIntegers(thread, inst.src[index], inst.lanes, enabled, sources[index]);
  if (inst.opcode == Opcode::kCmp) {
    Mask holds = 0;
    for (int lane = 0; lane < inst.lanes; ++lane) {
      a[lane] = CompareIntegers(inst, a[lane], b[lane]) ? ~uint64_t{0} : 0;
      holds |= Dword(a[lane] & 1) << lane;
    }
    WriteLanes(thread, inst.dst, inst.lanes, enabled, a);
    return WriteFlag(thread, inst, enabled, holds);
  }
  if (inst.opcode == Opcode::kSel) {
    const Mask first = PredicateLanes(thread, inst);
    for (int lane = 0; lane < inst.lanes; ++lane) {
      if (!(inst.condition == Condition::kNone ? HasLane(first, lane) : CompareIntegers(inst, a[lane], b[lane])))
        a[lane] = b[lane];
    }
  } else if (UsesAccumulator(inst.opcode)) {
    ComputeWithAccumulator(thread, inst, enabled, sources);
  } else {
    ComputeIntegers(inst, sources);
  }
  if (IsFloat(inst.dst.type) && !inst.copies_bits) return ConvertToFloats(thread, inst, enabled, a);
  // The finalizer neither folds nor makes these.
  if (inst.opcode == Opcode::kBfn || inst.opcode == Opcode::kXor || inst.opcode == Opcode::kRol ||
      inst.opcode == Opcode::kDp4a)
    Trace(thread, inst, enabled, a);
  WriteIntegers(thread, inst, enabled, a);
}

}  // namespace spillway::tools::emulate
