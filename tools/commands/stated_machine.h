// What the first lines of a dump say about its machine. A kernel that has been read no longer tells those from the
// defaults, and `verify` must hold an output to what it states, but not to what it leaves out.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "visa/text/reader.h"

namespace spillway::tools {

// Each part is empty or 0 if the file does not have its line.
struct StatedMachine {
  std::string platform;
  int grf_count = 0;
  std::optional<std::string> options;
  int simd_size = 0;
};

absl::StatusOr<StatedMachine> ReadStatedMachine(std::string_view bytes, std::string_view path);

// How the lines depart from the machine of `input`, or an empty string. A flag replaces its line in both files.
std::string ContradictionIn(const StatedMachine& stated, const visa::Kernel& input, const visa::ReadOptions& flags);

}  // namespace spillway::tools
