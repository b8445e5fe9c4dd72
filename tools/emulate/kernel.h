// A kernel of a zebin, as the runtime would load it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/emulate/code/program.h"
#include "tools/emulate/interface.h"
#include "tools/igc/elf_file.h"

namespace spillway::tools::emulate {

struct Kernel {
  Interface interface;
  Program program;
  // The sections of constants and variables, one for each region from kFirstDataRegion on.
  std::vector<std::string> data;
};

// Applies the relocations, and reads what `iga64` makes of the result. Gives kUnavailable if that program is missing,
// crashes or hangs. The spills are not yet marked.
absl::StatusOr<Kernel> LoadKernel(const ElfFile& file, std::string_view name, std::string_view target,
                                  const std::string& iga64);

}  // namespace spillway::tools::emulate
