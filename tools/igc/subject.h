// A kernel that a report is about: what IGC made of it, what we can allocate ourselves, or both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/igc/build.h"
#include "visa/ir/kernel.h"

namespace spillway::tools {

struct Subject {
  std::string name;     // the file's stem, or for a source or a binary the kernel's name
  visa::Kernel kernel;  // before allocation; see has_input
  bool platform_assumed = false;
  std::optional<IgcBuild> igc;
  // By source id: the author's name for the value that an instruction computes. Empty where that is not known.
  std::vector<std::string> value_names;
  std::optional<int> function;  // the N of `_fN`, for a stack-call function of the kernel before it
  std::vector<std::string> notes;

  bool has_input() const { return !kernel.instructions.empty(); }
  const std::string& kernel_name() const { return igc ? igc->listing.kernel.name : kernel.name; }
};

}  // namespace spillway::tools
