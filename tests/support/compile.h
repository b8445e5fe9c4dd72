// Zebins for the tests, from the `ocloc` that is first on the PATH.
#pragma once

#include <string>

#include "tools/igc/elf_file.h"

namespace spillway::tools::emulate {

// `source` is relative to the repository. The finalizer's options give another allocation of the same vISA.
ElfFile CompileZebin(const std::string& source, const std::string& device, const std::string& options,
                     const std::string& finalizer_options = "");

}  // namespace spillway::tools::emulate
