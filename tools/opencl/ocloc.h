// Compiles OpenCL C or SPIR-V with Intel's offline compiler, and has it dump what it does.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/opencl/process.h"

namespace spillway::tools {

struct OclocOptions {
  std::string platform;              // one of ours: tgllp, dg2, pvc...
  std::vector<std::string> defines;  // `NAME` or `NAME=VALUE`
  std::vector<std::string> include_folders;
  std::string build_options;
  int simd_width = 0;  // 0 leaves the choice to the compiler
  int grf_count = 0;   // so does this
  bool spirv = false;
  std::string finalizer_options;  // for IGC_VISAOptions
};

// What follows `ocloc` on the command line, for a run in any folder.
absl::StatusOr<std::vector<std::string>> CompileArguments(const std::string& path, const OclocOptions& options,
                                                          const std::string& device);

// As its user would give them to ocloc in the source's folder, after the variable that forces a width.
std::string OptionsText(const OclocOptions& options);

// Such as 26.27.039122. Empty if ocloc does not say.
std::string DriverVersion();

// Makes `folder` a dump folder, and gives what ocloc prints.
absl::StatusOr<std::string> RunOcloc(const std::string& path, const OclocOptions& options, const ScratchFolder& folder);

// Whether ocloc ran and refused the source.
bool IsCompileError(const absl::Status& status);
// The line of a failure that says most.
std::string CauseOf(const absl::Status& status);

}  // namespace spillway::tools
