// A kernel that a report is about: what IGC made of it, what we can allocate ourselves, or both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/igc/build.h"
#include "tools/igc/source_names.h"
#include "visa/ir/kernel.h"

namespace spillway::tools {

struct Subject {
  std::string name;     // the file's stem, or for a source or a binary the kernel's name
  visa::Kernel kernel;  // before allocation; see has_input
  bool platform_assumed = false;
  std::optional<IgcBuild> igc;
  std::vector<StatementSource> sources;  // by source id
  std::string device;                    // its member, in an archive
  std::optional<int> function;           // the N of `_fN`, for a stack-call function of the kernel before it
  std::vector<std::string> notes;
  absl::Status refusal;  // the driver did not obey the mode or the width, so this is not what was asked for
  absl::Status failure;  // the driver gave up after it had written the vISA

  bool has_input() const { return !kernel.instructions.empty(); }
  const std::string& kernel_name() const { return igc ? igc->listing.kernel.name : kernel.name; }
};

}  // namespace spillway::tools
