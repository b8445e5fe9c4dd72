// When each GRF and each row of scratch holds something that IGC's code reads later. Indirect reads are not seen.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "tools/listing/listing_flow.h"

namespace spillway::tools {

// From a write, or the start of a block, to the last read.
struct RowLife {
  int first = 0;
  int last = 0;
  visa::InstId writer;   // one of those that reach it; invalid for what is there at entry
  bool is_copy = false;  // it is in scratch, and a GRF has the same
  visa::BlockId leaves;  // its block, if it outlives that
};

// The GRFs come first, and then the rows of the kernel's scratch. The lives of a row are in layout order.
using RowLives = std::vector<std::vector<RowLife>>;
absl::StatusOr<RowLives> FindRowLives(const visa::Listing& listing, const visa::ListingFlow& flow);

// For each instruction, the rows that are alive, without copies.
struct RowPressure {
  std::vector<int> all;
  std::vector<int> in_scratch;
};
RowPressure PressureOf(const RowLives& lives, const visa::Kernel& kernel);

}  // namespace spillway::tools
