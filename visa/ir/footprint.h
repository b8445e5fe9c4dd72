// Which bytes an operand touches, and which channel touches each.
#pragma once

#include <cstdint>

#include "visa/ir/kernel.h"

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

  bool empty() const { return begin == end; }
  // The touched units among the `width` from `start`, as a mask.
  uint64_t MaskAt(int start, int width) const;
  // How channels map to the `width` units from `start`. Equal values mean that each unit has the same owner;
  // kNoLanes that the units have none.
  int LanesAt(int start, int width) const;
};

inline constexpr int kNoLanes = 0;

constexpr int UnitsPerByte(File file) { return file == File::kFlag ? 8 : 1; }

// For an indirect operand, the address words. Empty for an operand that names no storage.
Footprint FootprintOf(const Instruction& inst, Port port, int grf_bytes);

bool Reads(const Instruction& inst, Port port);
bool Writes(const Instruction& inst, Port port);

// How a destination may lie relative to a source of the same instruction.
enum class Overlap : uint8_t {
  kAny,
  kSameOrApart,  // the same registers exactly, or none in common
  kApart,
  // The instruction runs as two halves, so the first GRF of the destination must not be the last of the source.
  kTwoHalves,
};

Overlap OverlapRule(const Instruction& inst, Port source, const IntelRules& rules);

}  // namespace spillway::visa
