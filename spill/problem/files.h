// A register file as allocation sees it: the machine's description, with the host's settings applied.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "spill/problem/code.h"
#include "spill/problem/machine_access.h"
#include "visa/support/bit_set.h"

namespace spillway::spill {

// A *row* is what is allocated: a register, or the part of one that the settings name.
struct RowSpace {
  int file = 0;
  const host::FileSettings* settings = nullptr;
  int row_bytes = 0;
  int rows = 0;
  // The other rows are reserved: operands may name them, but nothing is allocated there.
  RegisterSet tracked;
  RegisterSet pool;  // those that any variable may take
  RegisterSet kept_by_calls;
  RegisterSet must_save;
  RegisterSet overwritten_by_subroutines;
  visa::ReadGeometry reads;
  bool packs = false;  // small variables may share a row
  // One of the banks in use. They all spill to the same place, though their costs may differ.
  visa::BankFacts bank;

  // Operands count in *units*, which are bytes or bits.
  int units_per_byte() const { return settings->counts_bits ? 8 : 1; }
  int row_units() const { return row_bytes * units_per_byte(); }
  bool AllowsSpillOf(int count) const;
};

const host::FileSettings& SettingsOf(const host::Problem& problem, int file);
int RowBytesOf(const visa::Target& target, const host::Problem& problem, int file);
int RowCountOf(const visa::Target& target, const host::Problem& problem, int file);

// The rows of an operand, from `first` up to `end`, in its variable or, if that is fixed, in the file.
struct OperandRows {
  VariableFacts facts;
  const host::FileSettings* settings = nullptr;
  int owner = host::kNone;  // kNone if it is fixed
  int row_bytes = 0;
  int first = 0;
  int end = 0;
};
OperandRows RowsOf(const visa::Target& target, const host::Problem& problem, const host::Operand& operand);

// The registers that an operand has to be in. Empty if it has no range.
inline RegisterSet RangeOf(const host::Operand& operand) {
  return RegisterSet::Range(operand.lowest_register, operand.highest_register + 1);
}

// The files that the variables are in, and those that they spill to. A file comes before the one that it spills to.
absl::StatusOr<std::vector<RowSpace>> FindRowSpaces(const Code& code);

}  // namespace spillway::spill
