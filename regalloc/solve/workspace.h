// What the passes over a file share: the request, and large buffers that outlive a problem for the next one to use.
#pragma once

#include "regalloc/color/coloring.h"
#include "regalloc/log/log.h"
#include "spill/plan/timetable.h"
#include "spill/spill_manager.h"
#include "spillway/host.h"

namespace spillway::regalloc {

struct Request {
  const host::Options& options;
  Log log;
};

// What a Board refers to.
struct Coloring {
  spill::Pieces pieces;
  spill::Occupancy occupancy;
  Constraints constraints;
  Webs webs;
};

struct Workspace {
  spill::SpillManager manager;
  spill::Timetable timetable;
  spill::Values values;
  spill::LinkIndex links;
  spill::Pressure pressure;
  Coloring current;
  Coloring best;  // set aside while another is tried
};

}  // namespace spillway::regalloc
