// The two things that the proof relates, both cut into rows of at most 64 units.
//
// A *value* is a row of the input's storage: of a variable, or of a register that the input names itself. A *place*
// is a row of the output's storage: a register or a GRF's worth of scratch. A unit is a byte, or a bit of a flag.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "regalloc/check/finding.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/footprint.h"
#include "visa/support/units.h"

namespace spillway::regalloc::check {

using ValueId = Id<struct ValueTag>;
using PlaceId = Id<struct PlaceTag>;

inline constexpr uint64_t kWholeRow = ~uint64_t{0};

constexpr uint64_t ShiftUp(uint64_t mask, int units) {
  if (units <= -64 || units >= 64) return 0;
  return units >= 0 ? mask << units : mask >> -units;
}

// Moves a mask up by `bytes`, into a row that may count other units. A byte is in it if any of its bits is.
constexpr uint64_t Translate(uint64_t mask, bool from_bits, int bytes, bool to_bits) {
  if (from_bits == to_bits) return ShiftUp(mask, from_bits ? 8 * bytes : bytes);
  uint64_t result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const uint64_t bits = uint64_t{0xFF} << 8 * byte;
    if (from_bits && (mask & bits) != 0) result |= ShiftUp(1, byte + bytes);
    if (to_bits && (mask & ShiftUp(1, byte - bytes)) != 0) result |= bits;
  }
  return result;
}

// The same for a result of Footprint::LanesAt, which keeps the row's position above its low 8 bits.
constexpr int TranslateLanes(int lanes, bool from_bits, int bytes, bool to_bits) {
  if (lanes == kNoLanes || from_bits != to_bits) return kNoLanes;
  return lanes - (from_bits ? 8 * bytes : bytes) * (1 << 8);
}

// The part of an extent that lies in one row. Byte b of that row goes with byte b + shift of `other_row`.
struct Slice {
  int row = 0;
  uint64_t mask = 0;
  int lanes = kNoLanes;
  int other_row = -1;
  int shift = 0;
};

// What an operand touches in a run of consecutive values or places.
struct Extent {
  int first_row = 0;
  int size_bytes = 0;  // of the run; the footprint may reach further
  int row_bytes = 1;
  bool bits = false;
  int offset = 0;  // the byte of the run that the operand names
  Footprint footprint;

  template <typename Visit>
  void ForEachRow(Visit visit) const {
    const int scale = bits ? 8 : 1;
    const int width = scale * row_bytes;
    const int end = std::min(footprint.end, scale * size_bytes);
    for (int row = footprint.begin / width; row * width < end && !footprint.empty(); ++row) {
      const uint64_t mask = footprint.MaskAt(row * width, width) & LowBits(end - row * width);
      if (mask != 0) visit(Slice{first_row + row, mask, footprint.LanesAt(row * width, width)});
    }
  }

  // Lays the two extents over each other, offset on offset, and cuts this one at the rows of both.
  template <typename Visit>
  void ForEachSlice(const Extent& other, Visit visit) const {
    ForEachRow([&](Slice slice) {
      const int start = (slice.row - first_row) * row_bytes - offset + other.offset;
      const int scale = bits ? 8 : 1;
      for (int row = std::max(start, 0) / other.row_bytes; slice.mask != 0; ++row) {
        const int shift = start - row * other.row_bytes;
        const uint64_t mask = slice.mask & LowBits(scale * (other.row_bytes - shift));
        const bool inside = row * other.row_bytes < other.size_bytes;
        if (mask != 0) visit(Slice{slice.row, mask, slice.lanes, inside ? other.first_row + row : -1, shift});
        slice.mask &= ~mask;
      }
    });
  }
};

// Numbers values and places. Both begin with the registers, so value n is what the input keeps in place n.
class RowTable {
 public:
  RowTable(const Kernel& input, const FlowGraph& graph);

  int grf_bytes() const { return grf_bytes_; }
  int register_count() const { return first_scratch_; }
  IdRange<PlaceId> flags_and_address() const { return {PlaceId(first_flag_), PlaceId(first_scratch_)}; }
  int place_count() const { return first_scratch_ + CeilDiv(input_.target->intel().max_scratch_bytes, grf_bytes_); }
  int value_count() const { return owners_.size(); }
  // Values from value_count() on are the symbols of symbols.h.
  bool IsSymbol(ValueId value) const { return value.index() >= value_count(); }
  bool CountsBits(ValueId value) const { return !IsSymbol(value) && owners_[value].bits; }
  bool CountsBits(PlaceId place) const { return place.index() >= first_flag_ && place.index() < address_; }

  // Extents of values. An operand that is not in an allocated file has an empty one.
  Extent OfInput(const Instruction& inst, Port port) const;
  Extent OfVariable(VarId variable) const;
  // The same, without the bits of a narrow flag that are beyond its size.
  Extent AsDeclared(VarId variable) const;
  ValueId ReturnAddressOf(RoutineId routine) const { return ValueId(first_return_address_ + routine.index()); }
  // Extents of places.
  Extent OfOutput(const Instruction& inst, Port port) const;
  Extent OfRegisters(File file, int offset, int bytes) const;
  Extent OfScratch(int offset, int bytes) const;

  // `byte 12 of V7`, and `r10.12`.
  std::string Describe(ValueId value, int unit) const;
  std::string Describe(PlaceId place, int byte) const;

 private:
  struct Owner {
    VarId variable;
    bool bits = false;
  };

  // On the input's machine.
  Footprint FootprintOn(const Instruction& inst, Port port) const;
  int RowBytes(File file) const;
  File FileOfRegister(int row) const;

  const Kernel& input_;
  int grf_bytes_;
  int address_bytes_;
  int first_flag_;
  int address_;
  int first_scratch_;
  int first_return_address_;
  IdVector<VarId, int> first_values_;
  IdVector<ValueId, Owner> owners_;
};

// Whether the operand is a variable or register of a file that is allocated. For an indirect one, its address is.
inline bool IsAllocated(const Operand& operand) { return operand.is_storage() && operand.file < File::kAccumulator; }

}  // namespace spillway::regalloc::check
