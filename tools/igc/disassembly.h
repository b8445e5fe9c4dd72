// Recovers what it can of IGC's result from a zebin, with Intel's disassembler.
#pragma once

#include <string>

#include "tools/igc/build.h"
#include "tools/igc/zebin.h"

namespace spillway::tools {

// Without an `iga64` that knows the platform, the result has the metadata alone, and a note that says so.
absl::StatusOr<IgcBuild> Disassemble(const Zebin& zebin, const ZebinKernel& kernel, const std::string& path);

}  // namespace spillway::tools
