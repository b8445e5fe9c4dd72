// Compiles OpenCL C with Intel's offline compiler, and collects the vISA that it dumps on the way.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace spillway::tools {

struct OclocOptions {
  std::string platform;              // one of ours: tgllp, dg2, pvc...
  std::vector<std::string> defines;  // `NAME` or `NAME=VALUE`
  std::vector<std::string> include_folders;
  int simd_width = 0;  // 0 leaves the choice to the compiler
  bool large_grf = false;
};

struct CompiledCode {
  std::string name;
  // Starts with the platform, the GRF count and the finalizer options that the compiler used, as ReadVisa takes them.
  std::string visa;
  // What IGC reported for a kernel. It reports nothing for a stack-call function.
  std::optional<int> spill_bytes;
};

// Each kernel in the order of the source, followed by its stack-call functions.
absl::StatusOr<std::vector<CompiledCode>> CompileOpenCl(const std::string& path, const OclocOptions& options);

}  // namespace spillway::tools
