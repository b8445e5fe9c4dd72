// The control flow of a listing, as its channels take it.
#pragma once

#include "absl/status/statusor.h"
#include "tools/listing/listing.h"
#include "visa/flow/loops.h"

namespace spillway::visa {

struct ListingFlow {
  // A stack-call function is a routine like a subroutine. A call that closes a recursion has no callee.
  FlowGraph graph;
  LoopForest loops;
  std::vector<FlowEdge> recursive_calls;  // those, to the first block of what they call
};

// The listing must have code.
absl::StatusOr<ListingFlow> FindListingFlow(const Listing& listing);

}  // namespace spillway::visa
