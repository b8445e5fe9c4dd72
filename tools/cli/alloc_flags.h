// The flags that steer an allocation, shared by the commands that make one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spillway/allocator.h"
#include "tools/cli/command.h"
#include "visa/ir/kernel.h"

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
  bool reorder = false;

  void Declare(Arguments& arguments);
  // Only those that change the problem, and not how it is solved or what is emitted.
  void DeclareLimits(Arguments& arguments);
  // Only those that SpillOptions has too.
  void DeclareForSpilling(Arguments& arguments);
  // Fails if --force-spill names a variable that the kernel lacks, or --reserve is no list of registers.
  absl::StatusOr<spillway::Options> OptionsFor(const spillway::Kernel& kernel, std::string_view path) const;
  // The same, for a command that works on the IR.
  absl::StatusOr<Options> For(const visa::Kernel& kernel) const;

 private:
  void DeclareRegisters(Arguments& arguments);
  void DeclareScratch(Arguments& arguments);
};

// `names` is the value of `flag`, a list with commas.
absl::StatusOr<std::vector<spillway::Variable>> FindVariables(const spillway::Kernel& kernel, std::string_view path,
                                                              std::string_view flag, std::string_view names);

}  // namespace spillway::tools
