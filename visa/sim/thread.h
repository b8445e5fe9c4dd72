// The flow of control: one thread, whose channels part at branches and meet again at later blocks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "visa/sim/machine.h"
#include "visa/sim/run.h"
#include "visa/sim/steering.h"

namespace spillway::visa::sim {

struct RunPlan {
  std::span<const Unit> program;  // starts in the first
  Channels dispatch_mask;
  Steering& steering;
  const Observer& observer;
  const std::vector<bool>& probed;  // by instruction, or empty: whether what it reads is an event
  // In blocks. After the first count steering heads for the end, and after the second the run is given up.
  int64_t hurry_after;
  int64_t give_up_after;
};

struct RunOutcome {
  bool ended = false;
  int64_t blocks = 0;
  int64_t instructions = 0;
};

// Failures are left in the machine.
RunOutcome RunThread(Machine& machine, const RunPlan& plan);

}  // namespace spillway::visa::sim
