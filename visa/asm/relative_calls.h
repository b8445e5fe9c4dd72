// Finds the call distances that IGC's fused-call workaround leaves open.
//
// An indirect call on Xe-LP takes a distance, not an address. For each such call the workaround subtracts `ip` from
// the address, then adds a dummy constant in place of the distance from there to the call, which is only known
// after encoding. One block does so twice, for the call that its goto leads to and then for the one in the next block.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

struct RelativeCall {
  InstId reads_ip;
  InstId adds_distance;
  InstId call;
};

// Fails if a dummy constant follows a read of `ip` in any other arrangement.
absl::StatusOr<std::vector<RelativeCall>> FindRelativeCalls(const Kernel& kernel);

}  // namespace spillway::visa
