// What instructions demand of the registers of their operands, beyond not overwriting anything live, and what they
// would like.
#pragma once

#include <cstdint>

#include "spill/ranges/pieces.h"
#include "visa/support/lists.h"

namespace spillway::regalloc {

using spill::PieceId;

// A rule for the register of one piece. Distances are that register less the register of `other`.
struct Constraint {
  enum class Kind : uint8_t {
    kWithin,        // the register is from `low` to `high`
    kUnsaved,       // it and the `high` registers after it are none that must be saved
    kApart,         // the distance is not from `low` to `high`
    kApartOrSame,   // the same, but 0 is allowed
    kCopy,          // a distance of 0 makes a copy vanish. With no `other`, the host prefers register `low`
    kReadTogether,  // both are sources of one instruction, so they should be in different banks
    kStreamed,      // the same, in a stream. `low` is the piece's port
  };

  PieceId other;
  int16_t low = 0;
  int16_t high = 0;
  Kind kind = Kind::kWithin;
  bool with_third_read = false;  // of kReadTogether

  // The register that a kCopy asks for, which is negative until `other` is placed.
  int WishedFor(const spill::Pieces& pieces) const { return other.valid() ? pieces[other].reg : low; }
};

// A set of kinds.
using ConstraintKinds = uint8_t;
constexpr ConstraintKinds BitOf(Constraint::Kind kind) {
  return static_cast<ConstraintKinds>(1 << static_cast<int>(kind));
}

// The others are wishes.
inline constexpr ConstraintKinds kHardKinds = BitOf(Constraint::Kind::kWithin) | BitOf(Constraint::Kind::kUnsaved) |
                                              BitOf(Constraint::Kind::kApart) | BitOf(Constraint::Kind::kApartOrSame);

struct Constraints {
  Lists<PieceId, Constraint> of_piece;
  IdVector<PieceId, ConstraintKinds> kinds;  // lets colouring skip lists that have nothing for it
};

void FindConstraints(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                     bool with_banks, Constraints& constraints);

}  // namespace spillway::regalloc
