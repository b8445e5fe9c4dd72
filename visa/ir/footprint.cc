#include "visa/ir/footprint.h"

#include <algorithm>
#include <bit>

#include "visa/ir/message.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kAddressBytes = 2;
constexpr int kDpasSrc2RowBytes = 32;

Footprint Span(int begin, int length) { return {.begin = begin, .end = begin + length}; }

void GiveToChannels(const Instruction& inst, int pitch, Footprint& footprint) {
  if (inst.no_mask || !std::has_single_bit(static_cast<unsigned>(pitch))) return;
  footprint.pitch = pitch;
  footprint.first_channel = inst.mask_offset;
}

Footprint OfFlagField(const Instruction& inst) {
  const int base = 8 * inst.flag().offset;
  if (inst.predicate == Predicate::kAny || inst.predicate == Predicate::kAll) {
    const int group = inst.predicate_group;
    const int first = inst.mask_offset / group * group;
    return Span(base + first, RoundUp(inst.mask_offset + inst.exec_size, group) - first);
  }
  Footprint footprint = Span(base + inst.mask_offset, inst.exec_size);
  GiveToChannels(inst, 1, footprint);
  return footprint;
}

Footprint OfAddressWords(const Instruction& inst, const Operand& operand) {
  if (operand.region.vertical != Region::kPerAddress) return Span(operand.offset, kAddressBytes);
  Footprint footprint = Span(operand.offset, kAddressBytes * CeilDiv(inst.exec_size, operand.region.width));
  if (operand.region.width == 1) GiveToChannels(inst, kAddressBytes, footprint);
  return footprint;
}

Footprint OfPayload(const Instruction& inst, Port port, int grf_bytes) {
  const int rows = port == Port::kDst ? inst.dst_rows : port == Port::kSrc0 ? inst.src0_rows : inst.src1_rows;
  Footprint footprint = Span(inst[port].offset, rows * grf_bytes);
  if (inst.no_mask || !IsSend(inst.opcode)) return footprint;
  const PayloadLayout layout = LayoutOf(inst, port, grf_bytes);
  if (layout.lane_bytes == 0) return footprint;
  GiveToChannels(inst, layout.lane_bytes, footprint);
  footprint.period = RoundUp(layout.lane_bytes * inst.exec_size, grf_bytes);
  footprint.header = layout.header_rows * grf_bytes;
  return footprint;
}

Footprint OfDpas(const Instruction& inst, Port port) {
  const int row = 4 * inst.exec_size;
  if (port == Port::kSrc2) return Span(inst[port].offset, inst.repeat_count * kDpasSrc2RowBytes);
  const int lane = port == Port::kSrc1 ? 4 : SizeOf(inst[port].type);
  const int rows = port == Port::kSrc1 ? inst.function : inst.repeat_count;
  Footprint footprint = Span(inst[port].offset, rows * lane * inst.exec_size);
  if (lane == 4) {
    GiveToChannels(inst, lane, footprint);
    footprint.period = row;
  }
  return footprint;
}

// Low halves in the first GRFs, high halves in the next.
Footprint OfWideProduct(const Instruction& inst, int grf_bytes) {
  const int half = RoundUp(4 * inst.exec_size, grf_bytes);
  Footprint footprint = Span(inst.dst().offset, 2 * half);
  GiveToChannels(inst, 4, footprint);
  footprint.period = half;
  return footprint;
}

// The distance between neighbouring channels in elements, or -1 if it varies.
int UniformStride(Region region, int channels) {
  if (region.width == 1) return region.vertical;
  if (region.width >= channels || region.vertical == region.width * region.horizontal) return region.horizontal;
  return -1;
}

Footprint OfRegion(const Instruction& inst, const Operand& operand, int channels) {
  const int scale = UnitsPerByte(operand.file);
  Footprint footprint{.begin = scale * operand.offset, .element = scale * SizeOf(operand.type), .channels = channels};
  footprint.region = operand.region;
  footprint.end = footprint.begin + (operand.region.ElementOf(channels - 1) + 1) * footprint.element;
  const int stride = UniformStride(operand.region, channels);
  footprint.dense = channels == 1 || stride == 0 || stride == 1;
  if (stride > 0 && channels > 1 && operand.file != File::kFlag && !IsBranch(inst.opcode)) {
    GiveToChannels(inst, stride * footprint.element, footprint);
  }
  return footprint;
}

bool IsPayload(const Instruction& inst, Port port) {
  if (inst.opcode == Opcode::kSpill || inst.opcode == Opcode::kFill) return true;
  return IsSend(inst.opcode) &&
         (port == Port::kDst || port == Port::kSrc0 || (port == Port::kSrc1 && IsSplitSend(inst.opcode)));
}

}  // namespace

uint64_t Footprint::MaskAt(int start, int width) const {
  if (dense) return BitRange(begin - start, std::min(end - start, width));
  uint64_t mask = 0;
  const uint64_t one = LowBits(element);
  for (int channel = 0; channel < channels; ++channel) {
    const int at = begin + region.ElementOf(channel) * element - start;
    if (at >= 0 && at < width) mask |= one << at;
  }
  return mask;
}

int Footprint::LanesAt(int start, int width) const {
  if (pitch == 0 || (header != 0 && start < begin + header)) return kNoLanes;
  int distance = start - (begin & -pitch) - header;
  if (period != 0) {
    if (distance < 0 || width > period) return kNoLanes;
    distance %= period;
  }
  // The pitch, and where `start` would be if channel 0 began at a fixed origin.
  constexpr int kOrigin = 1 << 16;
  return (kOrigin + distance + first_channel * pitch) << 8 | pitch;
}

Footprint FootprintOf(const Instruction& inst, Port port, int grf_bytes) {
  const Operand& operand = inst[port];
  if (!operand.is_storage()) return {};
  if (port == Port::kFlag) return Reads(inst, port) || Writes(inst, port) ? OfFlagField(inst) : Footprint();
  if (operand.indirect) return OfAddressWords(inst, operand);
  if (inst.opcode < Opcode::kMadw) return OfRegion(inst, operand, inst.exec_size);
  if (IsPayload(inst, port)) return OfPayload(inst, port, grf_bytes);
  if (IsDpas(inst.opcode)) return OfDpas(inst, port);
  if (inst.opcode == Opcode::kMadw && port == Port::kDst) return OfWideProduct(inst, grf_bytes);
  if (inst.opcode == Opcode::kPseudoKill || inst.opcode == Opcode::kLifetimeEnd) return {};
  if (inst.opcode == Opcode::kStackCall && port == Port::kSrc0) return OfRegion(inst, operand, 1);
  if (IsBranch(inst.opcode)) return OfRegion(inst, operand, inst.opcode == Opcode::kJmpi ? 1 : 2);
  return OfRegion(inst, operand, IsSend(inst.opcode) ? 1 : inst.exec_size);
}

bool Reads(const Instruction& inst, Port port) {
  if (port == Port::kFlag) return inst.predicated();
  return port != Port::kDst || inst.dst().indirect;
}

bool Writes(const Instruction& inst, Port port) {
  if (port == Port::kFlag) return inst.writes_flag();
  return port == Port::kDst && !inst.dst().indirect;
}

Overlap OverlapRule(const Instruction& inst, Port source, const IntelRules& rules) {
  if (IsSend(inst.opcode)) return rules.send_may_overlap ? Overlap::kAny : Overlap::kApart;
  if (IsDpas(inst.opcode)) return source == Port::kSrc0 ? Overlap::kSameOrApart : Overlap::kApart;
  // An indirect operand may be anywhere in its targets. madw writes its result before it has read everything.
  if (inst[source].indirect || inst.dst().indirect || inst.opcode == Opcode::kMadw) return Overlap::kApart;
  return Overlap::kTwoHalves;
}

}  // namespace spillway::visa
