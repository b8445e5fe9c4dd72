// An allocated kernel, and what is known about it.
#pragma once

#include <optional>
#include <vector>

#include "regalloc/driver/insight.h"
#include "regalloc/driver/traffic.h"
#include "spill/g4/apply.h"

namespace spillway::regalloc {

struct AllocStats {
  int peak_pressure_grfs = 0;  // before spilling
  int available_grfs = 0;      // for variables: the budget, less r0, its copy and whatever else is set aside
  int used_grfs = 0;           // one more than the highest GRF that holds a variable
  Traffic traffic;
  int moves = 0;
  int rematerializations = 0;
  int flag_and_address_spills = 0;  // stores and fills
  int removed_instructions = 0;
  // The end of the spill area, or with a stack of this kernel's or function's frame.
  int scratch_bytes = 0;
  int frame_bytes = 0;
};

struct Allocation {
  visa::Kernel kernel;
  AllocStats stats;
  RegisterSet reserved_grfs;                // those that hold no variable but what the input has placed there
  std::optional<int> header_grf;            // the one of them that is for the spill messages
  std::vector<g4::MovedBytes> moved_bytes;  // at Stage::kIntrinsics, in the order of their notes
  Insight insight;                          // if it was asked for
};

}  // namespace spillway::regalloc
