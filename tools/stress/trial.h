// A kernel and everything that is asked of its allocation, in a form that `spillsim alloc` can repeat.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spillway/allocator.h"
#include "visa/ir/kernel.h"
#include "visa/support/random.h"

namespace spillway::stress {

struct Trial {
  visa::Kernel kernel;
  bool varied_target = false;
  bool legalize = false;
  std::optional<double> grf_threshold;  // if set, the allocator picks the register mode
  Options options;
  // In place of Options::force_spill, since ids change while a kernel is reduced.
  std::vector<std::string> forced_names;
};

// Any options that are valid for the kernel. A budget near `pressure_grfs` makes it spill.
Trial PlanTrial(visa::Kernel kernel, int pressure_grfs, Random& random);

// Asks for a little less. False if the trial already has the whole machine.
bool Loosen(Trial& trial, bool short_of_grfs);

// The flags of `spillsim alloc`, other than --target.
std::string FlagsOf(const Trial& trial);

}  // namespace spillway::stress
