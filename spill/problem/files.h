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

// The files that the variables are in, and those that they spill to. A file comes before the one that it spills to.
absl::StatusOr<std::vector<RowSpace>> FindRowSpaces(const Code& code);

}  // namespace spillway::spill
