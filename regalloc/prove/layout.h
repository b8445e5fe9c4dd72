// The sizes and positions that a valid problem implies, and one numbering for all of a machine's storage.
//
// A *unit* is a byte, or a bit in a file that counts bits. A *row* is a register's worth of a variable's units. The
// fixed variables of a file have no rows of their own, and name those of the file.
#pragma once

#include <cstdint>
#include <vector>

#include "spillway/answer.h"
#include "visa/support/id.h"
#include "visa/support/units.h"
#include "visa/target/target.h"

namespace spillway::regalloc::prove {

using RowId = Id<struct RowTag>;

// A bit of a register file or of the spill area.
using Address = int64_t;
inline constexpr Address kNoAddress = -1;

struct FileShape {
  host::FileSettings settings;
  int register_bytes = 0;
  int registers = 0;
  int unit_bits = 8;
  RowId first_row;

  int register_bits() const { return 8 * register_bytes; }
  int row_units() const { return register_bits() / unit_bits; }
};

// One of the banks in which a variable may be.
struct Stop {
  int file = 0;  // Layout::memory() for the spill area
  bool has_moves = false;
};

struct VariableShape {
  int file = 0;
  int size_bytes = 0;
  int64_t alignment_bytes = 1;
  RowId first_row;
  int first_unit = 0;           // from the start of `first_row`
  bool follows_thread = false;  // its channels are Channels::kAll
  bool pinned = false;          // it has to keep one place
  bool homed = false;           // it arrives, is fixed, or has an indirect or implied operand
  bool may_use_avoided = false;
};

// Channel c owns the `pitch` units from `c * pitch - phase` of a row. A pitch of 0 means that no owner is known.
struct Owners {
  int pitch = 0;
  int phase = 0;

  bool operator==(const Owners&) const = default;
};

// Some units of a row, and where the whole row would begin.
struct Slice {
  RowId row;
  int unit_bits = 8;
  uint64_t mask = 0;
  Address address = kNoAddress;
  Owners owners;
};

// Indices into one of the vectors of a problem.
struct Indices {
  int first = 0;
  int end = 0;
};

class Layout {
 public:
  Layout(const visa::Target& target, const host::Problem& problem);

  const host::Problem& problem() const { return problem_; }
  int row_count() const { return row_count_; }
  // The spill area counts as one more file, after the machine's.
  int memory() const { return Count(files_); }
  const FileShape& file(int index) const { return files_[index]; }
  const VariableShape& variable(int index) const { return variables_[index]; }
  const FileShape& FileOf(int variable) const { return files_[variables_[variable].file]; }
  bool IsFixed(int variable) const { return problem_.variables[variable].fixed_byte != host::kNone; }
  // The variable's own bank, and then each that the one before spills to.
  const std::vector<Stop>& RouteOf(int variable) const { return routes_[problem_.variables[variable].register_class]; }

  Indices InstructionsOf(int block) const;
  Indices OperandsOf(int instruction) const;
  int UnitsOf(const host::Operand& operand) const;
  bool IgnoresMask(const host::Operand& operand) const;

  static Address StartOf(int file) { return Address{file + 1} << kFileShift; }
  static int FileAt(Address address) { return static_cast<int>(address >> kFileShift) - 1; }
  Address AddressOf(const host::Place& place) const;
  // Where the variable would begin, given the place of one of its operands.
  Address BaseOf(const host::Operand& operand, const host::Place& place) const;
  Address FixedAddressOf(int variable) const;
  // In units, from the first of the operand to the start of a row of its variable.
  int DistanceTo(RowId row, const host::Operand& operand) const;

  // The rows that an operand touches if its variable begins at `base`, but for the reserved ones of a fixed variable.
  std::vector<Slice> SlicesOf(const host::Operand& operand, Address base) const;

 private:
  static constexpr int kFileShift = 40;

  void AddFiles(const visa::TargetDescription& description, int mode);
  void AddVariables(const visa::Target& target, int mode);
  void AddDemandsOfCode();
  Owners OwnersAt(const host::Operand& operand, int start) const;

  const host::Problem& problem_;
  std::vector<FileShape> files_;
  std::vector<VariableShape> variables_;
  std::vector<std::vector<Stop>> routes_;  // by class
  int row_count_ = 0;
  bool has_channels_;
};

inline bool IsWrite(const host::Operand& operand) {
  return operand.effect == host::Effect::kWrite || operand.effect == host::Effect::kMayWrite;
}

// Whether it drops a copy that is not in registers. The proof then finds the result wherever the source is.
inline bool DropsUnplacedCopy(const host::Edit& edit, const host::Problem& problem, const host::Answer& answer) {
  if (edit.kind != host::EditKind::kDropCopy) return false;
  const host::Instruction& inst = problem.instructions[edit.instruction];
  return inst.kind == host::InstructionKind::kCopy &&
         answer.places[inst.first_operand].kind != host::PlaceKind::kRegister;
}

inline bool IsDrop(const host::Edit& edit) {
  return edit.kind == host::EditKind::kDropCopy || edit.kind == host::EditKind::kDropDefinition;
}

}  // namespace spillway::regalloc::prove
