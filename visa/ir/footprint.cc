#include "visa/ir/footprint.h"

#include <algorithm>

#include "visa/ir/message.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kDpasSrc2RowBytes = 32;
constexpr int kFlagHalfBits = 16;
constexpr int kLookupTableBytes = 64;

Footprint Span(int begin, int length) { return {.begin = begin, .end = begin + length}; }

Footprint OfFlagField(const Instruction& inst) {
  const int base = 8 * inst.flag().offset;
  if (inst.predicate == Predicate::kAny || inst.predicate == Predicate::kAll) {
    // Without a group, all of each half that the channels lie in has to be there.
    const int group = inst.predicate_group == 0 ? kFlagHalfBits : inst.predicate_group;
    const int first = inst.mask_offset / group * group;
    return Span(base + first, RoundUp(inst.mask_offset + inst.exec_size, group) - first);
  }
  Footprint footprint = Span(base + inst.mask_offset, inst.exec_size);
  footprint.GiveToChannels(inst, 1);
  return footprint;
}

Footprint OfAddressWords(const Instruction& inst, const Operand& operand) {
  if (operand.region.vertical != Region::kPerAddress) return Span(operand.offset, kAddressBytes);
  Footprint footprint = Span(operand.offset, kAddressBytes * CeilDiv(inst.exec_size, operand.region.width));
  if (operand.region.width == 1) footprint.GiveToChannels(inst, kAddressBytes);
  return footprint;
}

Footprint OfPayload(const Instruction& inst, Port port, int grf_bytes) {
  const Footprint lanes = PayloadLanesOf(inst, port, grf_bytes);
  // No mask protects the padding of a response, so it can overwrite what a parked channel keeps there.
  const bool writes_padding = port == Port::kDst && lanes.pitch * inst.exec_size != lanes.period;
  return writes_padding ? Span(lanes.begin, lanes.end - lanes.begin) : lanes;
}

// Where the precisions are not known, this is the most that the operand can be.
Footprint OfDpas(const Instruction& inst, Port port) {
  const int offset = inst[port].offset;
  if (port == Port::kSrc2) return Span(offset, DpasSrc2Rows(inst) * DpasSrc2RowBytes(inst));
  if (port == Port::kSrc3 || port == Port::kSrc4)
    return Span(offset, ScaleBytes(inst, port) + (inst.precisions.MayHaveTwoScales() ? kSecondScaleByte : 0));
  const int lane = port == Port::kSrc1 ? 4 : SizeOf(inst[port].type);
  const int rows = port == Port::kSrc1 ? CeilDiv(inst.function * inst.precisions.Src1Bytes(), 4) : inst.repeat_count;
  Footprint footprint = Span(offset, rows * lane * inst.exec_size);
  if (lane == 4) {
    footprint.GiveToChannels(inst, lane);
    footprint.period = 4 * inst.exec_size;
  }
  return footprint;
}

// The flag that the code borrows, and for a named barrier its id and a mask.
Footprint OfWorkspace(const Instruction& inst) {
  const int dwords = inst.opcode == Opcode::kBarrierWa ? 1 : inst.opcode == Opcode::kNamedBarrierWa ? 3 : 2;
  return Span(inst.dst().offset, 4 * dwords);
}

// Low halves in the first GRFs, high halves in the next. A narrow instruction leaves the rest of each GRF alone.
Footprint OfWideProduct(const Instruction& inst, int grf_bytes) {
  const int half = RoundUp(4 * inst.exec_size, grf_bytes);
  Footprint footprint = Span(inst.dst().offset, half + 4 * inst.exec_size);
  footprint.dense = half == 4 * inst.exec_size;
  footprint.element = 4;
  footprint.channels = 2 * inst.exec_size;
  footprint.region = {static_cast<uint8_t>(half / 4), inst.exec_size, 1};
  footprint.GiveToChannels(inst, 4);
  footprint.period = half;
  return footprint;
}

}  // namespace

int DpasSrc2RowBytes(const Instruction& inst) {
  return inst.precisions.known() ? inst.function * inst.precisions.Src2Bytes() : kDpasSrc2RowBytes;
}

bool IsPayload(const Instruction& inst, Port port) {
  if (IsScratchIntrinsic(inst.opcode)) return port != Port::kFlag;
  return IsSend(inst.opcode) &&
         (port == Port::kDst || port == Port::kSrc0 || (port == Port::kSrc1 && IsSplitSend(inst.opcode)));
}

Footprint PayloadLanesOf(const Instruction& inst, Port port, int grf_bytes) {
  const int rows = port == Port::kDst ? inst.dst_rows : port == Port::kSrc0 ? inst.src0_rows : inst.src1_rows;
  Footprint footprint = Span(inst[port].offset, rows * grf_bytes);
  if (inst.no_mask || !IsSend(inst.opcode)) return footprint;
  const PayloadLayout layout = LayoutOf(inst, port, grf_bytes);
  if (layout.lane_bytes == 0) return footprint;
  footprint.GiveToChannels(inst, layout.lane_bytes);
  footprint.period = RoundUp(layout.lane_bytes * inst.exec_size, grf_bytes);
  footprint.header = layout.header_rows * grf_bytes;
  return footprint;
}

bool IsBlockOperand(const Instruction& inst, Port port) {
  if (IsDpas(inst.opcode)) return port != Port::kFlag;
  if (IsLookup(inst.opcode)) return port == Port::kSrc0;
  return IsPayload(inst, port) || (IsWideProduct(inst.opcode) && port == Port::kDst);
}

uint64_t Footprint::SparseMask(Region region, int channels, int element, int first, int width) {
  uint64_t mask = 0;
  const uint64_t one = LowBits(element);
  for (int channel = 0; channel < channels; ++channel) {
    const int at = first + region.ElementOf(channel) * element;
    if (at >= 0 && at < width) mask |= one << at;
  }
  return mask;
}

Footprint GeneralFootprintOf(const Instruction& inst, Port port, int grf_bytes) {
  const Operand& operand = inst[port];
  if (!operand.is_storage()) return {};
  if (port == Port::kFlag) return Reads(inst, port) || Writes(inst, port) ? OfFlagField(inst) : Footprint();
  if (operand.indirect) return OfAddressWords(inst, operand);
  if (IsPayload(inst, port)) return OfPayload(inst, port, grf_bytes);
  if (IsDpas(inst.opcode)) return OfDpas(inst, port);
  if (IsWideProduct(inst.opcode) && port == Port::kDst) return OfWideProduct(inst, grf_bytes);
  if (IsLookup(inst.opcode) && port == Port::kSrc0) return Span(operand.offset, kLookupTableBytes);
  if (HasWorkspace(inst.opcode) && port == Port::kDst) return OfWorkspace(inst);
  if (OnlyNames(inst.opcode)) return {};
  if (inst.opcode == Opcode::kStackCall && port == Port::kSrc0) return Footprint::OfRegion(inst, operand, 1);
  if (IsBranch(inst.opcode)) return Footprint::OfRegion(inst, operand, inst.opcode == Opcode::kJmpi ? 1 : 2);
  return Footprint::OfRegion(inst, operand, IsSend(inst.opcode) ? 1 : inst.exec_size);
}

}  // namespace spillway::visa
