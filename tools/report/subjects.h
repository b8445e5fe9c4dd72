// The kernels that a report is about. Unlike the other commands, reports also take OpenCL C, which may hold several.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cli/inputs.h"
#include "tools/opencl/ocloc.h"

namespace spillway::tools {

struct Subject {
  std::string name;  // the file's stem, or for OpenCL C the kernel's name
  visa::Kernel kernel;
  bool platform_assumed = false;
  std::optional<int> igc_spill_bytes;
};

class SubjectFlags {
 public:
  void Declare(Arguments& arguments);
  // Never empty.
  absl::StatusOr<std::vector<Subject>> Load(const std::string& path) const;
  const std::string& target_file() const { return machine_.target_file; }

 private:
  absl::StatusOr<std::vector<Subject>> Compile(const std::string& path, visa::ReadOptions options) const;

  MachineFlags machine_;
  OclocOptions ocloc_;
  std::string simd_ = "auto";
  std::string only_;
};

}  // namespace spillway::tools
