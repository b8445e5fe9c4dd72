// Has IGC compile OpenCL C or SPIR-V, and reads what it dumps.
#pragma once

#include <string>
#include <vector>

#include "tools/igc/subject.h"
#include "tools/opencl/ocloc.h"
#include "visa/text/reader.h"

namespace spillway::tools {

struct Extras {
  bool lines = false;      // OpenCL C is compiled again with -g, only to learn its source lines and names
  bool estimates = false;  // of cycles, where the driver gives them
};

// Each kernel in the order of the source, followed by its stack-call functions. The code is that of `ocloc` alone.
absl::StatusOr<std::vector<Subject>> CompileSubjects(const std::string& path, OclocOptions ocloc,
                                                     const visa::ReadOptions& options, Extras extras);

}  // namespace spillway::tools
