// What the passes over a file share: the request, and large buffers that outlive a problem for the next one to use.
#pragma once

#include "regalloc/color/coloring.h"
#include "regalloc/color/short_pass.h"
#include "regalloc/log/log.h"
#include "spill/spill_manager.h"
#include "spillway/host.h"

namespace spillway::regalloc {

// All that differs between the tiers.
struct Effort {
  Order order = Order::kWidestFirst;
  bool shares_cells = true;  // by channel or by value
  bool refines_plan = true;  // takes evictions back, adds headroom, and makes further attempts
  bool follows_time = true;  // renames, avoids read conflicts, and moves messages
};
inline constexpr Effort kLinearEffort{Order::kByStart, false, false, false};

struct Request {
  const host::Options& options;
  Effort effort = options.linear ? kLinearEffort : Effort();
  Log log{options.logger, options.log_level};
  bool checks = kChecksInvariants || options.self_check;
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
  BankMasks banks;
  spill::Values values;
  spill::LinkIndex links;
  spill::Pressure pressure;
  Coloring current;
  Coloring best;  // set aside while another is tried

  absl::Status Start(const visa::Target& target, const host::Problem& problem, bool traces) {
    values.shorts().Reset(Count(problem.variables));
    return manager.Start(target, problem, traces);
  }
  Pace pace() { return {timetable, banks}; }
};

}  // namespace spillway::regalloc
