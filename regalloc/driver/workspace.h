// The large buffers of allocation, which outlive a kernel so that the next one need not grow them again.
#pragma once

#include <atomic>

#include "regalloc/color/coloring.h"

namespace spillway::regalloc {

// What a Board refers to.
struct Coloring {
  spill::Pieces pieces;
  spill::Occupancy occupancy;
  Constraints constraints;
  Webs webs;
};

struct Workspace {
  std::atomic<bool> in_use = false;
  visa::Steps steps;
  spill::Values values;
  spill::LinkIndex links;
  spill::Pressure pressure;
  Coloring current;
  Coloring best;  // set aside while another is tried
};

}  // namespace spillway::regalloc
