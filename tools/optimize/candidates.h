// Allocates a kernel's vISA by several plans, and has the driver finalize each.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/igc/elf_file.h"
#include "tools/optimize/shipped.h"

namespace spillway::tools {

// Machine code from an answer that host::Check proved, in which IGC spilled nothing itself.
struct Candidate {
  std::string visa;
  std::string listing;
  // A zebin whose one kernel has the shipped kernel's name. Its code, relocations and symbols are the candidate's, and
  // its metadata means nothing.
  ElfFile binary;
  int64_t cycles = 0;
  int spill_bytes = 0;
  int scratch_bytes = 0;  // where our spills end in the surface that holds them, with any private memory below
  Origin origin;
};

struct SearchOptions {
  int threads = 1;
  std::chrono::seconds time_limit{600};  // for each run of the driver
  bool fewest_registers = false;         // for testing: spill nearly everything, and keep the result even if it loses
};

// The candidates that gain at least 2%, best first; never none. kUnavailable means that the driver is broken. Any
// other failure is the reason to leave the kernel as it is.
absl::StatusOr<std::vector<Candidate>> FindCandidates(const ShippedKernel& kernel, const SearchOptions& options);

}  // namespace spillway::tools
