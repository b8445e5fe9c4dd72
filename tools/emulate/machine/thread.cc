#include "tools/emulate/machine/thread.h"

#include <algorithm>

#include "tools/emulate/code/descriptors.h"
#include "visa/support/random.h"

namespace spillway::tools::emulate {
namespace {

// Calls `visit` with a zero of the integer type that has the size and the sign of `type`.
template <typename Visitor>
void WithStorage(Type type, Visitor visit) {
  switch (type) {
    case Type::kUb:
      return visit(uint8_t{});
    case Type::kB:
      return visit(int8_t{});
    case Type::kUw:
    case Type::kHf:
    case Type::kBf:
      return visit(uint16_t{});
    case Type::kW:
      return visit(int16_t{});
    case Type::kD:
      return visit(int32_t{});
    case Type::kUq:
    case Type::kQ:
    case Type::kDf:
      return visit(uint64_t{});
    default:
      return visit(uint32_t{});
  }
}

template <typename T>
uint64_t Widened(T value) {
  return static_cast<uint64_t>(static_cast<int64_t>(value));
}

uint64_t VectorElement(uint64_t bits, Type type, int lane) {
  if (type != Type::kF) return IsSigned(type) ? SignExtend(bits >> 4 * (lane % 8), 4) : bits >> 4 * (lane % 8) & 15;
  // A sign, three bits of exponent with a bias of 3, and four of fraction.
  const uint64_t small = bits >> 8 * (lane % 4);
  const uint64_t magnitude = small & 0x7F;
  return (small & 0x80) << 24 | (magnitude == 0 ? 0 : (magnitude + ((127 - 3) << 4)) << 19);
}

template <typename T>
void ReadRegisters(Thread& thread, const Operand& operand, int lanes, Mask enabled, Lanes& values) {
  const int byte = operand.byte;
  if (operand.kind == Operand::Kind::kDirect && operand.stride == 0) {
    std::fill_n(values.begin(), lanes, Widened(thread.Get<T>(byte)));
  } else if (operand.kind == Operand::Kind::kDirect && operand.stride == 1 && lanes >= 8) {
    // Groups of a fixed size are vectorised.
    for (int first = 0; first < lanes; first += 8) {
      const auto group = thread.Get<std::array<T, 8>>(byte + first * int{sizeof(T)});
      for (int lane = 0; lane < 8; ++lane) values[first + lane] = Widened(group[lane]);
    }
  } else if (operand.kind == Operand::Kind::kDirect) {
    for (int lane = 0; lane < lanes; ++lane)
      values[lane] = Widened(thread.Get<T>(byte + operand.ElementOf(lane) * int{sizeof(T)}));
  } else {
    for (int lane = 0; lane < lanes; ++lane) {
      const int at = LocateLane(thread, operand, lane);
      if (at < 0 && HasLane(enabled, lane)) thread.Fail("reads through an address that is outside the registers");
      values[lane] = at < 0 ? 0 : Widened(thread.Get<T>(at));
    }
  }
}

template <typename T>
void WriteRegisters(Thread& thread, const Operand& operand, int lanes, Mask enabled, const Lanes& values) {
  const int byte = operand.byte;
  if (operand.kind == Operand::Kind::kDirect && operand.stride == 1 && lanes >= 8 && enabled == LowBits(lanes)) {
    for (int first = 0; first < lanes; first += 8) {
      std::array<T, 8> group;
      for (int lane = 0; lane < 8; ++lane) group[lane] = static_cast<T>(values[first + lane]);
      thread.Set(byte + first * int{sizeof(T)}, group);
    }
    return;
  }
  const int pitch = operand.stride * int{sizeof(T)};
  for (Mask rest = enabled; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const int at = operand.is_indirect() ? LocateLane(thread, operand, lane) : byte + lane * pitch;
    if (at < 0) return thread.Fail("writes through an address that is outside the registers");
    thread.Set(at, static_cast<T>(values[lane]));
  }
}

}  // namespace

Mask PredicateLanes(const Thread& thread, const Instruction& inst) {
  if (inst.predicate == Predicate::kNone) return AllLanes(inst);
  auto bits = thread.Get<Mask>(kFlagsAt + 2 * inst.flag);
  if (inst.predicate != Predicate::kEach) {
    for (int first = 0; first < kMaxChannels; first += inst.predicate_group) {
      const auto group = static_cast<Mask>(BitRange(first, first + inst.predicate_group));
      const bool holds = inst.predicate == Predicate::kAny ? (bits & group) != 0 : (bits & group) == group;
      bits = holds ? bits | group : bits & ~group;
    }
  }
  return (inst.predicate_inverted ? ~bits : bits) >> inst.first_channel & AllLanes(inst);
}

void WriteFlag(Thread& thread, const Instruction& inst, Mask enabled, Mask values) {
  const int byte = kFlagsAt + 2 * inst.flag;
  const Mask kept = thread.Get<Mask>(byte) & ~(enabled << inst.first_channel);
  thread.Set<Mask>(byte, kept | (values & enabled) << inst.first_channel);
}

int LocateLane(const Thread& thread, const Operand& operand, int lane) {
  if (!operand.is_indirect()) return operand.ByteOf(lane);
  const bool by_row = operand.kind == Operand::Kind::kIndirectRows;
  const int address = thread.Get<uint16_t>(operand.byte + (by_row ? 2 * (lane / operand.width) : 0));
  const int size = SizeOf(operand.type);
  const int byte = ((address + static_cast<int>(operand.bits)) & 0xFFFF) + operand.ElementOf(lane) * size;
  return byte + size <= thread.program.grf_count * thread.grf_bytes ? byte : -1;
}

void ReadLanes(Thread& thread, const Operand& operand, int lanes, Mask enabled, Lanes& values) {
  const auto bits = static_cast<uint64_t>(operand.bits);
  WithStorage(operand.type, [&]<typename T>(T) {
    if (operand.kind == Operand::Kind::kImmediate || operand.kind == Operand::Kind::kNull) {
      std::fill_n(values.begin(), lanes, Widened(static_cast<T>(bits)));
    } else if (operand.kind == Operand::Kind::kVector) {
      for (int lane = 0; lane < lanes; ++lane) values[lane] = VectorElement(bits, operand.type, lane);
    } else {
      ReadRegisters<T>(thread, operand, lanes, enabled, values);
    }
  });
}

void WriteLanes(Thread& thread, const Operand& operand, int lanes, Mask enabled, const Lanes& values) {
  if (operand.kind == Operand::Kind::kNull) return;
  WithStorage(operand.type, [&]<typename T>(T) { WriteRegisters<T>(thread, operand, lanes, enabled, values); });
  const bool is_accumulator = operand.byte >= kAccumulatorAt && operand.byte < kFlagsAt;
  if (!is_accumulator || (operand.type != Type::kD && operand.type != Type::kUd)) return;
  for (int lane = 0; lane < lanes; ++lane) {
    if (HasLane(enabled, lane))
      thread.accumulator_high[(operand.ByteOf(lane) - kAccumulatorAt) / 4] = static_cast<uint32_t>(values[lane] >> 32);
  }
}

Operand ImplicitAccumulator(const Thread& thread, const Instruction& inst) {
  // It starts at the same place in its register as the destination.
  const int offset = inst.dst.is_grf() ? inst.dst.byte % thread.grf_bytes : 0;
  return {.kind = Operand::Kind::kDirect, .type = inst.dst.type, .stride = 1, .byte = kAccumulatorAt + offset};
}

void Trace(Thread& thread, const Instruction& inst, Mask enabled, const Lanes& values) {
  if (inst.no_mask) return;
  const uint64_t bits = LowBits(BitsOf(inst.dst.type));
  for (int first = 0; first < inst.lanes; first += 8) {
    uint64_t hash = 0;
    for (int lane = first; lane < std::min<int>(first + 8, inst.lanes); ++lane) {
      if (HasLane(enabled, lane)) hash += std::rotl(values[lane] & bits, 7 * (lane - first));
    }
    if ((enabled >> first & 0xFF) != 0) thread.trace.push_back(Mix(0, hash));
  }
}

}  // namespace spillway::tools::emulate
