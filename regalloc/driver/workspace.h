// The large buffers of allocation, which outlive a kernel so that the next one need not grow them again.
#pragma once

#include "regalloc/color/coloring.h"

namespace spillway::regalloc {

struct Workspace {
  visa::Steps steps;
  spill::Values values;
  spill::Pieces pieces;
  spill::LinkIndex links;
  spill::Pressure pressure;
  spill::Occupancy occupancy;
  Constraints constraints;
  Webs webs;
};

}  // namespace spillway::regalloc
