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
  visa::InstId writer;  // invalid if it is written in another block
};

// The GRFs come first, and then the rows of the kernel's scratch. The lives of a row are in layout order.
absl::StatusOr<std::vector<std::vector<RowLife>>> FindRowLives(const visa::Listing& listing,
                                                               const visa::ListingFlow& flow);

}  // namespace spillway::tools
