// Which bytes an operand touches, and which channel touches each.
#pragma once

#include <algorithm>
#include <cstdint>

#include "visa/ir/kernel.h"
#include "visa/support/units.h"

namespace spillway::visa {

// Offsets count from the start of the operand's variable or register file. They are in bytes, except in the
// flag file, where they are in bits.
struct Footprint {
  int begin = 0;
  int end = 0;
  // The size of an element, and how elements are chosen. If `dense`, every unit in the range is touched.
  int element = 1;
  int channels = 1;
  Region region;
  bool dense = true;
  // If not zero, the access obeys the execution mask, and channel c owns the `pitch` units from
  // `begin + (c - first_channel) * pitch`, rounded down to a multiple of `pitch`. A message repeats that
  // pattern every `period` units, after `header` units that belong to no channel.
  int pitch = 0;
  int first_channel = 0;
  int period = 0;
  int header = 0;

  static Footprint OfRegion(const Instruction& inst, const Operand& operand, int channels);
  void GiveToChannels(const Instruction& inst, int units_each);

  void DisownChannels() { pitch = first_channel = period = header = 0; }
  bool empty() const { return begin == end; }
  // The touched units among the `width` from `start`, as a mask.
  uint64_t MaskAt(int start, int width) const {
    return dense ? BitRange(begin - start, std::min(end - start, width))
                 : SparseMask(region, channels, element, begin - start, width);
  }
  // How channels map to the `width` units from `start`. Equal values mean that each unit has the same owner;
  // kNoLanes that the units have none.
  int LanesAt(int start, int width) const;

 private:
  // By value, so that a caller's footprint can stay in registers.
  static uint64_t SparseMask(Region region, int channels, int element, int first, int width);
};

inline constexpr int kNoLanes = 0;

constexpr int UnitsPerByte(File file) { return file == File::kFlag ? 8 : 1; }

// Whether its GRF operands start on a GRF, and its result fills its last one.
constexpr bool MovesWholeGrfs(Opcode opcode) { return IsSend(opcode) || IsDpas(opcode) || IsScratchIntrinsic(opcode); }

// Whether the operand is the whole GRFs that a message or a spill moves.
bool IsPayload(const Instruction& inst, Port port);
// How the message lays such an operand out. Its footprint is the same, unless it is a response with padding.
Footprint PayloadLanesOf(const Instruction& inst, Port port, int grf_bytes);
// The two threads of a dpasw have half of its src2 each.
inline int DpasSrc2Rows(const Instruction& inst) {
  return inst.opcode == Opcode::kDpasw ? CeilDiv(inst.repeat_count, 2) : inst.repeat_count;
}
int DpasSrc2RowBytes(const Instruction& inst);
// A bdpas has a byte of src3 for each channel and one of src4 for each row, and may have as many again further on.
inline int ScaleBytes(const Instruction& inst, Port port) {
  return port == Port::kSrc3 ? inst.exec_size : inst.repeat_count;
}
inline constexpr int kSecondScaleByte = 32;
// Whether the footprint is only a bound, because the precisions are not known. The operand ends with its variable at
// the latest.
inline bool MayBeShorter(const Instruction& inst, Port port) {
  return IsDpas(inst.opcode) && !inst.precisions.known() && port > Port::kSrc0 && port < Port::kDst;
}
// Whether the instruction, and not a region, gives the operand its shape. Such an operand starts on a boundary.
bool IsBlockOperand(const Instruction& inst, Port port);

Footprint GeneralFootprintOf(const Instruction& inst, Port port, int grf_bytes);

// Whether it is GRFs with an element for each channel, as nine operands in ten are.
inline bool IsPlainRegion(const Instruction& inst, Port port) {
  return HasPlainRegions(inst.opcode) && port != Port::kFlag && inst[port].is_direct(File::kGrf);
}

// For an indirect operand, the address words. Empty for an operand that names no storage.
inline Footprint FootprintOf(const Instruction& inst, Port port, int grf_bytes) {
  return IsPlainRegion(inst, port) ? Footprint::OfRegion(inst, inst[port], inst.exec_size)
                                   : GeneralFootprintOf(inst, port, grf_bytes);
}

inline bool Reads(const Instruction& inst, Port port) {
  if (port == Port::kFlag) return inst.predicated();
  return port != Port::kDst || inst.dst().indirect;
}

inline bool Writes(const Instruction& inst, Port port) {
  if (port == Port::kFlag) return inst.writes_flag();
  return port == Port::kDst && !inst.dst().indirect;
}

// How a destination may lie relative to a source of the same instruction.
enum class Overlap : uint8_t {
  kAny,
  kSameOrApart,  // the same registers exactly, or none in common
  kApart,
  // The instruction runs as two halves, so the first GRF of the destination must not be the last of the source.
  kTwoHalves,
};

inline Overlap OverlapRule(const Instruction& inst, Port source, const Kernel& kernel) {
  // An indirect operand may be anywhere in its targets.
  const bool is_indirect = inst[source].indirect || inst.dst().indirect;
  if (HasPlainRegions(inst.opcode)) return is_indirect ? Overlap::kApart : Overlap::kTwoHalves;
  if (HasWorkspace(inst.opcode) || (IsLookup(inst.opcode) && source == Port::kSrc0)) return Overlap::kApart;
  if (IsSend(inst.opcode)) return kernel.sends_may_overlap() ? Overlap::kAny : Overlap::kApart;
  // A sum can be updated in place only if its elements keep their size.
  const bool is_sum = source == Port::kSrc0 && SizeOf(inst.src(0).type) == SizeOf(inst.dst().type);
  if (IsDpas(inst.opcode)) return is_sum ? Overlap::kSameOrApart : Overlap::kApart;
  // madw writes its result before it has read everything.
  return is_indirect || IsWideProduct(inst.opcode) ? Overlap::kApart : Overlap::kTwoHalves;
}

inline void Footprint::GiveToChannels(const Instruction& inst, int units_each) {
  if (inst.no_mask || !IsPowerOfTwo(units_each)) return;
  pitch = units_each;
  first_channel = inst.mask_offset;
}

inline Footprint Footprint::OfRegion(const Instruction& inst, const Operand& operand, int channels) {
  const int scale = UnitsPerByte(operand.file);
  Footprint footprint{.begin = scale * operand.offset, .element = scale * SizeOf(operand.type), .channels = channels};
  footprint.region = operand.region;
  const int stride = operand.region.UniformStride(channels);
  const int last = stride >= 0 ? (channels - 1) * stride : operand.region.LastElement(channels);
  footprint.end = footprint.begin + (last + 1) * footprint.element;
  footprint.dense = channels == 1 || stride == 0 || stride == 1;
  if (stride > 0 && channels > 1 && operand.file != File::kFlag && !IsBranch(inst.opcode))
    footprint.GiveToChannels(inst, stride * footprint.element);
  return footprint;
}

inline int Footprint::LanesAt(int start, int width) const {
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

}  // namespace spillway::visa
