// Puts a candidate's code into the zebin of the kernel that it replaces.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/igc/elf_file.h"
#include "tools/optimize/candidates.h"

namespace spillway::tools {

// Changes the kernel's code, relocations, symbols and scratch sizes, and nothing of any other kernel. A failure is the
// reason why the candidate does not fit, and leaves `file` as it was.
absl::Status SpliceKernel(const ShippedKernel& kernel, const Candidate& candidate, ElfFile& file);

// Removes what describes the old code of the `replaced` kernels, and returns the names of those sections. DWARF goes as
// a whole, since all kernels share it.
std::vector<std::string> DropStaleSections(const std::vector<std::string>& replaced, ElfFile& file);

}  // namespace spillway::tools
