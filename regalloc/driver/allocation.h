// An allocated kernel, and what is known about it.
#pragma once

#include <optional>
#include <vector>

#include "regalloc/driver/insight.h"
#include "spill/g4/apply.h"
#include "spillway/allocator.h"

namespace spillway::regalloc {

struct Allocation {
  visa::Kernel kernel;
  Statistics stats;
  // The end of the spill area, or with a stack of this kernel's or function's frame.
  int scratch_bytes = 0;
  int frame_bytes = 0;
  RegisterSet reserved_grfs;                // those that hold no variable but what the input has placed there
  std::optional<int> header_grf;            // the one of them that is for the spill messages
  std::vector<g4::MovedBytes> moved_bytes;  // at Stage::kIntrinsics, in the order of their notes
  Insight insight;                          // if it was asked for
};

}  // namespace spillway::regalloc
