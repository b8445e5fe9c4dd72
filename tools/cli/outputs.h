// Checks a command's outputs against its inputs and each other, before anything is written.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace spillway::tools {

struct Output {
  std::string what;  // for messages: a flag, or the input that it is made from
  std::string path;  // empty if it is not asked for
};

// Fails if an output is an input under any name, or if two outputs are one file. Devices and pipes may be shared.
// Empty inputs are skipped, and `-` is whatever file standard input or output is redirected to.
absl::Status CheckOutputs(const std::vector<std::string>& inputs, const std::vector<Output>& outputs);

}  // namespace spillway::tools
