// Has IGC compile OpenCL C or SPIR-V, and reads what it dumps.
#pragma once

#include <string>
#include <vector>

#include "tools/igc/subject.h"
#include "tools/opencl/ocloc.h"
#include "visa/text/reader.h"

namespace spillway::tools {

// Each kernel in the order of the source, followed by its stack-call functions. The code is that of `ocloc` alone.
// With `want_lines`, OpenCL C is compiled again with -g, only to learn its source lines and names.
absl::StatusOr<std::vector<Subject>> CompileSubjects(const std::string& path, OclocOptions ocloc,
                                                     const visa::ReadOptions& options, bool want_lines);

}  // namespace spillway::tools
