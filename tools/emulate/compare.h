// Whether a kernel's new machine code may take the place of the old.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/igc/elf_file.h"

namespace spillway::tools {

struct CompareOptions {
  // A path, or a name to look up in PATH.
  std::string iga64 = "iga64";
  // The share of the new code's spills and fills that has to run.
  double reach = 0.9;
  // Multiplies the number of instructions that the search for inputs may run.
  double effort = 1;
  uint64_t seed = 1;
};

// What was run. The counts are of the new code.
struct Comparison {
  int runs = 0;  // inputs on which both kernels ran
  int spill_messages = 0;
  int spill_messages_run = 0;
  int instructions = 0;
  int instructions_run = 0;
};

// Disassembles `kernel` of both zebins, and runs the two on the same made-up
// inputs. `target` is a name that `BuiltinTarget` knows, such as "XE2".
//
// OK only if the new code keeps the rules, and both store the same bytes.
// kUnavailable: iga64 is missing, crashed or hung. kDataLoss: they differ, or
// a rule is broken. Any other status: it cannot be run, or is not reached. The
// message is one line for the user. Several threads may call this at once.
absl::StatusOr<Comparison> CompareKernels(const ElfFile& before, const ElfFile& after, std::string_view kernel,
                                          std::string_view target, const CompareOptions& options);

}  // namespace spillway::tools
