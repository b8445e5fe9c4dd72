// The flags that steer an allocation, shared by the commands that make one.
#pragma once

#include <string>

#include "regalloc/driver/options.h"
#include "tools/cli/command.h"

namespace spillway::tools {

struct AllocFlags {
  std::string mode = "color";
  std::string emit = "g4";
  std::string message = "auto";
  std::string force_spill;
  std::string reserve;
  std::string spill_sizes;
  int budget = 0;
  int spill_offset = 0;
  bool skip_leaf_descriptor = false;

  void Declare(Arguments& arguments);
  // Only those that change the problem, and not how it is solved or what is emitted.
  void DeclareLimits(Arguments& arguments);
  // Fails if --force-spill names a variable that the kernel lacks, or --reserve is no list of registers.
  absl::StatusOr<regalloc::AllocOptions> For(const visa::Kernel& kernel) const;
};

}  // namespace spillway::tools
